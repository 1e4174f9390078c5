"""An erasure takes the person, and nothing else, and keeps them out."""

import json

import pytest

import exes
from exes_platform.jobs.leases import Leases
from tests.support.erasing import (
    ID,
    NAME,
    QUERY,
    TRACE,
    about,
    erase,
    files_with_traces,
    upload,
    works_file,
)
from tests.support.fixtures import staff_api  # noqa: F401
from tests.support.servers import eventually, problem


def ids(client, version=None):
    return {person.id for person in client.export("staff", version).people}


@pytest.mark.parametrize("person", ["max", "rank", "skills", "saliency"])
def test_an_id_that_is_also_one_of_our_words_takes_only_its_own(api, admin, person):
    skill = f"3ds {person.title()}"
    admin.update(
        "staff", add_people=[{"id": person}], add_skills=[{"person": "p4", "skill": skill}]
    )
    others = {"candidates": ["p3", "p4", "p5"], "query": [skill, "t1"]}
    asked = [
        about("p3", **others),
        about("p3", **others, kind="counterfactual", over="skills"),
        about("p3", **others, text=f"Someone like {person.title()}"),
        about(person),
    ]
    jobs = [api.submit("/v1/explanations", each) for each in asked]
    results = [api.result(job) for job in jobs]
    assert erase(api, person=person)["jobs_erased"] == 2
    assert [api.job(job)["result"] for job in jobs] == [*results[:2], None, None]
    assert [each.name for each in admin.skills("staff", contains="3ds").skills] == [skill]


def test_a_namesakes_jobs_stay(api, admin):
    admin.update("staff", add_people=[{"id": "p3", "name": NAME}])
    job = api.submit("/v1/explanations", about("p3", candidates=["p3", "p4", "p5"]))
    assert api.result(job)["name"] == NAME
    erase(api)
    assert api.result(job)["name"] == NAME


def test_an_update_loses_only_that_persons_part(api, admin, staff_home, monkeypatch):
    work = {"id": "new", "title": f"With {NAME}", "tags": ["t9"], "members": [ID, "p7"]}
    update = {
        "add_people": [{"id": ID, "name": NAME}, {"id": "ana"}],
        "add_skills": [{"person": person, "skill": "Go"} for person in (ID, "ana")],
        "add_collaborations": [{"person": "ana", "other": other} for other in (ID, "p2")],
        "add_works": [work],
    }
    sent = {"json": update, "headers": {"idempotency-key": "nightly"}}
    with monkeypatch.context() as no_workers:
        no_workers.setattr(Leases, "claim", lambda *_: None)
        job = api.post("/v1/networks/staff/updates", **sent).json()
        exes.Workspace(staff_home).erase("staff", ID)
        assert files_with_traces(staff_home) == []
    assert "erased people was left out" in " ".join(api.result(job)["notes"])
    after = admin.export("staff")
    skills = {person.id: set(person.skills) for person in after.people}
    assert (skills["ana"], "t9" in skills["p7"], ID in skills) == ({"Go"}, True, False)
    assert ("ana", "p2") in after.collaborations
    assert api.post("/v1/networks/staff/updates", **sent).json()["id"] == job["id"]
    assert files_with_traces(staff_home) == []


def test_history_stays_without_the_person_and_says_so(api, admin, staff_home):
    for person in ("one", "two"):
        admin.update("staff", add_people=[{"id": person}])
    before = {each.version: ids(admin, each.version) for each in admin.versions("staff")}
    pinned = admin.search("staff", QUERY, system="gcn", versions={"network": next(iter(before))})
    assert admin.erase("staff", ID).versions_rewritten == 3
    assert [each.former for each in admin.versions("staff")] == [[old] for old in before]
    for old, people in before.items():
        assert ids(admin, old) == people - {ID}
        assert "has been erased from this version" in admin.export("staff", old).notes[0]
    again = admin.search("staff", QUERY, system="gcn", versions=pinned.versions)
    explained = api.explain(about("p3", versions={"network": pinned.versions.network}))
    for notes in (again.notes, explained["notes"]):
        assert "has been erased from this version" in notes[0]
    assert not any("erased" in note for note in admin.search("staff", QUERY).notes)
    assert files_with_traces(staff_home) == []


def test_imports_and_updates_leave_the_person_out_until_an_admin_readmits_them(
    api, admin, staff_home
):
    erased = admin.erase("staff", ID)
    admin.delete("staff")
    again = api.result(upload(api, "staff"))
    assert (again["version"], "left out" in again["notes"][0]) == (erased.version, True)
    assert "left out" in admin.update("staff", add_people=[{"id": ID, "name": NAME}]).notes[0]
    exes.Workspace(staff_home).update("staff", add_people=[{"id": f" {ID}"}])
    assert ID not in ids(admin)
    eventually(lambda: not files_with_traces(staff_home))

    with api.with_new_key() as analyst:
        problem(analyst.post("/v1/networks/staff/readmissions", json={"person": ID}), 403)
    admin.readmit("staff", ID)
    api.result(upload(api, "staff"))
    assert ID in ids(admin)
    assert admin.audit(action="readmission").entries[0].person == ID
    with pytest.raises(exes.NotFound, match="Nobody with this id"):
        admin.readmit("staff", ID)


def test_an_imports_report_keeps_its_counts_and_drops_the_persons_name(api, staff_home):
    files = [("files", ("s.csv", f"person,skill\n{ID},Go\nbo,Go\ncy,Go\n"))]
    options = {"options": json.dumps({"drop_people": [ID, "cy"]})}
    job = api.post("/v1/networks/staff/imports", files=files, data=options).json()
    assert TRACE.search(json.dumps(api.result(job)).encode())
    erase(api)
    assert {each["what"]: each["examples"] for each in api.result(job)["dropped"]}["people"] == [
        "cy"
    ]
    assert files_with_traces(staff_home) == []


def test_someone_who_is_left_only_in_a_deleted_versions_files_is_erased(staff_home):
    workspace = exes.Workspace(staff_home)
    first = workspace.versions("staff")[0].version
    workspace.update("staff", remove_people=[ID])
    workspace.delete("staff", first)
    assert files_with_traces(staff_home)
    workspace.erase("staff", ID)
    assert files_with_traces(staff_home) == []
    assert workspace.search("staff", QUERY, system="vbnn").results


def imported(tmp_path, people, works=()):
    (tmp_path / "s.csv").write_text("person,name,skill\n" + "\n".join(map(",".join, people)))
    lines = [json.dumps({"id": f"w{n}"} | work) for n, work in enumerate(works)]
    (tmp_path / "w.jsonl").write_text("\n".join(lines))
    workspace = exes.Workspace(tmp_path / "home")
    files = [tmp_path / "s.csv", *[tmp_path / "w.jsonl"] * bool(works)]
    workspace.import_network("hr", *files, skills_from="tags_or_text")
    return workspace


@pytest.mark.parametrize("skills", [["AWS EC2", "EC2"], ["AWS EC2"]])
def test_others_keep_a_skill_that_is_spelled_like_the_id(tmp_path, skills):
    others = [(f"p{n}", "", skill) for n in range(4) for skill in skills]
    workspace = imported(tmp_path, [("ec2", "Eve Cho", "SQL"), *others])
    workspace.erase("hr", "ec2")
    assert workspace.export("hr").skills == skills


def test_longer_names_and_a_surname_that_is_others_skill_stay(tmp_path):
    works = [{"title": "random forest", "members": [f"p{n}"]} for n in range(12)]
    titles = ["By Anna Forestier", "By Joanna Forest", "ThanksAnnaForest", "By Anna Forest."]
    works += [{"title": title, "members": ["p0"]} for title in titles]
    workspace = imported(tmp_path, [("af-1", "Anna Forest", "SQL")], works)
    workspace.erase("hr", "af-1")
    left = set(workspace.tenant.network("hr").works.titles)
    assert left == {"random forest", *titles[:2], "Thanks[removed]", "By [removed]."}
    assert "forest" in workspace.export("hr").skills


def test_the_next_sync_may_remove_what_the_erasure_took(tmp_path):
    works = [{"title": "alone", "members": ["ana"]}, {"title": "other", "members": ["bo"]}]
    workspace = imported(tmp_path, [(person, "", "SQL") for person in ("ana", "bo", "cy")], works)
    workspace.erase("hr", "ana")
    changes = {"remove_people": ["ana", "cy"], "add_people": [{"id": "di"}]}
    notes = workspace.update("hr", remove_works=["w0"], **changes).notes
    assert [each.person for each in workspace.people("hr").people] == ["bo", "di"]
    assert "1 could not be found" in " ".join(notes)
    with pytest.raises(exes.NotFound, match="already been erased"):
        workspace.erase("hr", "ana")


def test_dropping_an_erased_person_or_padding_their_id_brings_nothing_back(
    api, admin, staff_home, tmp_path
):
    admin.erase("staff", ID)
    (tmp_path / "works.jsonl").write_bytes(works_file())
    exes.Workspace(staff_home).import_network("staff", tmp_path / "works.jsonl", drop_people=[ID])
    admin.update("staff", add_people=[{"id": f"{ID} ", "name": NAME}, {"id": "new"}])
    assert files_with_traces(staff_home) == []


def test_someone_whom_only_an_imports_report_names_can_be_erased(api, staff_home):
    lines = [json.dumps({"id": n, "members": [person]}) for n, person in enumerate([ID, "b", "b"])]
    sent = {
        "files": [("files", ("w.jsonl", "\n".join(lines)))],
        "data": {"options": '{"min_works": 2}'},
    }
    job = api.post("/v1/networks/few/imports", **sent).json()
    assert ID in json.dumps(api.result(job))
    erase(api, "few")
    assert ID not in json.dumps(api.result(job))


def test_an_id_from_before_an_erasure_deletes_no_other_version(admin):
    undone = admin.update("staff", add_people=[{"id": "by-mistake"}]).version
    admin.erase("staff", "by-mistake")
    admin.update("staff", add_people=[{"id": "new"}])
    with pytest.raises(exes.ExesError, match="part of version"):
        admin.delete("staff", undone)
    assert len(admin.versions("staff")) == 2
