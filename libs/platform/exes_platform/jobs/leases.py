"""Job rows as workers see them.

A claim carries an attempt number, and every write is conditional on it. So a worker that was
presumed dead, or whose job was cancelled, can no longer change the row, and each job ends once.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Boolean, ColumnElement, Double, Update, and_, bindparam, select, tuple_

from exes_client.schemas.jobs import ACTIVE, Problem
from exes_platform.database.engine import Database
from exes_platform.database.tables import jobs
from exes_platform.jobs.board import SUBJECTS, Lane
from exes_platform.jobs.mentions import people_in

_ORDERED = ("import", "update")


@dataclass(frozen=True)
class Claim:
    id: str
    attempts: int
    tenant: str
    kind: str
    network: str
    request: dict[str, Any]
    request_id: str
    caller: str
    lane: int


@dataclass(frozen=True)
class Barred:
    """Which jobs a claim must skip."""

    tenants: Sequence[str] = ()
    callers: Sequence[str] = ()
    bulk_callers: Sequence[str] = ()
    erasing_tenants: Sequence[str] = ()
    everyone: bool = False
    """Skip all jobs except erasures."""
    younger_than: float = 0
    """Skip jobs submitted less than this many seconds ago."""


NOBODY_BARRED = Barred()


def may_start(database: Database) -> ColumnElement[bool]:
    """A network's imports and updates run in the order accepted, and a training waits for them.
    A subject's questions run one at a time."""
    earlier = jobs.alias()
    ahead = select(earlier.c.id).where(
        earlier.c.tenant == jobs.c.tenant,
        earlier.c.network == jobs.c.network,
        earlier.c.kind.in_(_ORDERED),
        earlier.c.state.in_(ACTIVE),
        tuple_(earlier.c.created, earlier.c.id) < tuple_(jobs.c.created, jobs.c.id),
    )
    in_turn = jobs.c.kind.not_in([*_ORDERED, "training"]) | ~ahead.exists()
    theirs = select(earlier.c.id).where(
        *(earlier.c[name] == jobs.c[name] for name in ("subject", "network", "caller")),
        earlier.c.state == "running",
    )
    in_turn &= ~jobs.c.caller.startswith(SUBJECTS) | ~theirs.exists()
    return (jobs.c.state == "queued") & (jobs.c.due <= database.now) & in_turn


def _not_barred(database: Database) -> ColumnElement[bool]:
    def outside(column: str, names: str) -> ColumnElement[bool]:
        return jobs.c[column].not_in(bindparam(names, expanding=True))

    within_shares = and_(
        outside("tenant", "tenants"),
        outside("caller", "callers"),
        (jobs.c.lane == Lane.INTERACTIVE) | outside("caller", "bulk_callers"),
        ~bindparam("everyone", type_=Boolean),
    )
    erasure = jobs.c.kind == "erasure"
    return and_(
        (~erasure & within_shares) | (erasure & outside("tenant", "erasing_tenants")),
        jobs.c.created <= database.now - bindparam("younger_than", type_=Double),
    )


class Leases:
    """Each write returns whether the claim still held."""

    def __init__(self, database: Database, seconds: float, changed: Callable[[str], None]) -> None:
        self.seconds = seconds
        self._database, self._changed = database, changed
        now = database.now
        # Ordering by `turn`, the index within a batch, interleaves large batches.
        first = (
            select(jobs.c.id)
            .where(_not_barred(database), may_start(database), jobs.c.lane <= bindparam("last"))
            .order_by(jobs.c.lane, jobs.c.turn, jobs.c.created)
            .limit(1)
            .with_for_update(skip_locked=True)
        )
        part = (
            select(jobs.c.id)
            .where(
                jobs.c.parent == bindparam("of_job"), jobs.c.state == "queued", jobs.c.due <= now
            )
            .order_by(jobs.c.turn)
            .limit(1)
            .with_for_update(skip_locked=True)
        )
        self._claim, self._claim_part = (
            jobs.update()
            .where(jobs.c.id == chosen.scalar_subquery())
            .values(state="running", attempts=jobs.c.attempts + 1, started=now, due=now + seconds)
            .returning(*(jobs.c[name] for name in Claim.__dataclass_fields__))
            for chosen in (first, part)
        )
        holder = (
            jobs.c.id == bindparam("job_id"),
            jobs.c.attempts == bindparam("attempt"),
            jobs.c.state == "running",
        )
        self._holder, held = select(jobs.c.id).where(*holder), jobs.update().where(*holder)
        self._extend = held.values(due=now + bindparam("seconds", type_=Double))
        self._end = held.values(finished=now, stage=None)

    def claim(self, last_lane: Lane, barred: Barred = NOBODY_BARRED) -> Claim | None:
        return self._take(self._claim, {"last": last_lane, **vars(barred)})

    def claim_part_of(self, job: Claim) -> Claim | None:
        return self._take(self._claim_part, {"of_job": job.id})

    def _take(self, change: Update, wanted: dict[str, Any]) -> Claim | None:
        with self._database.transaction() as connection:
            row = connection.execute(change, wanted).mappings().first()
        if row is None:
            return None
        self._changed(row["id"])
        return Claim(**row)

    def holds(self, claim: Claim) -> bool:
        with self._database.transaction() as connection:
            holder = {"job_id": claim.id, "attempt": claim.attempts}
            return connection.scalar(self._holder, holder) is not None

    def renew(self, claim: Claim) -> bool:
        return self._write(claim, self._extend, {"seconds": self.seconds})

    def report(self, claim: Claim, stage: str, progress: float) -> bool:
        values = {"seconds": self.seconds, "stage": stage, "progress": progress}
        return self._write(claim, self._extend, values)

    def postpone(self, claim: Claim, seconds: float) -> bool:
        values = {"seconds": seconds, "state": "queued", "stage": None, "progress": 0}
        return self._write(claim, self._extend, values)

    def succeed(self, claim: Claim, result: dict[str, Any]) -> bool:
        people = people_in(claim.request, result)
        values = {"state": "succeeded", "progress": 1, "result": result, "people": people}
        return self._write(claim, self._end, values)

    def fail(self, claim: Claim, problem: Problem) -> bool:
        return self._write(claim, self._end, {"state": "failed", "error": problem.model_dump()})

    def _write(self, claim: Claim, change: Update, values: dict[str, Any]) -> bool:
        holder = {"job_id": claim.id, "attempt": claim.attempts}
        with self._database.transaction() as connection:
            held = connection.execute(change, holder | values).rowcount == 1
        self._changed(claim.id)
        return held
