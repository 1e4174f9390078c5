import shutil

import pytest

import exes
from tests.support.erasing import works_file
from tests.support.fixtures import admin, api, systems  # noqa: F401


@pytest.fixture(scope="session")
def trained_staff(tmp_path_factory):
    folder = tmp_path_factory.mktemp("staff")
    (folder / "works.jsonl").write_bytes(works_file())
    workspace = exes.Workspace(folder / "home")
    workspace.import_network("staff", folder / "works.jsonl")
    workspace.train("staff", "embedding", words=1000)
    workspace.train("staff", "links", steps=2)
    workspace.train("staff", "gcn", steps=2, hidden=16, embedding=8)
    workspace.train("staff", "vbnn", steps=2, hidden=8)
    return folder / "home"


@pytest.fixture
def staff_home(trained_staff, tmp_path):
    """`staff`, with a model of each kind, to erase someone from."""
    return shutil.copytree(trained_staff, tmp_path / "home")
