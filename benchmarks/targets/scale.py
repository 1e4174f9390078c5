"""Every question on a generated network of a million people."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import exes
from benchmarks.targets.every_question import SYSTEMS, questions, request_for
from benchmarks.targets.generated import write_works
from benchmarks.targets.hubs import hub_row
from benchmarks.targets.paths import verdict
from benchmarks.targets.processes import run_command, server
from benchmarks.thesis.tables import Row, print_table
from benchmarks.unit import unit_seconds
from tests.support.storing import current_model

_MOST_GB = 12
_MEDIAN, _P95 = 20, 100


def report(workspace: exes.Workspace, base: str, people: int, seed: int, cases: int) -> None:
    name, store = f"generated-{people}", workspace.tenant.store
    print_table("Importing and training, unless that is done", _build(workspace, name, people))
    unit = unit_seconds(workspace.tenant.network(base), current_model(store, base, "gcn"))
    rows: dict[str, Row] = {}
    rng = np.random.default_rng(seed)
    with server(workspace) as (client, process):
        for system in SYSTEMS:
            for question in questions(system):
                seconds, answered = [], 0
                for _ in range(cases + 1):  # The first only warms up.
                    request = request_for(workspace, name, system, question, rng)
                    began, result = time.perf_counter(), getattr(client, question.method)(**request)
                    seconds.append(time.perf_counter() - began)
                    answered += len(seconds) > 1 and not getattr(result, "reason", None)
                median, worst = np.percentile(seconds[1:], [50, 95]) / unit
                cell = f"{median:.0f}, {worst:.0f}"
                cell = cell if median <= _MEDIAN and worst <= _P95 else f"**{cell}**"
                row = rows.setdefault(question.label, {"Question": question.label})
                row[system] = cell + f" ({answered})" * (answered < cases)
        memory = process.memory_info()
    print_table(f"Median and p95 in F ({unit * 1000:.1f} ms), {cases} cases", list(rows.values()))
    print(
        f"\nThe server held {memory.rss / 2**30:.1f} GB, {memory.shared / 2**30:.1f} of it shared."
    )
    print_table("New collaborations for hubs", [hub_row(workspace, name, rng, 4 * cases)])


def _build(workspace: exes.Workspace, name: str, people: int) -> list[Row]:
    costs = {}
    if name not in [network.name for network in workspace.networks()]:
        with TemporaryDirectory() as folder:
            write_works(works := Path(folder, "works.jsonl"), people)
            costs["import"] = run_command("import", str(works), "--name", name)
    if not next(system for system in workspace.systems(name) if system.name == "gcn").ready:
        costs["train"] = run_command("train", name)
    info = workspace.versions(name)[-1]
    size = {"People": f"{info.people:,}", "Collaborations": f"{info.collaborations:,}"}
    return [
        size | {"Step": step, "Seconds": seconds, "Peak GB": peak, "": verdict(peak <= _MOST_GB)}
        for step, (seconds, peak) in costs.items()
    ]
