from contextlib import closing

import pytest

from exes_platform.jobs.board import Board, Lane, NewJob, Submission
from exes_platform.jobs.leases import Leases
from exes_platform.jobs.runner import Runner
from exes_platform.jobs.shares import Shares


@pytest.fixture
def started(database):
    """Submits, lets one process claim all that it may, and says how many of these it took."""
    board = Board(database, 1000, lambda job_id: None)

    def submit(tenant, key, count=10, lane=Lane.INTERACTIVE, kind="test"):
        jobs = board.add(
            Submission(tenant, [NewJob(kind, "acme", {})] * count, lane, "", key_id=key)
        )
        while runner.claim(Lane.BULK, Shares(jobs=3, bulk_jobs=2)):
            pass
        return sum(board.get(tenant, job.id).state == "running" for job in jobs)

    with closing(Runner(Leases(database, 60, lambda job_id: None), {})) as runner:
        yield submit


def test_a_key_leaves_room_for_its_single_jobs_and_its_tenants_other_keys(started):
    assert started("a", "first", lane=Lane.BULK) == 2
    assert started("a", "first") == 1
    assert started("a", "second") == 3


def test_more_keys_win_a_tenant_no_more_than_its_share(started):
    assert sum(started("a", f"key {n}") for n in range(9)) == 6
    assert started("b", "other") == 3


def test_in_a_crowded_process_each_new_tenant_gets_one_job_and_erasure_always_runs(started):
    taken = [sum(started(f"t{n}", f"{n}{key}") for key in "ab") for n in range(20)]
    assert taken == [6] * 3 + [1] * 16 + [0]
    assert [started(tenant, "0a", 2, kind="erasure") for tenant in ("t0", "t19")] == [1, 1]
