"""The two benchmark networks, imported and trained once and then kept in EXES_HOME."""

from pathlib import Path

from exes import Workspace
from exes.demo import import_demo

MIN_WORKS = {"acl": 4, "github": 3}


def prepared(data: Path, name: str) -> Workspace:
    workspace = Workspace()
    if name not in [network.name for network in workspace.networks()]:
        workspace.import_network(name, data / name / "works.jsonl.gz", min_works=MIN_WORKS[name])
    if not next(system for system in workspace.systems(name) if system.name == "gcn").ready:
        workspace.train(name)
    return workspace


def everyday_networks(data: Path) -> tuple[Workspace, list[str]]:
    """The demo, ACL, a Q&A site, and an HR table, each with its default models."""
    workspace = prepared(data, "acl")
    sources = {
        "demo": None,
        "quantum": data / "stackexchange/quantumcomputing",
        "staff": data / "hr/long_employee_skills.csv",
    }
    for name in sources.keys() - {network.name for network in workspace.networks()}:
        workspace.import_network(name, sources[name]) if sources[name] else import_demo(workspace)
        workspace.train(name)
    return workspace, ["acl", *sources]
