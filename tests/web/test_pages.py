import re
from html import unescape

import pytest

from exes_gateway.web.menu import MENU, OWN_MENU
from tests.support import odd_names
from tests.support.pages import BROWSER, JARGON, Page, signed_in
from tests.support.servers import Api, problem

ASKED = {"network": "demo", "skills": "kafka, sql", "system": "match"}


def answer(client, **fields):
    asked = client.post("/explanations", data=ASKED | fields)
    assert asked.status_code == 303, asked.text
    client.get(f"/v1{asked.next_request.url.path}", params={"wait": 120})
    return client.get(asked.next_request.url.path).raise_for_status()


def alert(reply):
    return unescape(re.search(r'role="alert">(.*?)</p>', reply.text, re.S)[1])


@pytest.mark.parametrize("path", ["/search", "/team", "/what-if", "/jobs", "/static/app.js"])
def test_only_the_sign_in_page_opens_without_a_key(api, path):
    with Api(api.url, None) as stranger:
        problem(stranger.get(path), 401)
        sent_on = stranger.get(path, params={"a": "b c"}, headers=BROWSER, follow_redirects=True)
        assert (sent_on.url.path, sent_on.url.params["next"]) == ("/", f"{path}?a=b+c")
        assert "/static/" not in sent_on.text.replace(path, "")


def test_the_cookie_is_hidden_from_scripts_and_other_sites(api):
    with Api(api.url, None) as client:
        host = api.url.partition("://")[2]
        plain = client.post("/", data={"key": api.key}, headers={"origin": api.url})
        secure = client.post("/", data={"key": api.key}, headers={"origin": f"https://{host}"})
    assert {"HttpOnly", "SameSite=strict"} <= set(plain.headers["set-cookie"].split("; "))
    assert "Secure" in secure.headers["set-cookie"]


@pytest.mark.parametrize("key", ["wrong", "", "ключ\n"])
def test_a_wrong_key_sets_no_cookie(api, key):
    with Api(api.url, None) as client:
        reply = client.post("/", data={"key": key}, headers={"origin": api.url})
    assert (reply.status_code, reply.headers.get("set-cookie")) == (401, None)
    assert "not valid" in alert(reply)


def test_a_stranger_may_send_little(api):
    with Api(api.url, None) as client:
        assert (
            client.post("/", data={"key": "k" * 70_000}, headers={"origin": api.url}).status_code
            == 413
        )


@pytest.mark.parametrize("elsewhere", ["//other.invalid", "/\\other.invalid", "https://x.invalid"])
def test_signing_in_never_leads_off_the_site(user, api, elsewhere):
    assert (
        user.post("/", data={"key": api.key, "next": elsewhere}).headers["location"] == "./search"
    )
    assert user.get("/", params={"next": elsewhere}).headers["location"] == "./search"


@pytest.mark.parametrize(
    "headers",
    [{"origin": "http://other.invalid"}, {"origin": "null"}, {"sec-fetch-site": "same-site"}, {}],
)
@pytest.mark.parametrize("path", ["/", "/explanations", "/v1/keys", "/sign-out"])
def test_the_cookie_changes_nothing_from_another_origin(user, headers, path):
    del user.headers["origin"]
    assert "another site" in problem(user.post(path, json={"label": "x"}, headers=headers), 403)


def test_a_revoked_key_signs_its_browser_out(api):
    issued = api.post("/v1/keys", json={"label": "brief"}).json()
    client = signed_in(api, issued["key"])
    assert client.get("/jobs").status_code == 200
    api.delete(f"/v1/keys/{issued['id']}")
    assert "Sign in" in client.get("/jobs", headers=BROWSER, follow_redirects=True).text


def test_pages_allow_no_inline_code_and_no_other_host(user):
    for path in ("/search", "/jobs/unknown"):
        policy = user.get(path).headers["content-security-policy"]
        assert policy.startswith("default-src 'none'")
        assert not re.search(r"unsafe|http|\*", policy)


@pytest.mark.parametrize("team", [{}, {"team": "true", "system": "bfs", "ranker": "match"}])
def test_every_question_on_the_menu_gets_a_page(user, workspace, team):
    first, *_, last = workspace.search("demo", ["kafka", "sql"], k=11, system="match").results
    asks = [
        *((ask, {"person": last.person}) for g in MENU.about_a_person.values() for ask in g),
        *((ask, {"person": last.person, "versus_typed": first.name}) for ask in MENU.comparing),
        *((ask, {}) for ask in MENU.about_everyone),
    ]
    for ask, about in (each for each in asks if each[0].over != "attributes"):
        text = {"text": "Kafka brokers and SQL"} if ask.over == "text" else {}
        page = (reply := answer(user, ask=ask.key, budget=400, **about, **team, **text)).text
        current = re.findall(r'aria-current="true">(.+?)<', page)
        assert current == [ask.label] * (ask is not MENU.first)
        assert not JARGON.findall(Page(user, reply).text)
        assert (f"<h1>{last.name}" in page) == bool(about)
    assert last.name in user.get("/jobs").text
    for path in ("/jobs", "/search", "/team", "/what-if", "/person"):
        page = Page.at(user, path, network="demo", skills="kafka", person=last.person)
        assert (page.status, JARGON.findall(page.text)) == (200, [])


def test_a_subject_gets_every_question_on_their_menu_and_no_other_page(api, workspace):
    everyone = workspace.people("demo").people
    me = workspace.search("demo", ["kafka", "sql"], k=11, system="match").results[-1]
    token = api.post("/v1/networks/demo/tokens", json={"person": me.person}).json()["token"]
    subject = signed_in(api, token)
    for ask in (ask for group in OWN_MENU.about_a_person.values() for ask in group):
        page = answer(subject, ask=ask.key, person=me.person)
        shown = page.text + subject.get(f"/v1{page.url.path}/report").raise_for_status().text
        assert {p.name for p in everyone if p.name in shown} <= {me.name}
        assert re.match(f"You are|{me.name} is", Page(subject, page).heading)
        assert not JARGON.findall(Page(subject, page).text)
    staff = {"ask": "saliency-query", "person": me.person}
    assert subject.get(answer(api, **staff).url.path).status_code == 404
    assert me.name in subject.get(answer(api, **staff, shared="true").url.path).text
    for path in ("/search", "/team", "/what-if", "/people", "/person"):
        assert subject.get(path, params=ASKED).status_code == 403
    other = ASKED | {"ask": "advice", "person": everyone[-1].person}
    assert subject.post("/explanations", data=other).status_code == 403


def test_another_tenant_has_no_networks_and_no_jobs(user, api):
    page = answer(user, ask="saliency-query", person="e001")
    with api.with_new_key(tenant="rival") as rival:
        empty = rival.get("/search", params=ASKED).text
        assert "nobody to search yet" in empty
        # That command would put their staff into the tenant `default`.
        assert "exes import" not in empty + rival.get("/v1/networks/demo/versions").text
        assert rival.get(page.url.path).status_code == 404
        assert page.url.path not in rival.get("/jobs").text


@pytest.mark.parametrize(
    ("path", "fields", "status", "message"),
    [
        ("/search", {"skills": "kafak"}, 422, "Did you mean 'kafka'"),
        ("/search", {"k": "ten"}, 422, "k: Input should be a valid integer"),
        ("/search", {"k": "999"}, 422, "Give a k from 1 to"),
        ("/search", {"network": "dmeo"}, 404, "Did you mean 'demo'"),
        ("/search", {"format": "pdf"}, 422, "'html', 'svg' or 'csv'"),
        ("/search", {"skills": "sql>=" + "[" * 5000}, 422, "query.0"),
        ("/team", {"system": "bfs", "leader_typed": "Haddad"}, 422, "Pick one from the list"),
        ("/team", {"system": "bfs", "leader_typed": "Imani Hadad"}, 404, "Imani Haddad"),
        ("/what-if", {"edit": "{"}, 422, "Invalid JSON"),
        ("/what-if", {"op": "add_keyword", "skill": "sql"}, 422, "already has 'sql'"),
        ("/what-if", {"op": "add_skill", "skill": "go"}, 422, "needs its person"),
        ("/jobs", {"after": "x"}, 422, "after"),
    ],
)
def test_bad_input_gets_a_page_that_says_why(user, path, fields, status, message):
    reply = user.get(path, params=ASKED | fields)
    assert reply.status_code == status
    assert message in alert(reply)


@pytest.mark.parametrize(("person", "name"), odd_names.PEOPLE.items())
def test_a_leader_with_an_odd_id_is_named(user, person, name):
    asked = {"network": "odd", "skills": odd_names.SKILLS[0], "leader": person}
    page = user.get("/team", params=asked).text
    assert unescape(re.search(r'name="leader_typed" value="(.*?)"', page)[1]) == name


@pytest.mark.parametrize("path", ["/serch", "/jobs/a/b/", "/explanations", "/v1/jobs/old/report"])
def test_a_browser_gets_a_page_at_any_address_and_a_program_a_problem(user, path):
    page = Page(user, user.get(path, headers=BROWSER))
    assert page.status in (404, 405) and page.follow("Start again").heading == "Find experts"
    assert problem(user.get(path), page.status)
