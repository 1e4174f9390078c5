import pytest

import exes
from exes_platform.publishing import publish
from tests.support.organisations import organisation


@pytest.fixture
def workspace(tmp_path):
    return exes.Workspace(tmp_path / "home")


@pytest.fixture
def small(workspace):
    """Stored as `org`, with its scorer as `theirs`."""
    made = organisation(3, people=200, searches=24)
    publish(workspace.tenant.store, "org", made.network())
    workspace.connect("org", "theirs", scorer=made.score, reads=["gender"])
    return made
