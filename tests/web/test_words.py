import lxml.html
import pytest

import exes
from exes_client.schemas.common import QuerySkill, validated
from exes_client.schemas.search import SearchRequest
from exes_core.wording.phrases import percent, query_phrase
from exes_core.wording.typed import parse_query
from exes_explainer.wording import explanation_sentences
from exes_gateway.reports.plain_words import reworded
from tests.support.pages import JARGON

QUERY = ["kafka", "sql"]


@pytest.fixture(scope="module")
def ranking(workspace):
    return workspace.search("demo", QUERY, k=12, system="match").results


def explain(workspace, person, kind, over="skills", **options):
    return workspace.explain("demo", QUERY, person.person, kind, over, system="match", **options)


def test_every_result_carries_its_summary_through_json(workspace, ranking):
    results = {
        "ranked": workspace.search("demo", QUERY),
        "team_complete": workspace.team("demo", QUERY),
        "not_picked": explain(workspace, ranking[-1], "counterfactual"),
    }
    for code, result in results.items():
        assert result.summary.codes[0] == code
        assert result.model_dump()["summary"]["text"] == result.summary.text
        assert type(result).model_validate_json(result.to_json()) == result


def test_a_report_follows_its_result_and_ignores_a_stored_summary(workspace, ranking):
    result = explain(workspace, ranking[-1], "saliency", "collaborations", measure="score")
    others = [each.name for each in result.people if each.person != result.person]
    assert any(name in result.summary.text for name in others)
    unnamed = exes.Explanation.model_validate(result.model_dump() | {"people": []})
    report = exes.report(unnamed)
    assert not any(name in report for name in others)


def test_a_counterfactual_is_summarised_by_its_first_answer(workspace, ranking):
    result = explain(workspace, ranking[-1], "counterfactual")
    best = result.counterfactuals[0]
    assert result.summary.codes[:2] == ["not_picked", "would_flip"]
    assert f"put them in the top 10, at rank {best.rank}: " in result.summary.text
    assert f"“{best.edits[0].skill}”" in result.summary.text


def test_an_effect_within_its_error_is_not_named(workspace, ranking):
    result = explain(workspace, ranking[0], "saliency", "query", measure="score")
    assert result.summary.codes == ["picked", "helped_by"]
    for each in result.attributions:
        each.stderr = each.value
    assert [each.code for each in explanation_sentences(result)] == ["picked", "no_clear_effect"]


def test_the_reason_for_an_empty_answer_is_a_code(workspace, ranking):
    excluded = explain(workspace, ranking[0], "counterfactual", exclude=[ranking[0].person])
    assert excluded.summary.codes == ["not_picked", "not_eligible"]
    assert explain(workspace, ranking[0], "advice").summary.codes[-1] == "already_selected"


def test_a_team_names_the_skills_that_it_lacks(workspace):
    summary = workspace.team("demo", ["kafka", "juggling"]).summary
    assert summary.codes == ["unknown_skills", "team_incomplete", "missing_skills"]
    assert "covers 1 of the 2 skills. No member has “juggling”." in summary.text


def test_a_query_can_be_typed_as_it_is_shown():
    query = ['say "hi", twice', QuerySkill(skill="sql", weight=1e-5, least_level=3), "c++"]
    assert validated(SearchRequest, {"query": parse_query(query_phrase(query))}).query == query


def test_a_share_is_never_rounded_to_all_or_none():
    assert [*map(percent, (0, 0.001, 0.5, 0.999, 1))] == ["0%", "<1%", "50%", ">99%", "100%"]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("'votes' reads works.", "“Past works” reads works."),
        ("Name another leader, or use the system 'cover'.", "use the system “Fewest people”."),
        ("'p1' already has 'Go', so add_skill cannot apply.", "so that change cannot apply."),
        ("It needs 9 probes, and the budget leaves 8.", "9 what-ifs, and the limit leaves 8."),
        ("No skill is named 'budget' or 'gcn'.", "named 'budget' or 'gcn'."),
    ],
)
def test_messages_are_reworded_but_not_what_they_quote(written, read):
    assert reworded(written).endswith(read)


def test_a_report_leaves_out_what_only_an_operator_can_use(workspace):
    result = workspace.explain("demo", QUERY, "e200", "counterfactual", "skills", budget=8)
    result.notes.append("gcn is stale: it is old. `exes train demo --system gcn` refreshes it.")
    assert JARGON.search(" ".join(result.notes))
    text = lxml.html.fromstring(exes.report(result)).body.text_content()
    assert not JARGON.findall(text)
    assert "“Learnt ranking” is stale: it is old." in text
