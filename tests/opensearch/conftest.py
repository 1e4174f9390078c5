import pytest

from tests.opensearch.directory import workspace_with
from tests.support.opensearch import opensearch


@pytest.fixture(scope="session")
def node():
    with opensearch() as started:
        yield started


@pytest.fixture
def workspace(tmp_path, node):
    yield workspace_with(tmp_path / "default-home")
    assert node.scratch_indices() == []
