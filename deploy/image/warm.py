"""Compile every kernel, by asking every system every kind of question. The build runs this."""

import gc
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from importlib.metadata import files
from itertools import product
from tempfile import TemporaryDirectory
from typing import Any

from numba.core.dispatcher import Dispatcher

from exes import Workspace
from exes.demo import import_demo
from exes_client.errors import BadInput
from exes_client.schemas.common import QuerySkill
from exes_core.edits import FAMILIES
from exes_explainer.kinds.registry import KINDS

Options = dict[str, Any]
_BUDGET = 200


def train_all(workspace: Workspace, network: str) -> None:
    workspace.train(network)
    for system in workspace.systems(network):
        if not system.ready:
            workspace.train(network, system.name)


def ask_everything(workspace: Workspace, network: str, query: list[Any], **common: Any) -> int:
    """Returns how many questions were answered."""
    answered = 0
    for asked, picked in _selections(workspace, network, query, common):
        ranked = workspace.search(network, query, k=len(picked) + 1, **common).results
        left_out = next(each.person for each in ranked if each.person not in picked)
        before = answered
        for kind, over, person in product(KINDS.values(), FAMILIES, [picked[-1], left_out]):
            for method in kind.budgets:
                options: Options = asked | {"method": method, "budget": _BUDGET}
                with suppress(BadInput):  # Not every kind suits every family and system.
                    workspace.explain(network, query, person, kind.name, over, **options)
                    answered += 1
        if answered == before:
            sys.exit(f"Every question was refused for {asked}.")
    return answered


def _selections(
    workspace: Workspace, network: str, query: list[Any], common: Options
) -> Iterator[tuple[Options, list[str]]]:
    """Whom each system picks, and each team former with each ranker that it can consult."""
    systems = [system for system in workspace.systems(network) if system.ready]

    def team(asked: Options) -> tuple[Options, list[str]]:
        return asked, [each.person for each in workspace.team(network, query, **asked).members]

    for system in systems:
        asked: Options = common | {"system": system.name}
        if system.kind == "ranker":
            yield asked, [each.person for each in workspace.search(network, query, **asked).results]
            continue
        yield team(asked)
        for ranker in systems:
            with suppress(BadInput):
                yield team(asked | {"ranker": ranker.name})


def _kernels() -> list[Dispatcher]:
    for file in files("exes") or []:
        if file.suffix == ".py" and b"exes_core.kernels" in file.read_binary():
            import_module(".".join(file.with_suffix("").parts))
    jitted = [each for each in gc.get_objects() if issubclass(type(each), Dispatcher)]
    return [each for each in jitted if each.__module__.startswith("exes") and each.stats.cache_path]


def main() -> None:
    with TemporaryDirectory() as home:
        workspace = Workspace(home)
        import_demo(workspace)
        train_all(workspace, "demo")
        answered = ask_everything(workspace, "demo", ["kafka", "sql", "dashboards"])
        for system in ("gcn", "match"):
            query = [QuerySkill(skill="kafka", least_level=2)]
            workspace.why("demo", query, "e001", system=system)
    kernels = _kernels()
    if missed := [each.py_func for each in kernels if not each.signatures]:
        names = ", ".join(f"{each.__module__}.{each.__name__}" for each in missed)
        sys.exit(f"No question reached {names}. Add one to deploy/image/warm.py.")
    print(f"{answered} questions compiled all {len(kernels)} kernels.")


if __name__ == "__main__":
    main()
