"""The card, framed by the example's portal."""

import runpy
from contextlib import ExitStack
from pathlib import Path
from threading import Thread

import pytest
from playwright.sync_api import expect
from pydantic import ValidationError

from exes_platform.settings import Settings
from tests.support.servers import Api

EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples/card/portal.py"))


@pytest.fixture
def portals(api, monkeypatch):
    """The origins of two, of which the first is allowed."""
    with ExitStack() as stack:
        origins = []
        for _ in range(2):
            server = stack.enter_context(EXAMPLE["portal"](api.url, api.key, 0))
            Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(server.shutdown)
            origins.append(f"http://localhost:{server.server_port}")
        monkeypatch.setattr(api.gateway.settings, "card_origins", origins[:1])
        yield origins


def test_only_an_allowed_page_shows_the_card_and_a_reload_asks_nothing_new(browser, api, portals):
    with browser.new_context(viewport={"width": 320, "height": 700}) as context:
        page, errors, addresses = context.new_page(), [], []
        page.on("console", lambda said: said.type == "error" and errors.append(said.text))
        page.on("request", lambda sent: addresses.append(sent.url.partition("#")[0]))
        card = page.frame_locator("iframe").locator("main")
        newest = []
        for _ in range(2):
            page.goto(portals[0])
            expect(card.locator("h1")).to_contain_text("You are")
            newest.append(api.get("/v1/jobs").json()["jobs"][0])
        assert newest[0] == newest[1]
        expect(card).to_contain_text(api.result(newest[0])["summary"]["text"], use_inner_text=True)
        expect(page.locator("iframe")).to_have_attribute(
            "height", str(card.evaluate("e => e.offsetHeight"))
        )
        assert not errors and not any("exes_" in each for each in addresses)

        page.evaluate("document.querySelector('iframe').src += '&skills=kafak'")
        expect(card).to_contain_text("Did you mean 'kafka'")
        page.evaluate("f => document.querySelector('iframe').src = f", f"{api.url}/card#token=old")
        expect(card).to_contain_text("timed out")
        with page.expect_console_message(lambda said: "frame-ancestors" in said.text):
            page.goto(portals[1])


def test_nothing_else_may_be_framed_and_by_default_not_the_card(api, portals):
    def framing(path):
        return api.get(path).headers["content-security-policy"].rpartition("frame-ancestors ")[2]

    assert [framing(path) for path in ("/card", "/search", "/welcome")] == [
        portals[0],
        *["'none'"] * 2,
    ]
    api.gateway.settings.card_origins = Settings().card_origins
    assert framing("/card") == "'none'"


def test_a_card_takes_only_its_own_persons_token(api):
    assert "must never reach a browser" in api.post("/card/answer", data={"skills": "sql"}).text
    token = api.post("/v1/networks/staff/tokens", json={"person": "p4"}).json()["token"]
    asked = {"network": "staff", "query": ["SQL"], "person": "p4", "kind": "why", "k": 2}
    with Api(api.url, token) as subject:
        for shared, status in ((False, 404), (True, 200)):
            job = api.submit("/v1/explanations", asked | {"exclude": ["p1"], "shared": shared})
            reply = subject.post("/card/answer", data={"job": job["id"]})
            assert (reply.status_code, "You are in the top 2" in reply.text) == (status, shared)


@pytest.mark.parametrize(
    "origin", ["*", "https://*.example.com", "hr.example.com", "https://a.example/b"]
)
def test_an_origin_must_be_exact(origin):
    with pytest.raises(ValidationError, match="is no origin"):
        Settings(card_origins=origin)
    assert Settings(card_origins="https://HR.example.com:443/").card_origins == [
        "https://hr.example.com"
    ]
