"""Noisy systems, judged on the same systems without their noise."""

import itertools

import numpy as np
import pytest

import exes
from exes_platform.publishing import publish
from tests.connecting.scorers import levels
from tests.connecting.systems import QUERY, form, rank
from tests.support.networks import random_network


def steady(network, query):
    return network.skill_matrix @ np.isin(network.skills, query)


def noisy(shape, deviation, calls=None):
    rng = np.random.default_rng(0)

    def function(network, query):
        if calls is not None:
            calls.append(query)
        return steady(network, query) + rng.normal(0, deviation, len(network.people))

    def scorer(profiles, query):
        return levels(profiles, query) + rng.normal(0, deviation, len(profiles))

    return {
        "scores": {"function": function},
        "ranks": {"function": lambda n, q: [n.people[p] for p in np.argsort(-function(n, q))]},
        "scorer": {"scorer": scorer},
        "reranker": {"scorer": scorer, "rerank": "steady", "depth": 20},
    }[shape]


@pytest.fixture
def workspace(tmp_path):
    workspace = exes.Workspace(tmp_path / "home")
    publish(workspace.tenant.store, "acme", random_network(3, people=60, skills=8))
    workspace.connect("acme", "steady", function=steady)
    return workspace


def picked(workspace, edits=()):
    found = workspace.search("acme", QUERY, k=5, system="steady", edits=edits)
    return [each.person for each in found.results]


def order(workspace):
    return workspace.search("acme", QUERY, k=60, system="steady").results


@pytest.mark.parametrize("shape", ["scores", "ranks", "scorer", "reranker"])
def test_counterfactuals_hold_without_the_noise_and_are_never_proven(workspace, shape):
    ranking = order(workspace)
    connected = workspace.connect(
        "acme", "mine", **noisy(shape, (ranking[0].score - ranking[19].score) / 10)
    )
    assert "Its answers vary" in connected.notes[0]
    assert workspace.check("acme", "mine").passed
    held = []
    for person in (ranking[place].person for place in (0, 1, 12, 17)):
        answer = workspace.explain(
            "acme", QUERY, person, "counterfactual", "skills", system="mine", k=5
        )
        assert answer.probes <= 500 and answer.space.swept_size == 0
        assert answer.decision.selected == (person in picked(workspace))
        assert answer.counterfactuals and "holds" in answer.summary.codes
        for each in answer.counterfactuals:
            assert each.minimality != "proven" and each.holds >= 0.9 and each.runs == 20
            held.append((person in picked(workspace, each.edits)) != answer.decision.selected)
    assert all(held)


def test_every_call_is_within_the_budget(workspace):
    calls = []
    workspace.connect("acme", "mine", **noisy("scores", 0.5, calls))
    calls.clear()
    person = order(workspace)[15].person
    answer = workspace.explain(
        "acme", QUERY, person, "counterfactual", "skills", system="mine", k=5
    )
    assert answer.probes <= len(calls) <= min(500, answer.probes + 5)


@pytest.mark.parametrize("shape", ["scores", "scorer"])
def test_faint_noise_makes_a_tie_a_toss_up_and_leaves_the_rest_firm(workspace, shape):
    ranking = order(workspace)
    equals = [each.rank for each in ranking if each.score == ranking[12].score]
    k = equals[len(equals) // 2 - 1]
    workspace.connect("acme", "mine", **noisy(shape, 0.001))
    first, tied = (
        workspace.explain("acme", QUERY, each.person, "saliency", "query", system="mine", k=k)
        for each in (ranking[0], ranking[k])
    )
    assert first.decision.noise.picked_in == 16 and not first.exact
    assert first.decision.noise.score_deviation == pytest.approx(0.001, rel=0.4)
    assert tied.decision.noise.toss_up and tied.summary.codes[0] == "toss_up"


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("saliency", {"over": "skills"}),
        ("advice", {}),
        ("advice", {"queries": [["s003"]]}),
        ("tradeoffs", {}),
        ("rules", {}),
        ("data_errors", {}),
        ("stability", {}),
        ("counterfactual", {"versus": "p001"}),
    ],
)
def test_every_kind_answers(workspace, kind, options):
    workspace.connect("acme", "mine", **noisy("scores", 0.3))
    person = order(workspace)[14].person
    answer = workspace.explain("acme", QUERY, person, kind, system="mine", k=5, **options)
    assert answer.decision.noise.runs == 16 and answer.reason != "budget"
    assert all(each.minimality != "proven" and each.holds for each in answer.counterfactuals or [])


def test_a_team_that_varies_is_explained(workspace):
    rng = np.random.default_rng(0)
    varied = lambda n, q: form(n, q) | {rng.choice(["p050", "p051"])}  # noqa: E731
    workspace.connect("acme", "mine", function=varied, forms_teams=True, needs_leader=True)
    answer = workspace.explain("acme", QUERY, "p050", "saliency", "query", system="mine")
    assert answer.decision.noise.toss_up


def test_noise_that_shows_only_under_edits_is_found_later(workspace):
    rng, plain = np.random.default_rng(0), workspace.tenant.network("acme").skills.sum()

    def function(network, query):
        return steady(network, query) + rng.normal(0, 1, 60) * (network.skill_matrix.sum() != plain)

    assert not workspace.connect("acme", "mine", function=function).notes
    person = order(workspace)[1].person
    answer = workspace.explain(
        "acme", QUERY, person, "counterfactual", "skills", system="mine", k=5
    )
    assert answer.counterfactuals and all(each.holds for each in answer.counterfactuals)


def test_it_fails_early_and_with_the_size_only_when_nothing_can_be_said(workspace):
    calls = []
    assert "too much" in workspace.connect("acme", "mine", **noisy("scores", 100, calls)).notes[0]
    assert not workspace.check("acme", "mine").passed
    calls.clear()
    with pytest.raises(exes.SystemFault, match=r"moves by about \d+.* share \d+% of their picks"):
        workspace.explain("acme", QUERY, "p001", "counterfactual", "skills", system="mine", k=5)
    assert len(calls) < 20


def test_a_system_that_keeps_changing_is_not_taken_for_a_noisy_one(workspace):
    calls = itertools.count()
    workspace.connect("acme", "mine", function=lambda n, q: rank(n, q) | {"p001": next(calls) / 99})
    with pytest.raises(exes.SystemFault, match="changed meanwhile"):
        workspace.explain("acme", QUERY, "p001", "counterfactual", "collaborations", system="mine")
