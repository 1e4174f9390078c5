from dataclasses import replace

import numpy as np
import pytest

from exes_client.errors import BadInput
from exes_core.inquiry import Inquiry, Keyword, Query
from exes_core.probes import Outcomes, Probes
from exes_platform.systems import SystemRef
from exes_platform.transport.wire import ProbeCall, outcomes_bundle, pack, unpack
from tests.support.networks import PlainRanker, random_edit_sets, random_network, spread_match


@pytest.mark.parametrize(("people", "top", "largest"), [([5, 0], 4, 4), ([], 0, 0)])
def test_a_call_and_its_outcomes_cross_the_wire_unchanged(people, top, largest):
    network = random_network(0)
    query = Query((Keyword(1, 0.1, 2.0), Keyword(4)), ("naïve",), "text\0", '{"a": 1}')
    inquiry = Inquiry(query, np.packbits(np.arange(30) != 3).tobytes(), leader=2, team_size=4)
    probes = Probes.about(people, random_edit_sets(0, network, query, 20, largest), top=top)
    call = ProbeCall(
        SystemRef(
            "default",
            "acme",
            "v1",
            "bfs",
            "none",
            True,
            SystemRef("default", "acme", "v1", "x", "v2", False),
        ),
        inquiry,
        replace(probes, order_only=True),
    )

    arrived = ProbeCall.decode(call.encode())
    assert (arrived.system, arrived.inquiry) == (call.system, inquiry)
    assert (arrived.probes.reference, arrived.probes.order_only) == (False, True)
    assert arrived.probes.people.flags.writeable  # Or numba would compile its kernels again.

    ranker = PlainRanker(network, spread_match)
    answer = pack(outcomes_bundle(ranker.probe(arrived.inquiry, arrived.probes)))
    np.testing.assert_equal(
        vars(Outcomes(**unpack(answer).arrays)), vars(ranker.probe(inquiry, probes))
    )


def test_other_bytes_are_refused():
    with pytest.raises(BadInput):
        unpack(b"hello")
