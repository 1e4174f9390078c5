"""Fixtures that several folders' conftest.py files import."""

import pytest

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
