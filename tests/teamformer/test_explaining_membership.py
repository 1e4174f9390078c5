import pytest

import exes
from exes_client.errors import BadInput, NotTrained
from exes_core.progress import SILENT
from exes_ingest.building import Work
from exes_platform.publishing import publish
from tests.support.guilds import guild_network
from tests.support.networks import random_network
from tests.support.nine import NINE

QUERY, LEADER = ["g0t0", "g1t0", "g2t0"], "g0p0"


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    bridges = [
        Work(f"bridge{guild}{n}", [f"g0p{n}", f"g{guild}p{n}"], tags=["bridging"])
        for guild in (1, 2)
        for n in (1, 2)
    ]
    workspace = exes.Workspace(tmp_path_factory.mktemp("teams"))
    publish(workspace.tenant.store, "net", guild_network(bridges), SILENT)
    publish(workspace.tenant.store, "workless", random_network(0), SILENT)
    workspace.train("net", "vbnn", steps=60)
    return workspace


def team(workspace, **options):
    return {member.person for member in workspace.team("net", QUERY, **options).members}


@pytest.mark.parametrize(
    "options",
    [
        {"system": "bfs"},
        {"system": "bfs", "ranker": "vbnn"},
        {"system": "cover"},
        {"system": "diameter"},
        {"system": "authority"},
        {"system": "vbnn", "k": 4},
    ],
    ids=lambda options: "-".join(map(str, options.values())),
)
def test_all_nine_run_and_each_counterfactual_holds_as_a_what_if(workspace, options):
    options = options | {"leader": LEADER}
    before, answered = team(workspace, **options), 0
    outsider = min({f"g1p{n}" for n in range(5)} - before)
    for kind, over, picked in NINE:
        person = max(before) if picked else outsider
        result = workspace.explain("net", QUERY, person, kind, over, budget=300, **options)
        assert result.decision.selected == picked and result.decision.rank is None
        ignored = options["system"] == "vbnn" and over != "query"
        assert (result.reason == "ignored_edits") == ignored
        for change in result.counterfactuals or []:
            after = team(workspace, edits=change.edits, **options)
            assert (person in after) != picked
            assert (set(change.joins), set(change.leaves)) == (after - before, before - after)
            answered += 1
    assert answered


def test_vbnn_without_works_says_what_to_do(workspace):
    with pytest.raises(NotTrained, match="learns from past works"):
        workspace.team("workless", ["s000"], system="vbnn")
    with pytest.raises(BadInput, match="learns from past works"):
        workspace.train("workless", "vbnn")
