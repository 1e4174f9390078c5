"""Split a long job into parts, which are jobs that no caller sees.

Any worker may run a part, including the job's own. Results are kept until the job ends, so a
restarted job does not redo finished parts.
"""

import time
from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import func, select

from exes_client.errors import Cancelled, error_for
from exes_core.progress import Progress
from exes_platform.database.engine import Database
from exes_platform.database.tables import jobs
from exes_platform.jobs.board import PART, Lane, new_id
from exes_platform.jobs.leases import Claim
from exes_platform.jobs.runner import Runner

_LOOK_SECONDS = 0.05
Json = dict[str, Any]
Spread = Callable[[Sequence[Json], str, Progress], list[Json]]
"""Runs requests as parts and returns their results. The string names the progress stage."""


class Parts:
    def __init__(
        self, database: Database, runner: Callable[[], Runner], wake: Callable[[Lane, int], None]
    ) -> None:
        self._database, self._runner, self._wake = database, runner, wake

    def of(self, job: Claim) -> Spread:
        asked = 0

        def spread(requests: Sequence[Json], stage: str, progress: Progress) -> list[Json]:
            nonlocal asked
            turns, asked = range(asked, asked + len(requests)), asked + len(requests)
            if requests:
                self._add(job, dict(zip(turns, requests, strict=True)))
            return self._gather(job, turns, stage, progress)

        return spread

    def _add(self, job: Claim, requests: dict[int, Json]) -> None:
        same = {name: getattr(job, name) for name in ("tenant", "network", "request_id", "caller")}
        zeros = dict.fromkeys(("progress", "attempts", "crashes", "due"), 0)
        insert = jobs.insert().values(
            **same | zeros | {"webhook_tries": 0, "webhook_due": 0, "people": []},
            **{"kind": PART, "parent": job.id, "lane": Lane.BULK, "state": "queued"},
            created=self._database.now,
        )
        held = select(jobs.c.id).filter_by(id=job.id, attempts=job.attempts, state="running")
        with self._database.transaction() as connection:
            self._database.take_turn(connection, job.id)
            # The row lock ensures that an erasure either precedes these rows or sees them.
            if not connection.scalar(held.with_for_update()):
                raise Cancelled("The job was cancelled, or given to another worker.")
            there = set(connection.scalars(select(jobs.c.turn).filter_by(parent=job.id)))
            rows = [{"id": new_id(), "turn": n, "request": each} for n, each in requests.items()]
            if rows := [row for row in rows if row["turn"] not in there]:
                connection.execute(insert, rows)
        if len(rows) > 1:
            self._wake(Lane.BULK, len(rows) - 1)

    def _gather(self, job: Claim, turns: range, stage: str, progress: Progress) -> list[Json]:
        ours = jobs.c.parent == job.id, jobs.c.turn >= turns.start, jobs.c.turn < turns.stop
        states = select(jobs.c.state, func.count()).where(*ours).group_by(jobs.c.state)
        done_before = None
        while True:
            with self._database.transaction() as connection:
                counts = dict(connection.execute(states).all())
                if "failed" in counts:
                    first = select(jobs.c.error).where(*ours, jobs.c.state == "failed")
                    error = connection.execute(first.order_by(jobs.c.turn)).scalars().first() or {}
                    raise error_for(error["code"], error["detail"])
                done = counts.get("succeeded", 0)
                if done_before is not None and done > done_before:
                    # The job is making progress, so reset its crash count.
                    crashed = jobs.update().where(jobs.c.id == job.id, jobs.c.crashes > 0)
                    connection.execute(crashed.values(crashes=0))
                if (done_before := done) == len(turns):
                    results = select(jobs.c.result).where(*ours).order_by(jobs.c.turn)
                    return list(connection.scalars(results))
            progress.report(stage, done / len(turns))
            if not ("queued" in counts and self._runner().run_part_of(job)):
                time.sleep(_LOOK_SECONDS)
