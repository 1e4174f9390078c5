"""Job rows as their submitters see them: add, read, list and cancel."""

import hashlib
import json
import secrets
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from enum import IntEnum
from math import inf
from typing import Any, get_args

from pydantic_core import to_json
from sqlalchemy import ColumnElement, Connection, Text, bindparam, cast, func, select
from sqlalchemy.exc import IntegrityError

from exes_client.errors import Conflict, Erased, NotFound, QueueFull, TooLarge, TooManyQuestions
from exes_client.schemas.jobs import ACTIVE, Job, JobFilter, JobPage, JobSummary, State
from exes_platform.database.engine import Database
from exes_platform.database.tables import jobs
from exes_platform.jobs.mentions import people_in

ERASED = Erased("This job mentioned someone who has been erased, so it was erased too.")

ANY_FINGERPRINT = "any"
"""Replaces the fingerprint of a redacted request, whose digest could confirm a guessed id."""

PART = "part"
"""The job kind for parts of a long job. API callers never see these jobs."""

SUBJECTS = "subjects of "
"""Prefixed to a tenant's name to form the `caller` of its subjects' jobs."""
_MOST_FOR_A_SUBJECT = 20
_SECONDS_A_DAY = 86_400
_SUMMARY = [jobs.c[name] for name in JobSummary.model_fields]
_WHOLE = jobs.c.kind != PART
_ONE = (jobs.c.tenant == bindparam("of_tenant"), jobs.c.id == bindparam("job_id"), _WHOLE)
_READ = select(*_SUMMARY, jobs.c.result).where(*_ONE)
_WAITING = select(func.count()).where(
    jobs.c.state == "queued",
    jobs.c.lane == bindparam("lane"),
    jobs.c.tenant == bindparam("tenant"),
    _WHOLE,
)


class Lane(IntEnum):
    """Earlier lanes run first, and some workers serve only the first."""

    INTERACTIVE = 0
    BULK = 1


@dataclass(frozen=True)
class NewJob:
    kind: str
    network: str
    request: dict[str, Any]
    webhook: str | None = None
    subject: str | None = None
    """The person whose token may read the job."""


@dataclass(frozen=True)
class Idempotency:
    """Digests of a client's key and of what it sent under that key."""

    key: str
    fingerprint: str

    @classmethod
    def of(cls, key: str, sent: object) -> Idempotency:
        parts = (key.encode(), json.dumps([key, sent], sort_keys=True).encode())
        return cls(*(hashlib.sha256(part).hexdigest() for part in parts))


@dataclass(frozen=True)
class Submission:
    tenant: str
    new_jobs: Sequence[NewJob]
    lane: Lane
    request_id: str
    batch: str | None = None
    idempotency: Idempotency | None = None
    key_id: str | None = ""
    """None for a subject."""
    alongside: Callable[[Connection, list[Job]], None] | None = None
    """Runs in the transaction that adds the jobs. If it raises, none is added."""

    @property
    def caller(self) -> str:
        return SUBJECTS + self.tenant if self.key_id is None else self.key_id


def new_id() -> str:
    """Unguessable, and in order of creation."""
    return f"{time.time_ns():016x}{secrets.token_hex(8)}"


def no_such_job(job_id: str) -> NotFound:
    return NotFound(f"No job has the id {job_id[:80]!r}. Old jobs are deleted after a while.")


class Board:
    def __init__(
        self,
        database: Database,
        queue_limit: int,
        changed: Callable[[str], None],
        daily_questions: float = inf,
    ) -> None:
        self._daily_questions = daily_questions
        self._database, self._queue_limit, self._changed = database, queue_limit, changed
        self._insert = (
            jobs.insert()
            .values(state="queued", progress=0, attempts=0, crashes=0, due=0, created=database.now)
            .values(webhook_tries=0, webhook_due=0)
            .returning(*_SUMMARY, sort_by_parameter_order=True)
        )

    def add(self, submission: Submission) -> list[Job]:
        """Queue all of the new_jobs or none. A repeated submission gets the first one's jobs."""
        rows = [_row(submission, turn) for turn in range(len(submission.new_jobs))]
        try:
            with self._database.transaction() as connection:
                if submission.key_id is None:
                    self._check_subject(connection, submission)
                self._check_room(connection, submission)
                added = connection.execute(self._insert, rows).mappings()
                queued = [Job(**row, result=None) for row in added]
                if submission.alongside:
                    submission.alongside(connection, queued)
                return queued
        except IntegrityError:
            if submission.idempotency is None:
                raise
            return self.repeated(submission.tenant, submission.idempotency)

    def repeated(self, tenant: str, idempotency: Idempotency) -> list[Job]:
        """The jobs of an earlier submission under this key, if there was one."""
        query = (
            select(*_SUMMARY, jobs.c.result, jobs.c.fingerprint)
            .where(jobs.c.tenant == tenant, jobs.c.idempotency_key == idempotency.key)
            .order_by(jobs.c.turn)
        )
        with self._database.transaction() as connection:
            rows = connection.execute(query).mappings().all()
        if rows and rows[0]["fingerprint"] is None:
            raise Erased(*ERASED.args)
        if rows and rows[0]["fingerprint"] not in (idempotency.fingerprint, ANY_FINGERPRINT):
            raise Conflict("This Idempotency-Key was sent with another request. Use a new key.")
        return [Job(**row) for row in rows]

    def get(self, tenant: str, job_id: str) -> Job:
        return Job(**self._one(_READ, tenant, job_id))

    def as_submitted(self, tenant: str, job_id: str) -> NewJob:
        query = select(*jobs.c["kind", "network", "request", "subject"]).where(*_ONE)
        new_job = NewJob(**self._one(query, tenant, job_id))
        if not new_job.request:
            raise Erased(*ERASED.args)
        return new_job

    def requests(self, tenant: str, job_ids: Collection[str]) -> dict[str, dict[str, Any]]:
        """Stored requests by job id. They are unfiltered, and may name anyone."""
        query = select(jobs.c.id, jobs.c.request).filter_by(tenant=tenant)
        with self._database.transaction() as connection:
            found = connection.execute(query.where(jobs.c.id.in_(job_ids)))
            return {job.id: job.request for job in found}

    def page(self, tenant: str, wanted: JobFilter, subject: str | None = None) -> JobPage:
        """Newest first."""
        query = select(*_SUMMARY).where(jobs.c.tenant == tenant, _WHOLE).order_by(jobs.c.id.desc())
        if subject is not None:
            query = query.where(jobs.c.subject == subject)
        for name, value in wanted.model_dump(exclude={"limit"}, exclude_none=True).items():
            query = query.where(jobs.c.id < value if name == "after" else jobs.c[name] == value)
        with self._database.transaction() as connection:
            rows = connection.execute(query.limit(wanted.limit + 1)).mappings().all()
        found = [JobSummary(**row) for row in rows[: wanted.limit]]
        return JobPage(jobs=found, next=found[-1].id if len(rows) > wanted.limit else None)

    def mentioning(
        self, tenant: str, network: str, person: str, states: Sequence[State] = get_args(State)
    ) -> list[str]:
        """The ids of the jobs whose request or result names this person."""
        query = select(jobs.c.id, jobs.c.people).where(
            jobs.c.tenant == tenant,
            jobs.c.network == network,
            jobs.c.state.in_(states),
            cast(jobs.c.people, Text).contains(to_json(person).decode(), autoescape=True),
        )
        with self._database.transaction() as connection:
            return [row.id for row in connection.execute(query) if person in row.people]

    def cancel(self, tenant: str, job_id: str) -> Job:
        """A job that has already ended is left as it is."""
        self.get(tenant, job_id)
        self._cancel(tenant, jobs.c.id == job_id)
        return self.get(tenant, job_id)

    def cancel_batch(self, tenant: str, batch: str) -> None:
        self._cancel(tenant, jobs.c.batch == batch)

    def cancel_network(self, tenant: str, network: str) -> None:
        self._cancel(tenant, (jobs.c.network == network) & (jobs.c.kind != "erasure"))

    def cancel_explanations_of(self, tenant: str, network: str, person: str) -> None:
        theirs = jobs.c.id.in_(self.mentioning(tenant, network, person, ACTIVE))
        self._cancel(tenant, theirs & (jobs.c.kind == "explanation"))

    def _cancel(self, tenant: str, which: ColumnElement[bool]) -> None:
        change = (
            jobs.update()
            .where(which, jobs.c.tenant == tenant, jobs.c.state.in_(ACTIVE))
            .values(state="cancelled", stage=None, finished=self._database.now)
        )
        with self._database.transaction() as connection:
            cancelled = connection.scalars(change.returning(jobs.c.id)).all()
        for job_id in cancelled:
            self._changed(job_id)

    def _one(self, query: Any, tenant: str, job_id: str) -> Any:
        # PostgreSQL rejects text containing NUL, even in a comparison.
        if job_id.isalnum():
            with self._database.transaction() as connection:
                found = connection.execute(query, {"of_tenant": tenant, "job_id": job_id})
                if row := found.mappings().first():
                    return row
        raise no_such_job(job_id)

    def _check_room(self, connection: Connection, submission: Submission) -> None:
        limit = self._queue_limit
        if len(submission.new_jobs) > limit:
            raise TooLarge(f"The queue holds {limit:,} jobs at most. Submit fewer at a time.")
        place = {"tenant": submission.tenant, "lane": submission.lane}
        waiting = connection.execute(_WAITING, place).scalar_one()
        if waiting + len(submission.new_jobs) > limit:
            raise QueueFull(f"{waiting:,} jobs are waiting, of {limit:,} at most. Try again later.")

    def _check_subject(self, connection: Connection, submission: Submission) -> None:
        """Enforce a subject's quota across all their tokens: each answer leaks a little about
        others.
        """
        (new_job,) = submission.new_jobs
        self._database.take_turn(connection, f"{submission.caller} {new_job.subject}")
        recent = select(jobs.c.state, jobs.c.request).where(
            jobs.c.subject == new_job.subject,
            jobs.c.network == new_job.network,
            jobs.c.caller == submission.caller,
            jobs.c.created > self._database.now - _SECONDS_A_DAY,
        )
        theirs = connection.execute(recent).all()
        if sum(job.state == "queued" for job in theirs) >= _MOST_FOR_A_SUBJECT:
            raise QueueFull("Too many of your explanations are waiting. Try again later.")
        requests = [new_job.request, *(job.request for job in theirs)]
        if (
            sum(1 + len(request.get("queries") or []) for request in requests)
            > self._daily_questions
        ):
            raise TooManyQuestions(
                f"You can ask {self._daily_questions:,} questions in 24 hours, and have no more "
                "left for now. Your earlier answers are still there to read."
            )


def _row(submission: Submission, turn: int) -> dict[str, Any]:
    new_job, idempotency = submission.new_jobs[turn], submission.idempotency
    return {
        "id": new_id(),
        "tenant": submission.tenant,
        "kind": new_job.kind,
        "network": new_job.network,
        "subject": new_job.subject,
        "caller": submission.caller,
        "lane": submission.lane,
        "batch": submission.batch,
        "turn": turn,
        "idempotency_key": idempotency and idempotency.key,
        "fingerprint": idempotency and idempotency.fingerprint,
        "request_id": submission.request_id,
        "webhook": new_job.webhook and "pending",
        "webhook_url": new_job.webhook,
        "people": people_in(new_job.request),
        "request": new_job.request,
    }
