"""A scorer over another system's first people, against both stages written as one function."""

import numpy as np
import pytest

import exes
from exes_client.schemas.search import SearchRequest
from exes_core.probes import Probes
from exes_platform.cases import open_case
from exes_platform.publishing import publish
from tests.connecting.scorers import levels, scoring_app, whole_network, whole_profiles
from tests.connecting.systems import QUERY, rank, served
from tests.evidence.test_scorers import ASKED, mixed_sets
from tests.support.networks import random_network
from tests.support.servers import embedded_server


def two_stages(network, query):
    first, second = rank(network, query), whole_network(network, query)
    order = sorted(first, key=lambda person: -first[person])
    return sorted(order[:3], key=lambda person: -second[network.people.index(person)]) + order[3:]


def breadth(profiles, query):
    return [len(profile.skills) for profile in profiles]


@pytest.mark.parametrize("reference", [False, True])
def test_any_mix_of_edits_gives_what_both_stages_do(workspace, reference):
    workspace.connect("acme", "first", function=rank)
    workspace.connect("acme", "both", function=two_stages)
    workspace.connect("acme", "mine", scorer=whole_profiles, rerank="first", depth=3)
    plain, case = (
        open_case(workspace.tenant, "acme", SearchRequest(system=name, k=2, **ASKED))
        for name in ("both", "mine")
    )
    for top in (0, 5):
        probes = Probes.about([0, 3, 4], mixed_sets(case, 100), top=top, reference=reference)
        expected, found = (each.system.probe(each.inquiry, probes) for each in (plain, case))
        np.testing.assert_equal((found.ranks, found.listed), (expected.ranks, expected.listed))
        assert np.array_equal(np.isnan(found.scores), found.ranks > 3)
    assert len(np.unique(found.listed, axis=0)) > 5


@pytest.fixture
def many(tmp_path):
    workspace = exes.Workspace(tmp_path / "many")
    publish(workspace.tenant.store, "acme", random_network(3, people=60, skills=8))
    return workspace


def people(result):
    return [each.person for each in result.results]


def test_an_explanation_names_the_stage_and_only_those_who_reach_it_are_scored(many):
    seen = set()

    def scorer(profiles, query):
        seen.update(each.id for each in profiles if query == QUERY)
        return breadth(profiles, query)

    many.connect("acme", "first", scorer=levels)
    many.connect("acme", "mine", scorer=scorer, rerank="first", depth=10)
    first, asked = (
        people(many.search("acme", QUERY, k=60, system="first")),
        {"system": "mine", "k": 3},
    )
    found = many.search("acme", QUERY, system="mine", k=10)
    assert seen == {*first[:10]} == {*people(found)} and people(found) != first[:10]
    assert dict(found.reranks) == {"system": "first", "depth": 10}

    far = many.explain("acme", QUERY, first[40], "saliency", "skills", **asked)
    assert (far.decision.stage, far.decision.rank, far.decision.score) == ("retrieval", 41, None)
    assert "not_retrieved" in far.summary.codes and seen == {*first[:10]}
    for person, stage in ((first[14], "retrieval"), (people(found)[6], "ranking")):
        answer = many.explain("acme", QUERY, person, "counterfactual", "skills", **asked)
        assert answer.decision.stage == stage and answer.counterfactuals
        for each in answer.counterfactuals:
            assert person in people(many.search("acme", QUERY, edits=each.edits, **asked))
    assert "reranked" in answer.summary.codes


@pytest.mark.parametrize("kind", ["advice", "tradeoffs", "rules", "stability", "data_errors"])
def test_every_kind_answers_over_a_built_in_ranker(many, kind):
    many.connect("acme", "mine", scorer=breadth, rerank="match", depth=5)
    person = people(many.search("acme", QUERY, k=8, system="match"))[-1]
    answer = many.explain("acme", QUERY, person, kind, system="mine", k=5)
    assert answer.decision.stage == "retrieval" and ": nan" not in str(answer.model_dump())
    assert many.check("acme", "mine").passed and many.team("acme", QUERY, ranker="mine").members


def test_text_reaches_the_scorer_while_the_first_stage_gets_its_skills(workspace):
    asked = []
    scorer = lambda profiles, query: asked.append(query) or breadth(profiles, query)  # noqa: E731
    workspace.connect("acme", "mine", scorer=scorer, rerank="match", depth=3)
    found = workspace.search("acme", text="Our Kafka is slow", system="mine", k=2)
    assert found.skills_from_text == ["kafka"] and asked[-1].text == "Our Kafka is slow"
    answer = workspace.explain(
        "acme", [], "ana", "saliency", "text", text="Our Kafka is slow", system="mine", k=2
    )
    assert "kafka" in answer.attributions[0].feature.phrase.lower()


def test_a_server_runs_both_stages_and_pins_both_versions(many):
    many.connect("acme", "first", function="tests.connecting.systems:rank", revision="1")
    many.connect("acme", "mine", scorer="tests.connecting.scorers:levels", rerank="first", depth=9)
    found = many.search("acme", QUERY, system="mine", k=3)
    with embedded_server(many.tenant.store.home) as api, served(scoring_app(levels)) as url:
        client = exes.Client(api.url, api.key)
        client.connect("acme", "remote", scorer_url=url, rerank="first", depth=9)
        for system in ("mine", "remote"):
            assert client.search("acme", QUERY, system=system, k=3).results == found.results
        asked = "acme", QUERY, "p007", "counterfactual", "skills"
        assert client.explain(*asked, system="mine") == many.explain(*asked, system="mine")
    many.connect("acme", "first", function="tests.connecting.systems:rank", revision="2")
    with pytest.raises(exes.ExesError, match="'first' is now at version"):
        many.search("acme", QUERY, system="mine", k=3, versions=found.versions)


def test_it_is_evaluated_with_its_first_stage(workspace):
    workspace.connect("acme", "mine", scorer=lambda ps, q: [0] * len(ps), rerank="match", depth=3)
    first, both = workspace.evaluate("acme", systems=["match", "mine"], folds=2, k=[1]).rows()[:2]
    assert both.system == "mine" and both.ndcg == first.ndcg > 0


@pytest.mark.parametrize(
    ("connection", "message"),
    [
        ({"function": rank, "rerank": "match"}, "only for a scorer"),
        ({"scorer": levels, "depth": 5}, "needs `rerank`"),
        ({"scorer": levels, "rerank": "mtch"}, "Did you mean 'match'"),
        ({"scorer": levels, "rerank": "bfs"}, "forms teams"),
        ({"scorer": levels, "rerank": "mine"}, "leads back"),
    ],
)
def test_a_bad_connection_is_refused_with_its_cause(workspace, connection, message):
    with pytest.raises(exes.ExesError, match=message):
        workspace.connect("acme", "mine", **connection)


def test_a_k_past_the_depth_is_refused(many):
    many.connect("acme", "mine", scorer=breadth, rerank="match", depth=4)
    assert many.search("acme", QUERY, system="mine").k == 4
    with pytest.raises(exes.BadInput, match="re-ranks only 4"):
        many.search("acme", QUERY, system="mine", k=5)


def test_a_scorer_of_asked_skills_gets_each_mix_once_and_gives_the_same_answers(many):
    received = []
    many.connect("acme", "plain", scorer=levels)
    person = people(many.search("acme", QUERY, system="plain"))[-1]
    with served(scoring_app(levels, received)) as url:
        many.connect("acme", "mine", scorer_url=url, asked_skills_only=True)
        for over in ("skills", "query"):
            plain, narrow = (
                many.explain("acme", QUERY, person, "counterfactual", over, system=system)
                for system in ("plain", "mine")
            )
            assert narrow.counterfactuals == plain.counterfactuals != []
    for body in (each for each in received if len(each["profiles"]) > 1):
        mixes = [tuple(each["skills"].items()) for each in body["profiles"]]
        assert len(set(mixes)) == len(mixes) and {s for m in mixes for s, _ in m} <= {
            *body["query"]
        }
    many.connect("acme", "false", scorer=breadth, asked_skills_only=True)
    with pytest.raises(exes.SystemFault, match="reads more than the skills asked for"):
        many.search("acme", QUERY, system="false")
