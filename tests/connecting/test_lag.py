"""A system that is ahead of the network, or slow, or has many ties."""

import time

import numpy as np
import pytest

import exes
from exes_platform.publishing import publish
from tests.connecting.systems import QUERY, hand_written, rank
from tests.support.networks import random_network


def with_new_hire(network, query):
    scores = rank(network, query)
    first, second = sorted(scores.values(), reverse=True)[:2]
    return scores | {"new": (first + second) / 2}


def listing(scores, /, **told):
    """An endpoint with these scores, whatever the edits."""
    order = sorted(scores, key=lambda person: (-scores[person], person))
    places = {person: place + 1 for place, person in enumerate(order)}

    def answer(ask):
        top = order[: ask["top"]]
        outcome = {
            "ranks": [places.get(person) for person in ask["people"]],
            "scores": [scores.get(person) for person in ask["people"]],
            "top": top,
            "top_scores": [scores[person] for person in top],
        }
        return {"outcomes": [outcome | told] * len(ask["variants"])}

    return answer


def ranks(result):
    return [(each.rank, each.person) for each in result.results]


@pytest.mark.parametrize("as_ids", [False, True])
def test_a_new_hire_keeps_their_place_and_is_noted(workspace, as_ids):
    def ordered(network, query):
        scores = with_new_hire(network, query)
        return sorted(scores, key=lambda person: -scores[person])

    workspace.connect("acme", "before", function=rank)
    workspace.connect("acme", "mine", function=ordered if as_ids else with_new_hire)
    a, b, c = (
        each.person for each in workspace.search("acme", QUERY, k=3, system="before").results
    )
    found = workspace.search("acme", QUERY, k=3, system="mine")
    assert ranks(found) == [(1, a), (3, b)] and "does not have" in found.notes[0]

    answer = workspace.explain("acme", QUERY, c, "counterfactual", "skills", system="mine", k=3)
    assert (answer.decision.rank, answer.decision.selected, answer.picked) == (4, False, [a, b])
    assert "does not have" in answer.notes[0]
    after = workspace.search(
        "acme", QUERY, k=3, system="mine", edits=answer.counterfactuals[0].edits
    )
    assert c in [each.person for each in after.results]
    assert workspace.explain(
        "acme", QUERY, None, "stability", system="mine", k=3
    ).stability.standings
    assert workspace.check("acme", "mine").passed

    among = workspace.search("acme", QUERY, k=3, system="mine", candidates=[a, b, c])
    assert ranks(among) == [(1, a), (2, b), (3, c)] and not among.notes


@pytest.mark.parametrize(
    ("limits", "expected"),
    [
        ({}, [(1, "p000"), (3, "p001")]),
        ({"exclude": ["p000"]}, [(2, "p001"), (3, "p002")]),
        ({"exclude": [f"p{n:03}" for n in range(3, 24)]}, [(1, "p000"), (3, "p001")]),
        ({"candidates": ["p001", "p002", "p005"]}, [(1, "p001"), (2, "p002"), (3, "p005")]),
        ({"candidates": [f"p{n:03}" for n in range(20)]}, [(1, "p000"), (2, "p001"), (3, "p002")]),
    ],
)
@pytest.mark.parametrize("scored", [False, True])
def test_an_endpoint_with_a_new_hire_and_a_leaver(workspace, limits, expected, scored):
    scores = {f"p{n:03}": -n for n in range(23)} | {"new": -0.5}
    told = {} if scored else {"scores": None, "top_scores": None}
    with hand_written(listing(scores, **told)) as url:
        workspace.connect("acme", "mine", url=url)
        assert ranks(workspace.search("acme", QUERY, k=3, system="mine", **limits)) == expected
        place, person = expected[-1]
        asked = {"system": "mine", "k": 3} | limits
        answer = workspace.explain("acme", QUERY, person, "saliency", "query", **asked)
        assert answer.decision.rank == place


def test_a_new_hire_on_a_team_is_noted(workspace):
    workspace.connect("acme", "mine", function=lambda n, q: ["p001", "new"], forms_teams=True)
    team = workspace.team("acme", QUERY, system="mine")
    assert [each.person for each in team.members] == ["p001"]
    assert "does not have" in team.notes[0]


def test_a_leaver_among_the_candidates_is_noted(workspace):
    found = workspace.search("acme", QUERY, k=2, candidates=["p001", "gone", "p002"], exclude=["x"])
    assert {each.person for each in found.results} == {"p001", "p002"}
    assert "no 'gone' or 'x'" in found.notes[0]
    with pytest.raises(exes.NotFound, match="'Ana'"):
        workspace.search("acme", QUERY, candidates=["Ana", "Bo"])


def test_slow_probes_get_batches_that_fit_the_timeout(workspace):
    scores, sizes = {f"p{n:03}": -n for n in range(24)}, []

    def slowly(ask):
        sizes.append(len(ask["variants"]))
        time.sleep(0.02 * sizes[-1])
        return listing(scores)(ask)

    def batched(network, query, variants):
        time.sleep(0.02 * len(variants))
        return [scores] * len(variants)

    asked = "acme", [f"s00{n}" for n in range(6)], "p002", "saliency", "query"
    with hand_written(slowly) as url:
        workspace.connect("acme", "remote", url=url, timeout=1, retries=0)
        assert workspace.explain(*asked, system="remote").probes == 64
    assert max(sizes) > 1
    workspace.connect("acme", "local", function=batched, batched=True, timeout=1)
    assert workspace.explain(*asked, system="local").probes == 64


def test_ties_are_reported_among_many_people(tmp_path):
    workspace = exes.Workspace(tmp_path)
    network = random_network(1, people=700, skills=8)
    publish(workspace.tenant.store, "many", network)
    scores = dict(
        zip(network.person_ids, np.r_[9, 8, [5] * 600, -np.arange(98)].tolist(), strict=True)
    )
    asked = []
    with hand_written(lambda ask: asked.append(len(ask["people"])) or listing(scores)(ask)) as url:
        workspace.connect("many", "mine", url=url)
        assert dict(workspace.search("many", QUERY, system="mine").tie) == {
            "people": 600,
            "places": 8,
        }
        for person in ("p005", "p300"):
            answer = workspace.explain("many", QUERY, person, "saliency", "query", system="mine")
            assert dict(answer.decision.tie) == {"people": 600, "places": 8}
        asked.clear()
        workspace.explain("many", QUERY, "p650", "saliency", "query", system="mine")
        assert max(asked) == 1
