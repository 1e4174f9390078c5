"""Job table maintenance: reclaim dead workers' jobs, count jobs, and delete old ones."""

from collections.abc import Callable
from dataclasses import dataclass

from sqlalchemy import func, select

from exes_client.schemas.jobs import ACTIVE, Problem
from exes_platform.database.engine import Database
from exes_platform.database.tables import jobs
from exes_platform.jobs.board import PART, Lane
from exes_platform.jobs.leases import may_start

_DELETED_AT_ONCE = 1000


@dataclass(frozen=True)
class Tally:
    kind: str
    lane: int
    state: str
    jobs: int
    oldest_seconds: float
    run_seconds: float | None


class Upkeep:
    def __init__(self, database: Database, max_crashes: int, changed: Callable[[str], None]):
        self._database, self._max_crashes, self._changed = database, max_crashes, changed

    def reclaim_expired(self) -> None:
        reason = Problem.about(
            500,
            "worker_lost",
            f"The worker died or stopped answering in each of {self._max_crashes} attempts at this "
            "job. It may crash the system or exhaust memory: see the workers' logs.",
        )
        crashed = (
            jobs.update()
            .where(jobs.c.state == "running", jobs.c.due < self._database.now)
            .values(crashes=jobs.c.crashes + 1, stage=None, progress=0, due=0)
            .returning(jobs.c.id)
        )
        give_up = crashed.where(jobs.c.crashes + 1 >= self._max_crashes).values(
            state="failed", error=reason.model_dump(), finished=self._database.now
        )
        again = crashed.where(jobs.c.crashes + 1 < self._max_crashes).values(state="queued")
        with self._database.transaction() as connection:
            reclaimed = [*connection.scalars(give_up), *connection.scalars(again)]
        for job_id in reclaimed:
            self._changed(job_id)

    def ready_to_run(self) -> dict[Lane, int]:
        query = (
            select(jobs.c.lane, func.count()).where(may_start(self._database)).group_by(jobs.c.lane)
        )
        with self._database.transaction() as connection:
            return {Lane(lane): count for lane, count in connection.execute(query)}

    def delete_older_than(self, seconds: float) -> None:
        old = select(jobs.c.id).where(
            jobs.c.finished < self._database.now - seconds, jobs.c.kind != PART
        )
        with self._database.transaction() as connection:
            connection.execute(jobs.delete().where(jobs.c.id.in_(old.limit(_DELETED_AT_ONCE))))

    def delete_orphans(self) -> None:
        """Delete the parts of jobs that have ended. A worker that is running one then stops."""
        whole = jobs.alias()
        active = select(whole.c.id).where(whole.c.id == jobs.c.parent, whole.c.state.in_(ACTIVE))
        with self._database.transaction() as connection:
            connection.execute(jobs.delete().where(jobs.c.parent > "", ~active.exists()))

    def tallies(self) -> list[Tally]:
        groups = (jobs.c.kind, jobs.c.lane, jobs.c.state)
        oldest = self._database.now - func.min(jobs.c.created)
        query = select(*groups, func.count(), oldest, func.avg(jobs.c.finished - jobs.c.started))
        with self._database.transaction() as connection:
            return [Tally(*row) for row in connection.execute(query.group_by(*groups))]


def uploads_in_use(database: Database, held: bool = False, **place: str) -> dict[str, bool]:
    """Map each upload that has a job to whether any such job is still active.

    With `held`, an upload that is waiting for its preview to be confirmed is left out.
    """
    query = select(jobs.c.request, jobs.c.state).filter_by(**place)
    query = query.where(jobs.c.kind.in_(("import", "review"))).order_by(jobs.c.id)
    with database.transaction() as connection:
        readers = [job for job in connection.execute(query) if "upload" in job.request]
    active = {request["upload"] for request, state in readers if state in ACTIVE}
    latest = {request["upload"]: request for request, _ in readers}
    return {
        upload: upload in active
        for upload, request in latest.items()
        if upload in active or not (held and request.get("held"))
    }
