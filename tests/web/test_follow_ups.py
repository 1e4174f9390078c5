"""A question that is asked from a page is about the very decision that the page shows."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.pages import Page, as_subject, import_staff

SQL = {"network": "staff", "query": ["SQL"], "k": 2, "person": "p4", "kind": "why"}
SAME = ("query", "text", "filters", "k", "leader", "system", "ranker", "picked", "forms_teams")


def page_of(client, api, request):
    job = api.submit("/v1/explanations", request)
    api.result(job)
    return Page.at(client, f"/jobs/{job['id']}")


def assert_same_decision(api, first, second):
    one, other = api.result(first.job), api.result(second.job)
    assert first.job != second.job
    assert {name: other.get(name) for name in SAME} == {name: one.get(name) for name in SAME}
    assert other["versions"]["network"] == one["versions"]["network"]
    assert other["decision"]["selected"] == one["decision"]["selected"]
    return other


@pytest.mark.parametrize(
    "decisive",
    [
        {"filters": {"site": "Pune"}},
        {"candidates": ["p3", "p4", "p5"]},
        {"exclude": ["p1"]},
        {"system": "cover", "leader": "p4"},
        {"query": [], "text": "Someone for SQL", "k": 3},
    ],
    ids=lambda fields: list(fields)[-1],
)
def test_a_follow_up_keeps_what_decided_for_an_analyst_and_for_its_subject(user, api, decisive):
    assert not api.explain(SQL)["decision"]["selected"]
    for client, shared in ((user, False), (as_subject(api, "staff", "p4"), True)):
        first = page_of(client, api, SQL | decisive | {"shared": shared})
        second = first.press("Skills")
        assert assert_same_decision(api, first, second)["decision"]["selected"]
        assert_same_decision(api, first, second.press("← The short answer"))


def test_a_subject_inherits_a_search_but_can_neither_read_nor_change_it(api):
    subject = as_subject(api, "staff", "p4")
    private = {"text": "Not like Cy Noor", "filters": {"site": "Pune"}, "exclude": ["p6"]}
    first = page_of(subject, api, SQL | private | {"shared": True})
    second = first.press("Skills", filters="site=Berlin", k="1", skills="Go")
    assert_same_decision(api, first, second)
    for page in (first, second, Page.at(subject, "/jobs"), Page.at(subject, "/me")):
        assert "Cy Noor" not in page.reply.text and "p6" not in page.text
    assert first.press("Skills", budget="9").status == 403
    assert first.press("Skills", person="p1").status == 403
    hidden = page_of(api, api, SQL | private)
    assert first.press("Skills", job=hidden.job["id"]).status == 404


def test_options_stay_for_the_questions_that_take_them(user, api):
    limits = {"forbidden_skills": ["Go"]}
    options = {"max_edits": 2, "seed": 5, "method": "exhaustive", "constraints": limits}
    first = page_of(user, api, SQL | {"kind": "counterfactual", "over": "skills"} | options)
    used = api.result(first.press("A different search").job)["parameters"]
    assert (used["max_edits"], used["seed"], used["method"]) == (2, 5, "exhaustive")
    assert used["constraints"]["forbidden_skills"] == ["Go"]
    used = api.result(first.press("← The short answer").job)["parameters"]
    assert (used["max_edits"], used["method"]) == (2, "auto")
    assert api.result(first.press("Skills", max_edits="").job)["parameters"]["max_edits"] == 5
    assert "has no method" in first.press("← The short answer", method="kernel").alert


def test_compare_honours_options_and_its_what_if_follows_both(user, api):
    asked = {"versus_typed": "jose diaz", "answers": "1", "max_edits": "2"}
    compared = page_of(user, api, SQL).press("What would reverse it?", **asked)
    result = api.result(compared.job)
    assert (result["versus"]["person"], result["parameters"]["max_edits"]) == ("p1", 2)
    assert len(result["counterfactuals"]) == 1
    tried = compared.follow("Try it as a what-if")
    assert tried.heading == "Bo Reed would then rank above José Díaz."
    assert "José Díaz would " in tried.text


def test_why_on_the_usual_team_explains_the_team_and_going_back_pins_nothing(user, api, workspace):
    skills = ["kafka", "terraform", "figma"]
    member = workspace.team("demo", skills).members[-1]
    why = Page.at(user, "/team", network="demo", skills=", ".join(skills)).press(
        f"Why {member.name}?"
    )
    assert why.heading == f"{member.name} is on the team."
    assert (
        " ".join(why.texts("//h1 | //p[@class='lead']")) == api.result(why.job)["summary"]["text"]
    )
    for page in (why, why.follow("Try a what-if")):
        back = page.follow("Back to the team").reply.url
        assert dict(back.params) == {"network": "demo", "skills": ", ".join(skills), "team": "True"}


def test_going_back_keeps_what_no_field_can_hold(user, api):
    ranking = page_of(user, api, SQL | {"exclude": ["p1"]}).follow("Back to the ranking")
    assert "José" not in ranking.text and "the form cannot show" in ranking.text
    assert ranking.press("Why Bo Reed?").heading == "Bo Reed is in the top 2, at rank 2."


def test_a_page_says_when_the_data_has_changed(user, api, workspace, tmp_path):
    import_staff(workspace, tmp_path, "moving")
    ranking = Page.at(user, "/search", network="moving", skills="SQL", k=2)
    before = ranking.press("Why not Bo Reed?")
    assert "changed since" not in before.text + before.follow("Try a what-if").text
    workspace.update("moving", remove_skills=[{"person": "p1", "skill": "SQL"}])
    old = Page.at(user, before.reply.url)
    for page in (old, old.press("Skills"), ranking.press("Explain", person="p4")):
        assert page.heading == before.heading
        assert "The data has changed since." in page.text
    assert "changed since" not in old.follow("Try a what-if").follow("as things are now").text
    now = old.press("Ask again as things are now")
    assert now.heading == "Bo Reed is in the top 2, at rank 2."
    assert "changed since" not in now.text


def test_a_shared_search_that_no_longer_fits_names_nobody(api, workspace, tmp_path):
    import_staff(workspace, tmp_path, "moved")
    team = {"network": "moved", "system": "cover", "leader": "p1", "filters": {"site": "Pune"}}
    subject = as_subject(api, "moved", "p4")
    address = page_of(subject, api, SQL | team | {"shared": True}).reply.url
    workspace.update(
        "moved", set_attributes=[{"person": "p1", "attribute": "site", "value": "Rome"}]
    )
    refused = Page.at(subject, address).press("Ask again as things are now")
    assert refused.alert == "That search no longer fits the data. Ask whoever shared it."


def test_two_presses_of_a_button_make_one_job(user):
    def ranking():
        return Page.at(user, "/search", network="staff", skills="SQL", k=2)

    with ThreadPoolExecutor(2) as pool:
        one, two = pool.map((page := ranking()).press, ["Why not Bo Reed?"] * 2)
    assert one.job == two.job != page.press("Why José Díaz?").job
    assert ranking().press("Why not Bo Reed?").job != one.job


def test_jobs_are_listed_by_person_and_question_whatever_their_state(user, api):
    page_of(user, api, SQL | {"person": "p3", "filters": {"site": "Pune"}})
    api.job(api.submit("/v1/explanations", SQL | {"system": "faulty", "kind": "advice"}), 60)
    assert Page.at(user, "/jobs").texts("//span[@class='who']")[:2] == [
        "Bo Reed · Steps to get picked SQL · staff",
        "Ana Vale (p3) · Why? SQL · site=Pune · staff",
    ]
