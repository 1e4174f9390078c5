import pytest

import exes
from exes.demo import import_demo


@pytest.fixture(autouse=True)
def away_from_the_real_home(tmp_path, monkeypatch):
    monkeypatch.setenv("EXES_HOME", str(tmp_path / "default-home"))
    for name in ("EXES_TENANT", "EXES_SYSTEMS", "EXES_API_KEY", "EXES_AUTH_HEADER"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def demo_home(tmp_path_factory):
    """The generated organisation as `demo`, briefly trained. Tests share it, so only read it."""
    home = tmp_path_factory.mktemp("demo-home")
    workspace = exes.Workspace(home)
    import_demo(workspace)
    workspace.train("demo", "embedding", words=50_000)
    workspace.train("demo", "links", steps=30)
    workspace.train("demo", "gcn", steps=20, hidden=16, embedding=8)
    return home
