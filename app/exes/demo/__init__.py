"""A generated organisation to try ExES on. None of its people exist."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from exes.demo.organisation import LABEL, projects
from exes.workspace import Workspace
from exes_client.schemas.imports import ImportResult


def import_demo(workspace: Workspace, name: str = "demo") -> ImportResult:
    with TemporaryDirectory() as folder:
        path = Path(folder, "generated-projects.jsonl")
        path.write_text("\n".join(map(json.dumps, projects())), encoding="utf-8")
        return workspace.import_network(name, path)


def is_generated(workspace: Workspace, name: str) -> bool:
    works = workspace.tenant.network(name).works
    return works is not None and all(title.endswith(LABEL) for title in works.titles)
