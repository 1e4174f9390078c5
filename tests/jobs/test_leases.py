import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from exes_client.errors import BadInput, Unavailable
from exes_client.schemas.common import Tie
from exes_platform.jobs.board import Board, Lane, NewJob, Submission
from exes_platform.jobs.leases import Leases
from exes_platform.jobs.runner import Runner
from exes_platform.jobs.shares import Shares
from exes_platform.jobs.upkeep import Upkeep
from tests.support.servers import eventually

EXPIRED = -1
RESULT = Tie(people=2, places=1)


class Table:
    def __init__(self, database):
        self.database, self.changes = database, []
        self.board = Board(database, 1000, self.changes.append)
        self.upkeep = Upkeep(database, 3, self.changes.append)

    def add(self, count=1, lane=Lane.INTERACTIVE):
        drafts = [NewJob("test", "acme", {})] * count
        return [job.id for job in self.board.add(Submission("default", drafts, lane, "trace"))]

    def job(self, job_id):
        return self.board.get("default", job_id)

    def leases(self, seconds=60):
        return Leases(self.database, seconds, self.changes.append)

    def run(self, handler, seconds=60):
        """Add one job and run it, with a handler that takes only the job's id and progress."""
        (job_id,) = self.add()
        kinds = {"test": lambda claim, progress: handler(claim.id, progress)}
        with closing(Runner(self.leases(seconds), kinds)) as runner:
            while self.job(job_id).is_active:
                eventually(lambda: runner.claim(Lane.BULK, Shares(1, 1)))()
        return self.job(job_id)


@pytest.fixture
def table(database):
    return Table(database)


def drain(leases, lane=Lane.BULK):
    return [claim.id for claim in iter(lambda: leases.claim(lane), None)]


def test_racing_workers_claim_each_job_once(table):
    added = table.add(200)
    with ThreadPoolExecutor(4) as pool:
        claimed = pool.map(drain, [table.leases()] * 4)
    assert sorted(job for some in claimed for job in some) == sorted(added)


def test_single_jobs_go_first_and_batches_take_turns(table):
    big = table.add(3, Lane.BULK)
    eventually(lambda: time.time() > table.job(big[0]).created.timestamp() + 0.01)
    small, single = table.add(2, Lane.BULK), table.add()
    assert drain(table.leases()) == [*single, big[0], small[0], big[1], small[1], big[2]]


def test_an_interactive_worker_takes_no_bulk_job(table):
    table.add(2, Lane.BULK)
    assert drain(table.leases(), Lane.INTERACTIVE) == []


def test_a_worker_given_up_for_dead_can_no_longer_write(table):
    (job_id,), leases = table.add(), table.leases()
    stale = table.leases(EXPIRED).claim(Lane.BULK)
    table.upkeep.reclaim_expired()
    fresh = leases.claim(Lane.BULK)
    table.upkeep.reclaim_expired()
    assert not leases.succeed(stale, {"by": "stale"})
    assert not leases.renew(stale)
    assert leases.succeed(fresh, {"by": "fresh"})
    assert not leases.succeed(fresh, {"by": "fresh again"})
    assert table.job(job_id).result == {"by": "fresh"}


def test_a_job_that_keeps_losing_its_worker_fails_with_the_reason(table):
    (job_id,) = table.add()
    while table.leases(EXPIRED).claim(Lane.BULK):
        table.upkeep.reclaim_expired()
    job = table.job(job_id)
    assert (job.state, job.attempts, job.error.code) == ("failed", 3, "worker_lost")


def test_a_silent_handler_keeps_its_lease(table):
    def silent(job_id, progress):
        time.sleep(1.2)
        table.upkeep.reclaim_expired()
        return RESULT

    job = table.run(silent, seconds=1)
    assert (job.state, job.attempts) == ("succeeded", 1)


def test_progress_reaches_the_row_and_cancelling_stops_the_handler(table):
    stopped_by = []

    def endless(job_id, progress):
        eventually(lambda: progress.report("working", 0.25) or table.job(job_id).stage == "working")
        table.board.cancel("default", job_id)
        try:
            eventually(lambda: progress.report("working", 0.5), seconds=10)
        finally:
            stopped_by.append(type(sys.exception()).__name__)

    job = table.run(endless)
    assert (job.state, job.progress, stopped_by) == ("cancelled", 0.25, ["Cancelled"])


def test_a_job_waits_for_a_service_that_is_down(table):
    def needy(job_id, progress):
        if table.job(job_id).attempts == 1:
            raise Unavailable("The pruning service is not answering.")
        return RESULT

    job = table.run(needy)
    assert (job.state, job.attempts) == ("succeeded", 2)


@pytest.mark.parametrize(
    ("error", "code"),
    [(BadInput("Why."), "bad_input"), (KeyError("p7"), "error"), (SystemExit(), "error")],
)
def test_an_error_fails_the_job_and_shows_only_what_is_meant_for_users(table, error, code):
    def failing(job_id, progress):
        raise error

    job = table.run(failing)
    assert (job.state, job.attempts, job.error.code) == ("failed", 1, code)
    assert "p7" not in job.error.detail
