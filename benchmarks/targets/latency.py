"""From submitting to holding the result, beside the thesis's method on the same cases."""

from typing import Any

import numpy as np

import exes
from benchmarks.targets.paths import PATHS, UserPath, verdict
from benchmarks.targets.processes import server
from benchmarks.thesis.tables import Row, print_table
from benchmarks.unit import unit_seconds
from exes_core.arrays import Floats
from tests.support.storing import current_model

_SPEED_UP = 100
_MANY_PROBES = 500


def report(workspace: exes.Workspace, name: str, seed: int, cases: int, thesis_cases: int) -> None:
    store = workspace.tenant.store
    network = workspace.tenant.network(name)
    model = current_model(store, name, "gcn")
    unit = unit_seconds(network, model)
    print(f"\nOn {name}, F is {unit * 1000:.1f} ms.")
    rows, against = [], []
    with server(workspace) as (client, _):
        for path in PATHS:
            requests = path.requests(workspace, name, seed, cases)
            over_http = path.seconds(client, requests)
            # A new workspace, since drawing the cases left their queries in this one's cache.
            in_process = path.seconds(exes.Workspace(store.home), requests)
            rows.append(_row(path, over_http / unit, in_process / unit))
            if path.kind is not None and thesis_cases:
                probes = _thesis_probes(workspace, path, requests[-thesis_cases:])
                against.append(_against(path, probes, unit, over_http[-thesis_cases:]))
    print_table(f"Latency in F, {cases} cases of each, seed {seed}", rows)
    print_table(f"Against the thesis's method, means of {thesis_cases} of those cases", against)


def _row(path: UserPath, over_http: Floats, in_process: Floats) -> Row:
    measured = np.percentile(over_http, [50, 95])
    return {
        "Path": path.label,
        "HTTP median": measured[0],
        "HTTP p95": measured[1],
        "Target": " / ".join(map(str, path.targets)),
        "": verdict((measured <= path.targets).all()),
        "Python median": np.median(in_process),
    }


def _thesis_probes(
    workspace: exes.Workspace, path: UserPath, requests: list[dict[str, Any]]
) -> float:
    """The distinct probes of Algorithm 1 or `shap`, counted by running it on the fast engine."""
    method = "kernel" if path.kind == "saliency" else "beam"
    return float(np.mean([workspace.explain(**each, method=method).probes for each in requests]))


def _against(path: UserPath, probes: float, pass_seconds: float, ours: Floats) -> Row:
    ratio = probes * pass_seconds / ours.mean()
    return {
        "Path": path.label,
        "Its probes": probes,
        "Its seconds (estimate)": probes * pass_seconds,
        "Ours over HTTP": ours.mean(),
        "Times faster": ratio,
        f"Target {_SPEED_UP}": verdict(ratio >= _SPEED_UP) if probes > _MANY_PROBES else "none",
    }
