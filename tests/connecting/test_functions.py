import itertools
import json
import threading

import numpy as np
import pandas as pd
import pytest

import exes
from tests.connecting.systems import QUERY, form, rank


def ranking(workspace, function, **options):
    workspace.connect("acme", "mine", function=function, **options)
    return [found.person for found in workspace.search("acme", QUERY, k=8, system="mine").results]


@pytest.mark.parametrize(
    "shape",
    [
        lambda scores: np.array(list(scores.values())),
        lambda scores: pd.Series(scores).iloc[::-1],
        lambda scores: sorted(scores, key=lambda person: -scores[person]),
    ],
    ids=["array", "series", "ids"],
)
def test_every_shape_of_answer_gives_the_same_ranking(workspace, shape):
    assert ranking(workspace, lambda n, q: shape(rank(n, q))) == ranking(workspace, rank)


def test_someone_left_out_is_not_ranked(workspace):
    assert ranking(workspace, lambda n, q: {"p005": -1, "p002": -3}) == ["p005", "p002"]


def test_the_whole_question_reaches_the_function_unchanged(workspace):
    seen = []
    workspace.connect("acme", "mine", function=lambda n, q: seen.append(q) or ["p001"])
    query = ["Never seen", {"skill": "s001", "weight": 2, "least_level": 3}]
    result = workspace.search("acme", query, system="mine", text=" Why? ", context={"site": [1]})
    assert result.unknown_skills == ["Never seen"]
    assert seen[-1] == ["Never seen", "s001"]
    assert (seen[-1].weights["s001"], seen[-1].least["s001"]) == (2, 3)
    assert (seen[-1].text, seen[-1].context) == (" Why? ", {"site": [1]})


def test_a_batched_function_gets_the_edits_and_the_unedited_network(workspace):
    def batched(network, query, variants):
        assert "s003" not in network.skills_of("p001")
        return [{"p000": 1} | {e["person"]: e["weight"] for e in edits} for edits in variants]

    workspace.connect("acme", "mine", function=batched, batched=True)
    edit = {"op": "add_skill", "person": "p001", "skill": "s003", "level": 2.5}
    first = workspace.search("acme", QUERY, system="mine", edits=[edit]).results[0]
    assert (first.person, first.score) == ("p001", 2.5)


def test_a_former_is_explained_around_the_default_leader(workspace):
    workspace.connect("acme", "mine", function=form, forms_teams=True, needs_leader=True)
    team = workspace.team("acme", QUERY, system="mine")
    assert team.members[0].person == workspace.search("acme", QUERY).results[0].person
    member = team.members[-1].person
    answer = workspace.explain("acme", QUERY, member, "counterfactual", "skills", system="mine")
    after = workspace.team(
        "acme", QUERY, system="mine", leader=team.leader, edits=answer.counterfactuals[0].edits
    )
    assert member not in [kept.person for kept in after.members]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda n, q: rank(n, q) | {"p003": float("nan")}, "gave 'p003' the score nan"),
        (lambda n, q: np.ones(5), r"shape \(5,\) for 24 people"),
        (lambda n, q: {"nobody": 1}, "named 'nobody'"),
        (lambda n, q: ["p001", "p001"], "same person twice"),
        (lambda n, q: {"p001": "high"}, "other than numbers"),
        (lambda n, q: 1 / 0, "raised ZeroDivisionError"),
    ],
)
def test_a_bad_answer_is_blamed_on_the_system(workspace, function, message):
    workspace.connect("acme", "mine", function=function)
    with pytest.raises(exes.SystemFault, match=f"The system 'mine' .*{message}"):
        workspace.explain("acme", QUERY, "p002", "saliency", "query", system="mine")
    assert not workspace.check("acme", "mine").passed


def test_a_function_that_hangs_fails_the_job_and_can_recover(workspace):
    released = threading.Event()
    workspace.connect(
        "acme", "mine", function=lambda n, q: released.wait(60) and ["p001"], timeout=1
    )
    with pytest.raises(exes.SystemFault, match="timed out"):
        workspace.explain("acme", QUERY, "p002", "saliency", "query", system="mine")
    released.set()
    assert workspace.search("acme", QUERY, system="mine").results


@pytest.mark.parametrize("kind", ["saliency", "counterfactual"])
def test_a_system_that_changes_its_mind_yields_no_explanation(workspace, kind):
    rng = np.random.default_rng(0)
    workspace.connect("acme", "mine", function=lambda n, q: rng.random(24))
    with pytest.raises(exes.SystemFault):
        workspace.explain("acme", QUERY, "p002", kind, "skills", system="mine")


def test_an_import_path_is_stored_and_works_from_another_folder(workspace, tmp_path, monkeypatch):
    (tmp_path / "my_ranking.py").write_text("def rank(network, query):\n    return ['p007']\n")
    monkeypatch.chdir(tmp_path)
    workspace.connect("acme", "mine", function="my_ranking:rank")
    with pytest.raises(exes.BadInput, match="Cannot import 'my_ranking:rnak'"):
        workspace.connect("acme", "typo", function="my_ranking:rnak")
    monkeypatch.chdir("/")
    later = exes.Workspace(tmp_path / "home")
    assert later.search("acme", QUERY, system="mine").results[0].person == "p007"
    later.disconnect("acme", "mine")
    with pytest.raises(exes.NotFound):
        workspace.search("acme", QUERY, system="mine")


def test_settings_offer_a_system_on_every_network(workspace, monkeypatch):
    systems = {"everywhere": {"function": "tests.connecting.systems:rank"}}
    monkeypatch.setenv("EXES_SYSTEMS", json.dumps(systems))
    found = workspace.search("acme", QUERY, k=8, system="everywhere").results
    assert [each.person for each in found] == ranking(workspace, rank)


def test_a_pinned_version_of_a_changed_system_is_refused(workspace):
    workspace.connect("acme", "mine", function=rank, revision="1")
    versions = workspace.search("acme", QUERY, system="mine").versions
    workspace.connect("acme", "mine", function=rank, revision="2")
    with pytest.raises(exes.ExesError, match="is now at version"):
        workspace.search("acme", QUERY, system="mine", versions=versions)


def failed_checks(workspace, function, **options):
    workspace.connect("acme", "mine", function=function, **options)
    return {f.check for f in workspace.check("acme", "mine").findings if not f.passed}


def test_the_check_passes_a_sound_system_and_names_the_edits_it_ignores(workspace):
    assert not failed_checks(workspace, lambda n, q: n.holders_of(q[0]))
    ignored = workspace.check("acme", "mine").seems_to_ignore
    assert {"add_collaboration", "remove_collaboration"} <= set(ignored)
    assert "remove_skill" not in ignored


def test_the_check_finds_drift_batch_effects_and_false_declarations(workspace):
    calls = itertools.count()
    drifting = lambda n, q: rank(n, q) | {"p000": 100 + next(calls)}  # noqa: E731
    assert "determinism" in failed_checks(workspace, drifting)
    by_batch = lambda n, q, variants: [rank(n, q) | {"p000": 99 + len(variants)}] * len(variants)  # noqa: E731
    assert "batching" in failed_checks(workspace, by_batch, batched=True)
    assert failed_checks(workspace, rank, ignores=["remove_skill"]) == {"edits"}


def test_the_networkx_graph_has_the_edits_applied(workspace):
    graphs = []
    workspace.connect("acme", "mine", function=lambda n, q: graphs.append(n.to_networkx()) or [])
    link = {"op": "add_collaboration", "person": "p001", "other": "p023"}
    skill = {"op": "add_skill", "person": "p001", "skill": "s003", "level": 2}
    workspace.search("acme", QUERY, system="mine", edits=[link, skill])
    assert list(graphs[-1]["p023"]) == ["p001"]
    assert graphs[-1].nodes["p001"] == {"name": "Person 1", "skills": {"s003": 2}}
