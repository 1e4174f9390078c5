"""The one way in for every kind of job."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Header, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel

from exes_core.jobs.board import Draft, Idempotency, Lane, Submission
from exes_core.logs import request_id
from exes_core.schemas.jobs import Job
from exes_gateway.dependencies import Analyst, Caller
from exes_gateway.waiting import from_database


@dataclass(frozen=True)
class _Submitter:
    caller: Caller
    request: Request
    idempotency_key: str | None
    response: Response

    async def one(self, sent: BaseModel | None, prepare: Callable[[], Draft], lane: Lane) -> Job:
        (job,) = await self.many(sent, lambda: [prepare()], lane, batch=None)
        self.response.headers["Location"] = f"/v1/jobs/{job.id}"
        return job

    async def many(
        self,
        sent: BaseModel | None,
        prepare: Callable[[], list[Draft]],
        lane: Lane,
        batch: str | None,
    ) -> list[Job]:
        """`prepare` checks the request and pins its versions, unless it is a repeat."""
        gateway, tenant, idempotency = self.caller.gateway, self.caller.tenant, None
        if self.idempotency_key is not None:
            content = [self.request.scope["path"], sent and sent.model_dump(mode="json")]
            idempotency = Idempotency.of(self.idempotency_key, content)
            if earlier := await from_database(gateway.board.repeated, tenant, idempotency):
                return earlier
        drafts = await run_in_threadpool(prepare)
        for webhook in {draft.webhook for draft in drafts if draft.webhook}:
            gateway.webhooks.check(webhook)
        submission = Submission(tenant, drafts, lane, request_id.get(), batch, idempotency)
        size = int(self.request.headers.get("content-length", gateway.settings.max_body_bytes))
        jobs = await from_database(gateway.board.add, submission, size=size)
        gateway.waker.wake(lane, len(jobs))
        return jobs


async def _submitter(
    caller: Analyst,
    request: Request,
    response: Response,
    idempotency_key: Annotated[str | None, Header(min_length=1, max_length=255)] = None,
) -> _Submitter:
    return _Submitter(caller, request, idempotency_key, response)


Submitter = Annotated[_Submitter, Depends(_submitter)]
