"""The two benchmark networks, imported and trained once and then kept in EXES_HOME."""

from pathlib import Path

from exes import Workspace

MIN_WORKS = {"acl": 4, "github": 3}


def prepared(data: Path, name: str) -> Workspace:
    workspace = Workspace()
    if name not in [network.name for network in workspace.networks()]:
        workspace.import_network(name, data / name / "works.jsonl.gz", min_works=MIN_WORKS[name])
    if not next(system for system in workspace.systems(name) if system.name == "gcn").ready:
        workspace.train(name)
    return workspace
