"""It serves as any other ranker does."""

import json

import pytest
from click.testing import CliRunner

from exes.cli import main
from tests.connecting.scorers import levels
from tests.opensearch.directory import (
    SHAPES,
    USUAL,
    Shape,
    connect,
    repeated,
    words,
    workspace_with,
)
from tests.support.nine import NINE

QUERY = ["Kafka", "SQL"]


@pytest.fixture(scope="module")
def full(tmp_path_factory, node):
    """A workspace whose index has a field for every family of edits."""
    workspace = workspace_with(tmp_path_factory.mktemp("full"))
    connect(workspace, node, SHAPES["every field"], "full")
    return workspace


def ranked(workspace, query=QUERY, **options):
    results = workspace.search("net", query, **{"system": "os", "k": 20} | options).results
    return [each.person for each in results]


def live(node, query=QUERY):
    return [person for person, _ in node.ranking("people", USUAL.query(query))]


def test_a_search_gives_the_live_ranking_of_only_those_who_match(workspace, node):
    connect(workspace, node)
    assert ranked(workspace) == live(node)[:20]
    assert ranked(workspace, ["Rust"], k=48) == live(node, ["Rust"])
    assert len(live(node, ["Rust"])) < 48
    assert ranked(workspace, None, text="fraud ledger") == live(node, ["fraud ledger"])[:20]
    # A skill that the network lacks may still be a word in the index.
    assert ranked(workspace, ["billing"]) == live(node, ["billing"])[:20]


def test_filters_and_candidates(workspace, node):
    connect(workspace, node)
    network, order = workspace.tenant.network("net"), live(node)
    site = {p: network.attributes.of_person(network.person(p))["site"] for p in order}
    assert (
        ranked(workspace, k=5, filters={"site": ["Pune"]})
        == [p for p in order if site[p] == "Pune"][:5]
    )
    assert ranked(workspace, k=3, candidates=order[:-8:-2]) == order[:-8:-2][::-1][:3]
    assert ranked(workspace, k=3, exclude=order[:2]) == order[2:5]


def test_a_write_to_the_index_is_seen_at_once(workspace, node):
    connect(workspace, node)
    last = ranked(workspace)[-1]
    node.add("people", {last: {"skills": QUERY * 9, "grade": 99, "active": True}})
    assert ranked(workspace)[0] == last


@pytest.mark.parametrize(("kind", "over", "picked"), NINE)
def test_the_nine_explanations(full, kind, over, picked):
    person = ranked(full)[4 if picked else 5]
    answer = full.explain("net", QUERY, person, kind, over, system="os", k=5, budget=60)
    assert answer.decision.selected == picked
    assert answer.rows()
    for each in answer.counterfactuals or []:
        assert (person in ranked(full, k=5, edits=each.edits)) != picked


@pytest.mark.parametrize(
    ("kind", "over"),
    [
        ("advice", None),
        ("tradeoffs", "skills"),
        ("stability", "skills"),
        ("rules", "skills"),
        ("data_errors", None),
        ("saliency", "works"),
        ("counterfactual", "works"),
        ("counterfactual", "attributes"),
        ("saliency", "text"),
    ],
)
def test_the_other_questions(full, kind, over):
    asked = {"system": "os", "k": 5, "text": "the fraud ledger, and billing"}
    person = ranked(full, text=asked["text"])[5]
    answer = full.explain("net", QUERY, person, kind, over, budget=100, **asked)
    assert (answer.decision.rank, answer.decision.noise) == (6, None)
    assert answer.probes > 1


@pytest.mark.parametrize("picked", [True, False])
def test_why_gives_a_next_step_that_holds(workspace, node, picked):
    connect(workspace, node)
    person = live(node)[4 if picked else 5]
    answer = workspace.why("net", QUERY, person=person, system="os", k=5)
    assert answer.decision.selected == picked
    assert answer.reasons
    assert (person in ranked(workspace, k=5, edits=answer.counterfactuals[0].edits)) != picked


def test_collaborations_explain_nothing_if_the_index_has_no_field_for_them(workspace, node):
    connect(workspace, node)
    answer = workspace.explain("net", QUERY, "p01", "saliency", "collaborations", system="os")
    assert answer.reason == "ignored_edits"


def test_it_ranks_for_a_team_former_and_for_a_reranker(workspace, node):
    connect(workspace, node)
    team = workspace.team("net", QUERY, system="cover", ranker="os")
    assert team.ranker == "os"
    assert {each.person for each in team.members} <= set(live(node))
    member = team.members[-1].person
    options = {"system": "cover", "ranker": "os", "budget": 60}
    assert workspace.explain("net", QUERY, member, "counterfactual", "skills", **options).rows()

    workspace.connect("net", "second", scorer=levels, rerank="os", depth=6)
    assert sorted(ranked(workspace, system="second", k=6)) == sorted(live(node)[:6])
    options = {"system": "second", "k": 3, "budget": 60}
    answer = workspace.explain("net", QUERY, live(node)[6], "counterfactual", "skills", **options)
    assert answer.decision.stage == "retrieval"
    assert answer.rows()


def test_a_template_without_text_is_sent_the_skills_that_a_text_names(workspace, node):
    connect(workspace, node, SHAPES["string"])
    assert ranked(workspace, None, text="Who knows Kafka and Rust?") == ranked(
        workspace, ["Kafka", "Rust"]
    )


def test_context_reaches_the_template_and_params_are_defaults(workspace, node):
    only = {"range": {"grade": {"gte": "{{context.grade}}"}}}
    query = {"bool": {"must": words(["skills"]), "filter": only}}
    template = {"source": {"query": query}, "params": {"context": {"grade": 0}}}
    connect(workspace, node, Shape.plain(repeated, {"type": "text"}, query), template=template)
    everyone, senior = ranked(workspace, k=48), ranked(workspace, k=48, context={"grade": 3})
    assert senior == [person for person in everyone if int(person[1:]) % 3 == 2] != everyone


def test_the_commands(workspace, node, tmp_path):
    node.build("people", USUAL.definition, USUAL.documents(workspace.tenant.network("net")))
    (file := tmp_path / "search.json").write_text(json.dumps(USUAL.template, indent=1))

    def run(line):
        ran = CliRunner().invoke(main, line.split(), catch_exceptions=False)
        assert ran.exit_code == 0, ran.output
        return ran.output

    where = f"--opensearch {node.url} --index people --skills-field skills"
    run(f"import --name copy {where} --attributes site --attribute-field site=place.site")
    run(f"connect copy --system os {where} --template {file}")
    checked = json.loads(run("check copy --system os --json"))
    assert checked["passed"]
    # With no field for them, they are ignored already.
    assert not any("collaboration" in each["detail"] for each in checked["findings"])
    found = json.loads(run("search copy Kafka,SQL --system os --json"))["results"]
    assert [each["person"] for each in found] == live(node)[:10]
    run("connect copy --system os --remove")
