import pytest

from tests.support.fixtures import api, systems  # noqa: F401
from tests.support.serving import stock


@pytest.fixture
def home(tmp_path):
    stock(tmp_path / "home")
    return tmp_path / "home"
