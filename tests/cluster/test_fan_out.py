import numpy as np
import pytest

from benchmarks.cluster.setting import beside
from exes_client.errors import SystemFault
from exes_core.probes import Probes
from exes_platform.logs import about_request
from exes_platform.transport.broker import Broker
from exes_platform.transport.fanout import FannedOutSystem, FanOut
from tests.support.networks import random_edit_sets
from tests.support.serving import QUERY, opened


@pytest.fixture
def broker(cluster):
    with beside(cluster):
        yield Broker(cluster.services["probe-worker"].environment["EXES_REDIS_URL"])


def probe(cluster, fan_out, here, there):
    """Probe the system `here`, while the probe workers are told to run `there`."""
    (ours, _), (_, theirs) = (
        opened(cluster.home, "acme", query=QUERY, system=s) for s in (here, there)
    )
    local = ours.system
    probes = Probes.about([5], random_edit_sets(0, ours.network, ours.inquiry.query, 60), top=3)
    spread = FannedOutSystem(local, theirs, fan_out)
    outcomes = spread.probe(ours.inquiry, probes)
    np.testing.assert_equal(vars(outcomes), vars(local.probe(ours.inquiry, probes)))


def test_a_call_fans_out_only_when_it_is_slow_enough_and_a_fault_there_is_raised_here(
    cluster, broker
):
    probe(cluster, FanOut(broker, "probes", least_seconds=600), here="slow", there="faulty")
    with pytest.raises(SystemFault, match="'faulty'"):
        probe(cluster, FanOut(broker, "probes", least_seconds=0.1), here="slow", there="faulty")


def test_with_no_probe_workers_the_job_does_it_all_and_leaves_no_probes_in_redis(cluster, broker):
    # Keys end with their request's id. A worker may still be answering an earlier test's call.
    with about_request("all-alone"):
        probe(cluster, FanOut(broker, "unserved", least_seconds=0), here="plain", there="plain")
    (message,) = broker.redis.lrange("unserved", 0, 0)
    assert b":all-alone" in message
    assert not broker.redis.keys("exes:*:all-alone:*")
