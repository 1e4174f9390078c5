"""What probe workers do for large jobs on `gcn`, whose probes take microseconds.

python -m benchmarks.cluster.fan_out DATA [--workers 1]
"""

import os
import shutil
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np
from threadpoolctl import threadpool_limits

import exes
from benchmarks.cluster.setting import small_cluster
from benchmarks.prepared import prepared
from benchmarks.thesis.bench import DEFAULT_CACHE, Bench, timed
from benchmarks.thesis.tables import print_table
from benchmarks.thesis.trials import Trial, trials
from exes_core.progress import SILENT

JOBS = {
    "Saliency, 20,000 probes": {"kind": "saliency", "budget": 20_000},
    "`exhaustive`, 300,000 probes": {"kind": "counterfactual", "method": "exhaustive"}
    | {"budget": 300_000, "max_edits": 3, "answers": 20},
}


class _Clocked:
    def __init__(self, system: Any) -> None:
        self.traits, self._system, self.seconds = system.traits, system, 0.0

    def probe(self, inquiry: Any, probes: Any) -> Any:
        began, outcomes = time.process_time(), self._system.probe(inquiry, probes)
        self.seconds += (time.process_time() - began) * (len(probes) > 1 and not probes.reference)
        return outcomes


def _embedded(bench: Bench, trial: Trial, fields: dict[str, Any]) -> tuple[int, float, float]:
    """Probes, CPU seconds, and those of them that could not be spread."""
    case, pruner, request = bench.open(trial, fields)
    run = timed(replace(case, system=(clocked := _Clocked(case.system))), pruner, request, SILENT)
    return run.result.probes, run.seconds, run.seconds - clocked.seconds


def _wall(work: Callable[..., object], requests: list[dict[str, Any]]) -> float:
    work(**requests[0])
    began = time.perf_counter()
    for request in requests:
        work(**request)
    return (time.perf_counter() - began) / len(requests)


@click.command()
@click.argument("data", type=Path)
@click.option("--workers", default=1, show_default=True)
@click.option("--cases", default=3, show_default=True)
@click.option("--seed", default=4, show_default=True)
def main(data: Path, workers: int, cases: int, seed: int) -> None:
    os.environ["EXES_THREADS"] = "1"
    bench, rows, requests = Bench(prepared(data, "acl"), DEFAULT_CACHE, 0), {}, {}
    for label, job in JOBS.items():
        fields = job | {"over": "skills"}
        with threadpool_limits(1):
            drawn = trials(bench.workspace, "acl", seed, teams=False, selected=True)
            runs = ((trial, *_embedded(bench, trial, fields)) for trial in drawn)
            next(runs)  # It loads the kernels.
            large = list(islice((run for run in runs if run[1] > 0.9 * job["budget"]), cases))
        seconds, serial = np.mean([run[2:] for run in large], axis=0)
        rows[label] = {"Job": label, "One thread, s": seconds, "Not spread": serial / seconds}
        requests[label] = [run[0].request_fields() | fields for run in large]
    with TemporaryDirectory() as folder:
        place, home = Path("tenants/default/acl"), Path(folder, "home")
        shutil.copytree(bench.workspace.tenant.store.home / place, home / place)
        replicas, one_thread = {"job-worker": 1, "probe-worker": 0}, {"OMP_NUM_THREADS": "1"}
        with small_cluster(replicas, one_thread, home) as cluster:
            for count in (0, workers):
                cluster.scale("probe-worker", count)
                with exes.Client(cluster.url, cluster.key) as client:
                    for label, row in rows.items():
                        row[f"{count} probe workers, s"] = _wall(client.explain, requests[label])
    print_table(f"Means of {cases} cases that use their budget", list(rows.values()))


if __name__ == "__main__":
    main()
