"""The tests that every system must pass, which need a server for this one."""

import numpy as np
import pytest

from exes_core.definitions import SystemInputs
from exes_platform.systems import definitions
from tests.conformance import test_systems
from tests.opensearch.directory import SHAPES, connect, workspace_with
from tests.support.networks import inquiry_for

# test_fresh_index.py does the second, since a network in memory has no index.
_ELSEWHERE = (
    "test_every_connector_is_covered",
    "test_a_probe_equals_the_system_on_the_edited_network",
)
globals().update(
    (name, each)
    for name, each in vars(test_systems).items()
    if name.startswith("test_") and name not in _ELSEWHERE
)
probes = test_systems.probes


@pytest.fixture(scope="module")
def connected(tmp_path_factory, node):
    workspace = workspace_with(tmp_path_factory.mktemp("conformance"))
    connect(workspace, node, SHAPES["every field"], "conforming")
    return workspace.tenant


@pytest.fixture(scope="module")
def network(connected):
    return connected.network("net")


@pytest.fixture(scope="module")
def system(connected, network):
    offered = definitions(connected, "net", connected.store.catalogue("net"))
    return offered["os"].build(SystemInputs(network, stored_as=("net", "")))


@pytest.fixture(params=["everyone", "most", "few"])
def inquiry(request, network):
    eligible = np.arange(network.n_people) % 5 < {"everyone": 5, "most": 4, "few": 2}[request.param]
    bits = np.packbits(eligible).tobytes()
    return inquiry_for(2, 7, 12, eligible_bits=bits, closed=request.param == "few")
