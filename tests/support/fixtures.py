"""Fixtures that several folders' conftest.py files import."""

import pytest

import exes
from tests.support.servers import embedded_server
from tests.support.serving import stock, systems_setting


@pytest.fixture(autouse=True)
def systems(monkeypatch):
    monkeypatch.setenv("EXES_SYSTEMS", systems_setting())


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    stock(home)
    with embedded_server(home) as server:
        yield server


@pytest.fixture(name="api")
def staff_api(staff_home):
    """Import it in place of `api`, for a server on `staff_home`."""
    with embedded_server(staff_home) as server:
        yield server


@pytest.fixture
def admin(api):
    with exes.Client(api.url, api.key) as client:
        yield client
