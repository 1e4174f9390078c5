"""The submission path that every kind of job shares."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Self

from fastapi import Depends, Header, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel
from sqlalchemy import Connection

from exes_client.schemas.jobs import Job
from exes_gateway.async_database import from_database
from exes_gateway.callers import Asker, Caller
from exes_platform.jobs.board import Idempotency, Lane, NewJob, Submission
from exes_platform.logs import request_id
from exes_platform.privacy.audit import Event
from exes_platform.privacy.erasures import again_if_overtaken

Record = Callable[[Connection, NewJob, Job], Event]
"""Stores any extra rows that go with a new job, and returns the job's audit event."""

_AUDITED = ("kind", "over", "query", "k", "system", "ranker", "versions", "by", "dry_run")
"""What the audit log keeps of a request: no text, filters or edits, which may name people."""


def _job_event(connection: Connection, new_job: NewJob, job: Job) -> Event:
    asked = new_job.request["options"] if job.kind == "review" else new_job.request
    details = {name: asked[name] for name in _AUDITED if asked.get(name) is not None}
    if job.kind == "review":  # A review's `versus` is a system, not a person.
        details |= {"versus": asked["versus"]} if asked["versus"] else {}
        return Event(job.kind, job.network, job.id, details=details)
    return Event(job.kind, job.network, job.id, asked.get("person"), asked.get("versus"), details)


@dataclass(frozen=True)
class _Submitter:
    caller: Caller
    request: Request
    idempotency_key: str | None
    response: Response
    page: str | None = None

    def once_on(self, page: str | None) -> Self:
        """Deduplicate identical requests from one page load, such as a double click."""
        return replace(self, page=page)

    async def one(
        self,
        sent: BaseModel | None,
        prepare: Callable[[], NewJob],
        lane: Lane,
        record: Record = _job_event,
    ) -> Job:
        (job,) = await self.many(sent, lambda: [prepare()], lane, None, record)
        self.response.headers["Location"] = f"/v1/jobs/{job.id}"
        return job

    @again_if_overtaken
    async def many(
        self,
        sent: BaseModel | None,
        prepare: Callable[[], list[NewJob]],
        lane: Lane,
        batch: str | None,
        record: Record = _job_event,
    ) -> list[Job]:
        """Queue the jobs from `prepare`, which checks the request and pins its versions.

        `prepare` is retried if an erasure intervenes, and is skipped for a duplicate request.
        """
        caller, idempotency = self.caller, self._idempotency(sent)
        gateway, tenant = caller.gateway, caller.tenant
        if idempotency and (
            old := await from_database(gateway.board.repeated, tenant, idempotency)
        ):
            return list(map(caller.shown, old))
        began = time.monotonic()
        new_jobs = await run_in_threadpool(prepare)
        for webhook in {new_job.webhook for new_job in new_jobs if new_job.webhook}:
            gateway.webhooks.check(webhook)

        def alongside(connection: Connection, jobs: list[Job]) -> None:
            networks = list({new_job.network for new_job in new_jobs})
            gateway.erasures.refuse_if_overtaken(connection, tenant, networks, began)
            events = [record(connection, *pair) for pair in zip(new_jobs, jobs, strict=True)]
            gateway.audit.record(connection, caller.principal, events)

        submission = Submission(
            tenant,
            new_jobs,
            lane,
            request_id.get(),
            batch,
            idempotency,
            None if caller.is_subject else caller.principal.key_id,
            alongside,
        )
        size = int(self.request.headers.get("content-length", gateway.settings.max_body_bytes))
        jobs = await from_database(gateway.board.add, submission, size=size)
        gateway.waker.wake(lane, len(jobs))
        return list(map(caller.shown, jobs))

    def _idempotency(self, sent: BaseModel | None) -> Idempotency | None:
        if self.idempotency_key is None and self.page is None:
            return None
        # Scope idempotency keys to a subject's token, so it cannot probe or take anyone else's.
        owner = f"{self.caller.principal.key_id}\n" if self.caller.is_subject else ""
        content = [self.request.scope["path"], sent and sent.model_dump(mode="json")]
        key = self.idempotency_key or json.dumps([self.page, content], sort_keys=True)
        return Idempotency.of(owner + key, content)


async def _submitter(
    caller: Asker,
    request: Request,
    response: Response,
    idempotency_key: Annotated[str | None, Header(min_length=1, max_length=255)] = None,
) -> _Submitter:
    return _Submitter(caller, request, idempotency_key, response)


Submitter = Annotated[_Submitter, Depends(_submitter)]
