"""Answers and imports that would be true to the letter, and still mislead or lose something."""

import json

import pytest

import exes
from exes_client.errors import BadInput
from exes_gateway.reports.document import Document
from exes_gateway.web.menu import MENU, families_for
from tests.support.servers import embedded_server


def imported(tmp_path, staff, works=(), **options):
    folder = tmp_path / "more"
    folder.mkdir(exist_ok=True)
    (folder / "staff.csv").write_text(staff)
    if works:
        keys = ("title", "text", "members")
        rows = ({"id": f"w{n}", **dict(zip(keys, w, strict=True))} for n, w in enumerate(works))
        (folder / "works.jsonl").write_text("\n".join(map(json.dumps, rows)))
    workspace = exes.Workspace(tmp_path / "other")
    workspace.import_network("n", folder, **options)
    return workspace


def test_erasure_leaves_a_name_that_is_an_ordinary_word_in_others_works(tmp_path):
    works = [
        ("Ruby on Rails upgrade", "Ruby 3 broke the login page. It will scale.", ["bo"]),
        ("Kafka", "Ruby Page and Young tuned it.", ["1", "will", "cy"]),
    ]
    workspace = imported(tmp_path, "id,name\n1,Ruby Page\nwill,Will Young\nbo,Bo\ncy,Cy\n", works)
    before = workspace.export("n").works[0]
    workspace.erase("n", "1")
    workspace.erase("n", "will")
    after = workspace.export("n")
    assert after.works[0] == before and "ruby" in after.people[0].skills
    assert after.works[1].text == "[removed] and [removed] tuned it."


def test_erasure_finds_a_person_however_an_attribute_or_a_text_spells_them(tmp_path):
    staff = """id,name,manager,email,grade,desk
7,José García,,jg77@acme.example,2,40417
40417,Bo Lind,"García, José",bo@acme.example,7,
8,Cy Ok,7,cy@acme.example,7,40417
9,Di Sato,jg77@acme.example,di@acme.example,8,7
"""
    works = [("Kafka 7", "Ask jg77@acme.example, Jose Garcia or García, José.", ["8"])]
    workspace = imported(tmp_path, staff, works, attributes=["manager", "email", "grade", "desk"])
    workspace.erase("n", "7")
    workspace.erase("n", "40417")
    export = workspace.export("n")
    assert [p.attributes for p in export.people] == [
        {"email": "cy@acme.example", "grade": 7},
        {"email": "di@acme.example", "grade": 8, "desk": 7},
    ]
    assert export.works[0].text == "Ask [removed], [removed] or [removed]."


def test_an_alias_in_free_text_finds_works_under_the_skills_own_name(workspace):
    found = workspace.search("acme", text="Who knows kube?", k=6).results
    assert {each.person for each in found if not each.matches_nothing} == {"ana", "bo", "cy"}


def test_an_alias_of_a_misspelt_skill_is_refused_until_it_is_confirmed(workspace, files):
    (files / "aliases.csv").unlink()
    with pytest.raises(BadInput, match=r"'Kubernets', but the data has 'Kubernetes'"):
        workspace.import_network("b", files, aliases={"k8s": "Kubernets"})
    workspace.import_network("b", files, aliases={"k8s": "Kubernets", "Kubernets": "Kubernets"})
    assert {"Kubernets", "Kubernetes"} <= set(workspace.export("b").skills)


def test_a_team_says_whom_the_text_does_not_point_to(workspace):
    nonsense = workspace.team("acme", text="zzzz", system="votes", k=2)
    assert nonsense.summary.text.startswith(
        "A team of 2 was picked. Nothing that was asked for points to any of them."
    )
    partly = workspace.team("acme", text="glossary", system="votes", k=2)
    assert [member.matches_nothing for member in partly.members] == [False, True]


@pytest.mark.parametrize(
    "more", [{"over": "works"}, {"over": "text"}, {"over": "works", "filters": {"site": "Lima"}}]
)
def test_why_not_says_that_none_of_their_works_matches(workspace, more):
    answer = workspace.explain("acme", text="kafka lag", person="di", kind="saliency", k=1, **more)
    assert "None of their projects matches what was asked for." in answer.summary.text
    assert {"helped_by", "no_clear_effect"}.isdisjoint(answer.summary.codes)


def test_a_subject_is_not_told_to_loosen_limits_that_they_never_set(workspace):
    with (
        embedded_server(workspace.tenant.store.home) as api,
        exes.Client(api.url, api.key) as admin,
        exes.Client(api.url, admin.issue_token("acme", "di").token) as own,
    ):
        advice = own.advise("acme", text="kafka lag", person="di", k=1)
    assert advice.reason == "space" and advice.decision.matches_nothing
    assert "like one of their own" in advice.notes[-1]


def test_protection_holds_for_earlier_and_later_versions(tmp_path):
    staff = "id,skills,gender\na,sql,f\nb,sql,m\n"
    workspace = imported(tmp_path, staff, attributes=["gender"])
    old = workspace.search("n", ["sql"], filters={"gender": "m"}).versions
    imported(tmp_path, staff, protected=["gender"])
    again = workspace.import_network("n", tmp_path / "more", attributes=["gender"])
    assert again.protected == ["gender"] and any("stays protected" in n for n in again.notes)
    with pytest.raises(BadInput, match="protected"):
        workspace.search("n", ["sql"], filters={"gender": "m"}, versions=old)
    assert not workspace.export("n", old.network).people[0].attributes
    workspace.delete("n")
    assert not workspace.import_network("n", tmp_path / "more", attributes=["gender"]).protected


def test_attribute_cells_are_read_as_people_write_them(tmp_path):
    staff = """id;skills;centre;grade;fte;hired;region
a;sql;1.10;3;0,5;01/02/2020;NA
b;sql;1.1;n/a;1;13/02/2021;EU
c;sql;2;5.0;0,80;-;EU
"""
    kept = ["centre", "grade", "fte", "hired", "region"]
    workspace = imported(tmp_path, staff, attributes=kept, date_format="%d/%m/%Y")

    def passing(**filters):
        return "".join(
            r.person for r in workspace.search("n", ["sql"], filters=filters, k=3).results
        )

    assert (passing(centre="1.10"), passing(region="NA"), passing(fte=0.8)) == ("a", "a", "c")
    assert passing(grade={"least": 4}) == "c" and passing(fte={"most": 0.8}) == "ac"
    assert passing(hired={"least": "2020-02-01"}) == "ab"
    with pytest.raises(BadInput, match="unlike 'EU'"):
        passing(region={"least": 1})


def test_an_attribute_changes_by_as_little_as_passes_the_filter(workspace):
    filters = {"grade": {"least": 4}, "hired": {"least": "2020-01-01"}}
    answer = workspace.explain(
        "acme", ["kafka"], "ana", "counterfactual", "attributes", k=1, filters=filters
    )
    values = {edit.attribute: edit.value for edit in answer.counterfactuals[0].edits}
    assert values == {"grade": 4, "hired": "2021-07-15"}


def test_a_report_states_the_text_and_filters(workspace):
    result = workspace.search("acme", text="consumer lag", filters={"site": "Berlin"})
    assert "consumer lag · site Berlin" in Document(result).export("html")


def test_a_what_if_names_the_skills_that_are_left_in_the_text(workspace):
    edits = [{"op": "remove_phrase", "phrase": "kafka"}]
    result = workspace.search("acme", text="kafka on k8s", system="match", edits=edits)
    assert result.skills_from_text == ["Kubernetes"]


def test_pages_offer_no_question_that_votes_cannot_answer(workspace):
    families = families_for(["skills", "works", "text"], workspace.search("acme", text="lag"))
    offered = {each.key for each in (*MENU.personal, *MENU.about_everyone) if each.suits(families)}
    kinds = ("saliency", "counterfactual")
    assert offered == {
        "why",
        "advice",
        *(f"{k}-{over}" for k in kinds for over in ("works", "text")),
    }


def test_a_file_of_aliases_may_have_a_title_and_lists_but_not_be_empty(workspace, files):
    (files / "aliases.csv").write_text('Our names\n\nSkill;Aliases\nKubernetes;"k8s\nkube\nk3s"\n')
    workspace.import_network("b", files, aliases=files / "aliases.csv")
    assert workspace.export("b").aliases == dict.fromkeys(["k3s", "k8s", "kube"], "Kubernetes")
    (files / "aliases.csv").write_text("alias,skill\n")
    with pytest.raises(BadInput, match="holds no aliases"):
        workspace.import_network("b", files, aliases=files / "aliases.csv")
