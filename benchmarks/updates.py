"""Many one-person updates of a trained network: bytes stored, memory, and time in units of F.

python -m benchmarks.updates DATA [--network acl] [--updates 200]
"""

import time
from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click
import numpy as np
import psutil

from benchmarks.prepared import MIN_WORKS
from benchmarks.unit import median_seconds, unit_seconds
from exes import Workspace
from tests.support.storing import current_model, stored_bytes


def _timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _megabytes(workspace: Workspace) -> str:
    home = workspace.tenant.store.home
    stored, whole = stored_bytes(home / "tenants") / 1e6, stored_bytes(home) / 1e6
    memory = psutil.Process().memory_info().rss / 1e6
    return (
        f"{stored:.1f} MB stored, {whole:.0f} MB with cache and reserve, {memory:.0f} MB of memory"
    )


def measure(workspace: Workspace, name: str, updates: int) -> None:
    network, rng = workspace.tenant.network(name), np.random.default_rng(0)
    ids, skills = list(network.person_ids), list(network.skill_names)
    unit = unit_seconds(network, current_model(workspace.tenant.store, name, "gcn"))
    queries = cycle(rng.choice(skills, (50, 3)).tolist())
    del network

    def search() -> None:
        workspace.search(name, next(queries), system="gcn")

    def newcomer() -> dict[str, list[object]]:
        person = f"{rng.choice(ids)}-{rng.integers(10**6)}"
        return {
            "add_people": [{"id": person}],
            "add_skills": [{"person": person, "skill": str(s)} for s in rng.choice(skills, 5)],
            "add_collaborations": [{"person": person, "other": str(p)} for p in rng.choice(ids, 2)],
        }

    before, times, firsts = median_seconds(search, 200), [], []
    print(f"F is {unit * 1000:.0f} ms. At first: {_megabytes(workspace)}.")
    for done in range(1, updates + 1):
        times.append(_timed(lambda: workspace.update(name, **newcomer())) / unit)
        firsts.append(_timed(search) / unit)
        if done % max(updates // 4, 1) == 0:
            print(f"After {done}: {_megabytes(workspace)}.", flush=True)
    print(f"A newcomer: {median(times):.1f} F at the median, {max(times):.1f} F at most.")
    print(f"The first search after one: {median(firsts):.1f} F.")
    print(f"Later searches: {median_seconds(search, 200) / before:.2f} times their time before.")
    others = {
        "A new work": {"add_works": [{"id": "new", "title": skills[0], "members": ids[:1]}]},
        "Removing someone": {"remove_people": ids[1:2]},
    }
    for label, changes in others.items():
        seconds = _timed(lambda changes=changes: workspace.update(name, **changes))
        print(f"{label}: {seconds / unit:.0f} F; then {_megabytes(workspace)}.")
    for old in workspace.versions(name)[:-10]:
        workspace.delete(name, old.version)
    seconds = _timed(lambda: workspace.erase(name, ids[2]))
    print(f"Erasing someone: {seconds / unit / len(workspace.versions(name)):.0f} F a version.")


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--network", type=click.Choice(list(MIN_WORKS)), default="acl")
@click.option("--updates", default=200, show_default=True)
def main(data: Path, network: str, updates: int) -> None:
    with TemporaryDirectory() as home:
        workspace, source = Workspace(home), data / network / "works.jsonl.gz"
        workspace.import_network(network, source, min_works=MIN_WORKS[network])
        workspace.train(network)
        measure(workspace, network, updates)


if __name__ == "__main__":
    main()
