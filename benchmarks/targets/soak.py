"""Thousands of mixed jobs on one server, watching its memory."""

from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice

import exes
from benchmarks.targets.paths import PATHS, verdict
from benchmarks.targets.processes import server
from benchmarks.thesis.tables import Row, print_table

_STRETCHES = 10
_FLAT = 1.1
_BUDGET = 2000  # A few hard cases would otherwise take most of the run.


def report(workspace: exes.Workspace, name: str, seed: int, jobs: int) -> None:
    kinds = [(path, path.cases(workspace, name, seed)) for path in PATHS if path.kind]
    requests = (path.fields(workspace, next(cases)) for path, cases in cycle(kinds))
    rows: list[Row] = []
    sizes = []
    with server(workspace) as (client, process), ThreadPoolExecutor(4) as pool:
        for stretch in range(1, _STRETCHES + 1):
            some = islice(requests, jobs // _STRETCHES)
            list(pool.map(lambda request: client.explain(**request, budget=_BUDGET), some))
            sizes.append(process.memory_info().rss / 2**20)
            rows.append({"Jobs done": stretch * (jobs // _STRETCHES), "Resident MB": sizes[-1]})
    print_table(f"Soak: {len(kinds)} kinds of explanation in turn, each with a new query", rows)
    growth = sizes[-1] / sizes[1]
    print(f"\nThe end is {growth:.2f} times the second reading: {verdict(growth <= _FLAT)}.")
