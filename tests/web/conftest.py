import os
import shutil
from contextlib import closing

import pytest
from playwright.sync_api import expect, sync_playwright

import exes
from tests.support.odd_names import import_odd
from tests.support.pages import import_staff, signed_in
from tests.support.servers import embedded_server
from tests.support.serving import stock, systems_setting

# On a new machine, the first explanation waits for the probe engine to compile.
PATIENCE_MS = 180_000


@pytest.fixture(autouse=True)
def systems(monkeypatch):
    monkeypatch.setenv("EXES_SYSTEMS", systems_setting())


@pytest.fixture(scope="session")
def web_home(demo_home, tmp_path_factory):
    home = tmp_path_factory.mktemp("web") / "home"
    shutil.copytree(demo_home, home, ignore=shutil.ignore_patterns("exes.sqlite*"))
    import_odd(exes.Workspace(home), tmp_path_factory.mktemp("odd"))
    import_staff(exes.Workspace(home), tmp_path_factory.mktemp("staff"))
    stock(home)
    return home


@pytest.fixture(scope="module")
def workspace(web_home):
    return exes.Workspace(web_home)


@pytest.fixture(scope="module")
def api(web_home):
    with embedded_server(web_home) as server:
        yield server


@pytest.fixture
def user(api):
    with closing(signed_in(api, api.key)) as with_cookie:
        yield with_cookie


# Not for the session: Playwright's event loop would be in the way of later asyncio tests.
@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("The browser tests need Chromium on PATH: `apt-get install chromium`.")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture
def stranger(browser, api):
    """A page, signed out. A console error, a dialog or a request elsewhere fails the test."""
    faults = []
    with browser.new_context(base_url=api.url) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("console", lambda said: said.type == "error" and faults.append(said.text))
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith(api.url) or faults.append(sent.url))
        yield page
    assert not faults
