"""Finding people, their pages, and the links with which they sign in."""

import logging
from collections import Counter

import pytest
from click.testing import CliRunner

from exes.cli import main
from tests.support import odd_names
from tests.support.pages import Page, signed_in
from tests.support.servers import Api, eventually


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("jose", ["p1"]),
        ("DIAZ josé", ["p1"]),
        ("Ana Vale", ["p2", "p3"]),
        ("p5", ["p5"]),
        (",", ["p2"]),
    ],
)
def test_names_are_found_without_accents_and_in_either_order(user, workspace, typed, found):
    assert [p.person for p in workspace.people("staff", contains=typed).people] == found
    assert Page.at(user, "/people", network="staff", contains=typed).texts("//li/small") == found


def test_namesakes_are_told_apart(user, web_home):
    words = ["people", "staff", "--contains", "vale"]
    assert (
        "Payroll, SQL" in CliRunner().invoke(main, words, env={"EXES_HOME": str(web_home)}).stdout
    )
    ranking = Page.at(user, "/search", network="staff", skills="SQL", k=2)
    assert "Ana Vale p3, who knows Payroll, SQL" in ranking.text
    assert (
        "(p2: SQL) or Ana Vale (p3: Payroll, SQL)"
        in ranking.press("Explain", person_typed="ana vale").alert
    )
    why = ranking.press("Explain", person_typed="p3")
    assert why.heading.startswith("Ana Vale (p3) is not in the top 2")


def test_a_persons_page_has_their_skills_works_and_collaborators(user, api):
    exported = api.get("/v1/networks/demo/versions/current/export").json()
    names = {each["id"]: each["name"] for each in exported["people"]}
    works = [w for w in exported["works"] if "e009" in {each["id"] for each in w["members"]}]
    tags = Counter(tag for work in works for tag in work["tags"])
    others = Counter(
        each["id"] for work in works for each in work["members"] if each["id"] != "e009"
    )
    page = Page.at(user, "/person", network="demo", person="e009")
    assert page.heading == names["e009"]
    assert all(f"{tag} {count} project" in page.text for tag, count in tags.items())
    assert all(work["id"] in page.text for work in works)
    assert all(f"{names[other]} {count} work" in page.text for other, count in others.items())
    why = page.press("Why, or why not?", skills="kafka")
    assert why.reply.url == Page.at(user, page.reply.url).link("Why?")


def test_a_persons_page_names_levels_and_hides_what_is_protected(user):
    page = Page.at(user, "/search", network="staff", skills="SQL").follow("José Díaz")
    assert "site: Pune" in page.text and "SQL Expert Go Beginner" in page.text
    assert "secret" not in page.reply.text and "gender" not in page.reply.text


@pytest.mark.parametrize(("person", "name"), odd_names.PEOPLE.items())
def test_an_odd_id_has_a_page_and_a_link(user, person, name):
    page = Page.at(user, "/people", network="odd").follow(name)
    assert (page.heading, page.reply.url.params["person"]) == (name, person)
    assert name in page.press("Make a sign-in link").heading


def link_page(client):
    return Page.at(client, "/person", network="staff", person="p4").press("Make a sign-in link")


def test_a_link_signs_in_once_and_is_no_token(user, api, caplog):
    caplog.set_level(logging.INFO, "exes_platform")
    link = link_page(user).link("Copy this link")
    address, _, code = link.partition("#")
    assert address == f"{api.url}/welcome"
    assert Api(api.url, code).get("/v1/jobs").status_code == 401
    employee = signed_in(api, link)
    assert "Bo Reed" in Page.at(employee, "/").text
    assert employee.get("/search").status_code == 403
    again = Api(api.url, None).post("/", data={"key": code}, headers={"origin": api.url})
    assert again.status_code == 401 and "has been used" in again.text
    assert code not in repr([vars(record) for record in caplog.records])
    assert api.get("/v1/audit", params={"action": "token"}).json()["entries"][0]["person"] == "p4"


def test_a_link_ends_when_it_is_withdrawn_or_its_issuer_is_revoked(api):
    issued = api.post("/v1/keys", json={"label": "analyst"}).json()
    analyst = signed_in(api, issued["key"])
    used, unused = link_page(analyst), link_page(analyst)
    employee = signed_in(api, used.link("Copy this link"))
    used.press("Withdraw it")
    eventually(lambda: employee.get("/me").status_code == 401, 5)
    api.delete(f"/v1/keys/{issued['id']}")
    assert employee.post("/", data={"key": unused.link("Copy this link")}).status_code == 401
