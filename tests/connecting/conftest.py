import pytest

import exes
from exes_platform.publishing import publish
from tests.support.networks import random_network


@pytest.fixture
def workspace(tmp_path):
    workspace = exes.Workspace(tmp_path / "home")
    publish(workspace.tenant.store, "acme", random_network(4, people=24, skills=8))
    return workspace
