"""A scorer, in Python and over HTTP, against the same logic as a function of the whole network."""

import json
from dataclasses import fields

import numpy as np
import pytest

import exes
from exes_client.errors import BadInput, SystemFault
from exes_client.schemas.connections import Code, Endpoint
from exes_client.schemas.search import SearchRequest
from exes_connectors.scorer import system as scoring
from exes_connectors.scorer.lookups import Alike
from exes_core.edits import EditSets, EditTable
from exes_core.edits.dispatch import cell_keys
from exes_core.edits.family import FAMILIES
from exes_core.probes import Outcomes, Probes
from exes_platform.cases import open_case
from exes_platform.systems import version_of
from tests.connecting.scorers import levels, scoring_app, whole_network, whole_profiles
from tests.connecting.systems import served
from tests.support.networks import random_network

ASKED = {"query": ["kafka", "kubernetes"], "text": "Consumer lag, and rolling nodes"}
NAMES = {"system", "versions"}


@pytest.fixture
def all_three(workspace):
    with served(scoring_app(whole_profiles)) as url:
        workspace.connect("acme", "function", function=whole_network)
        workspace.connect("acme", "scorer", scorer=whole_profiles)
        workspace.connect("acme", "remote", scorer_url=url, batch_size=4)
        yield workspace


def mixed_sets(case, count):
    rng, everyone = np.random.default_rng(0), np.arange(case.network.n_people)
    table = EditTable.join(
        edits
        for name in ("skills", "query", "collaborations", "works", "attributes", "text")
        for edits in FAMILIES[name].samples(case.network, case.inquiry.query, everyone, everyone)
    )
    drawn = [rng.choice(len(table), size) for size in rng.integers(0, 7, count)]
    cells = cell_keys(table)
    return EditSets.from_lists(table, [r[np.unique(cells[r], return_index=True)[1]] for r in drawn])


@pytest.mark.parametrize("system", ["scorer", "remote"])
@pytest.mark.parametrize("reference", [False, True])
def test_any_mix_of_edits_gives_what_the_edited_network_does(all_three, system, reference):
    plain, case = (
        open_case(all_three.tenant, "acme", SearchRequest(system=name, **ASKED))
        for name in ("function", system)
    )
    probes = Probes.about(range(6), mixed_sets(case, 150), top=3, reference=reference)
    expected, found = (each.system.probe(each.inquiry, probes) for each in (plain, case))
    assert len(np.unique(expected.scores)) > 200
    for field in fields(Outcomes):
        assert np.array_equal(getattr(expected, field.name), getattr(found, field.name)), field.name


@pytest.mark.parametrize(
    "over", ["skills", "query", "collaborations", "works", "attributes", "text"]
)
def test_explanations_equal_those_of_the_function(all_three, over):
    asked = {"over": over, "k": 2, "filters": {"site": ["Berlin", "Pune"]}, "budget": 40, **ASKED}
    for kind in ("saliency", "counterfactual"):
        function, *others = (
            all_three.explain("acme", person="cy", kind=kind, system=name, **asked)
            for name in ("function", "scorer", "remote")
        )
        assert function.probes > 1
        for other in others:
            assert other.model_dump(exclude=NAMES) == function.model_dump(exclude=NAMES)


def test_only_eligible_and_edited_profiles_are_scored(workspace, monkeypatch):
    monkeypatch.setattr(scoring.ScorerSystem, "_varies", lambda *_: False)
    seen = []
    workspace.connect(
        "acme", "mine", scorer=lambda ps, q: seen.extend([p.id for p in ps]) or levels(ps, q)
    )
    seen.clear()
    workspace.search("acme", ["kafka"], system="mine", exclude=["fay"])
    assert set(seen) == {"ana", "bo", "cy", "di", "eli-9041"}
    seen.clear()
    edit = {"op": "add_skill", "person": "di", "skill": "kafka", "level": 9}
    for _ in range(2):
        found = workspace.search("acme", ["kafka"], system="mine", exclude=["fay"], edits=[edit])
    assert found.results[0].person == "di" and seen == ["di"]


def with_synonym(profiles, query):
    return [sum(p.skills.get(s, 0) for s in [*query, "machine"]) + 1 for p in profiles]


def hiding_errors(profiles, query):
    return [p.skills.get("kafka", len(getattr(p, "works", [])) / 10) for p in profiles]


@pytest.mark.parametrize(
    ("score", "skips"),
    [
        (levels, True),
        (with_synonym, True),
        (hiding_errors, False),
        (lambda ps, q: ["kafka" in p.skills and p.skills["kafka"] for p in ps], True),
        (lambda ps, q: [len(json.dumps(p.skills)) for p in ps], False),
        (lambda ps, q: (len(p.skills) for p in ps), False),
        (lambda ps, q: [sum({**p.skills}.values()) for p in ps], False),
        (lambda ps, q: [isinstance(p.skills, dict) + len(q) for p in ps], False),
        (lambda ps, q: [p.skills.get("kafka") or len(p.collaborators) for p in ps], False),
    ],
)
def test_people_are_passed_over_only_if_their_score_is_certain(workspace, score, skips):
    sizes = []

    def watched(profiles, query):
        sizes.append(len(profiles))
        return score(profiles, query)

    workspace.connect("acme", "mine", scorer=watched)
    found = workspace.search("acme", ["kafka"], system="mine", k=6).results
    assert (max(sizes) < 6) == skips
    view = exes.NetworkView(workspace.tenant.network("acme"))
    profiles = [exes.Profile(view, number) for number in range(6)]
    expected = dict(zip(view.people, score(profiles, ["kafka"]), strict=True))
    assert {each.person: each.score for each in found} == expected


@pytest.mark.parametrize(
    "scaled",
    [lambda s: s / (s.max() or 1), lambda s: s - s.mean(), lambda s: s.argsort().argsort()],
)
def test_scores_that_depend_on_their_batch_are_refused(workspace, scaled):
    workspace.connect("acme", "mine", scorer=lambda ps, q: scaled(np.array(levels(ps, q))))
    checked = workspace.check("acme", "mine")
    assert not checked.passed and "only on its own profile" in checked.findings[0].detail
    with pytest.raises(SystemFault, match=r"among others, and .* alone"):
        workspace.search("acme", ["kafka"], system="mine")


def test_kept_scores_go_when_the_scorer_changes(workspace, monkeypatch):
    monkeypatch.setattr(scoring, "_TRUSTED_SECONDS", 0)
    sign = [1]
    workspace.connect("acme", "mine", scorer=lambda ps, q: sign[0] * np.array(levels(ps, q)))
    assert workspace.search("acme", ["kafka"], system="mine").results[0].person == "ana"
    sign[0] = -1
    assert workspace.search("acme", ["kafka"], system="mine", k=6).results[-1].person == "ana"


def test_a_sound_scorer_passes_its_checks_and_a_deaf_one_fails(all_three):
    assert all_three.check("acme", "scorer").passed and all_three.check("acme", "remote").passed
    all_three.connect("acme", "deaf", scorer=lambda profiles, query: [len(p.id) for p in profiles])
    failed = [each.check for each in all_three.check("acme", "deaf").findings if not each.passed]
    assert failed == ["edits"]


@pytest.mark.parametrize(
    ("score", "message"),
    [
        (lambda ps, q: [1.0] * (len(ps) + 1), "shape"),
        (lambda ps, q: {p.id: 1 for p in ps}, "list of numbers"),
        (lambda ps, q: [np.nan for _ in ps], "'ana' the score nan"),
        (lambda ps, q: [p.salary for p in ps], "AttributeError.*'Profile'.*salary"),
    ],
)
def test_a_bad_answer_names_its_fault(workspace, score, message):
    workspace.connect("acme", "mine", scorer=score)
    with pytest.raises(SystemFault, match=message):
        workspace.search("acme", ["kafka"], system="mine")


def test_an_endpoint_gets_only_the_fields_and_protected_values_that_it_declares(workspace):
    received = []
    with served(scoring_app(levels, received)) as url:
        for options in ({}, {"reads": ["gender"]}, {"families": ["skills", "query"]}):
            workspace.connect("acme", "mine", scorer_url=url, **options)
            workspace.search(
                "acme", [{"skill": "kafka", "weight": 2}], system="mine", context={"urgent": True}
            )
    received = [body for body in received if "context" in body]
    usual, declared, narrow = (b["profiles"][0] for b in received if len(b["profiles"]) == 6)
    assert "gender" not in usual["attributes"] and declared["attributes"]["gender"] == "f"
    assert usual["works"][0]["title"] == "Kafka lag alerts" and usual["collaborators"] == [
        "bo",
        "cy",
    ]
    assert narrow == usual | {"attributes": {}, "works": [], "collaborators": []}
    assert received[0]["weights"] == {"kafka": 2} and received[0]["context"] == {"urgent": True}


def test_a_scorer_serves_a_team_former_but_is_none(workspace):
    workspace.connect("acme", "mine", scorer=levels)
    assert workspace.team("acme", ["kafka", "machine"], ranker="mine").members[0].person == "ana"
    with pytest.raises(BadInput, match="as the `ranker`"):
        workspace.connect("acme", "mine", scorer=levels, forms_teams=True)


def test_other_connections_keep_the_versions_that_stored_jobs_name():
    assert version_of(Code(function="a:b")) == "e5615ddeb2ca6a44"
    assert version_of(Endpoint(url="http://127.0.0.1/")) == "a9311e226c6fa1f2"


def test_people_are_alike_exactly_when_their_levels_are_equal():
    network, people = random_network(3, people=300, skills=60), np.arange(5, 300)
    for skills in ([], [4, 9], range(60)):
        members, groups = Alike(network).groups(people, skills)
        levels = network.skills[:, list(skills)].toarray()
        assert (levels[members[groups]] == levels[people]).all()
        assert len(members) == len({tuple(row) for row in levels[people]})


@pytest.mark.parametrize(("score", "narrow"), [(levels, True), (whole_profiles, False)])
def test_a_check_suggests_asked_skills_only_where_it_would_be_true(workspace, score, narrow):
    with served(scoring_app(score)) as url:
        workspace.connect("acme", "mine", scorer_url=url)
        cost = workspace.check("acme", "mine").findings[-1]
        assert ("--asked-skills-only" in cost.detail) == narrow
        workspace.connect("acme", "mine", scorer_url=url, asked_skills_only=True)
        checked = workspace.check("acme", "mine")
        assert checked.passed == narrow and "seems to read" not in checked.findings[-1].detail
