"""The same paths on generated networks of up to a million people."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import exes
from benchmarks.targets.generated import write_works
from benchmarks.targets.paths import PATHS, verdict
from benchmarks.targets.processes import run_command, server
from benchmarks.thesis.tables import Row, print_table

_MOST_GB = 12
_MOST_SLOWING = 5
_HUB = 5000


def report(workspace: exes.Workspace, base: str, sizes: list[int], seed: int, cases: int) -> None:
    names = [f"generated-{people}" for people in sizes]
    steps = [
        row
        for name, size in zip(names, sizes, strict=True)
        for row in _build(workspace, name, size)
    ]
    print_table("Importing and training (none if EXES_HOME holds them already)", steps)
    paths = [path for path in PATHS if path.kind is None or not path.teams]
    medians = {}
    for name in [base, *names]:
        with server(workspace) as (client, process):
            for path in paths:
                seconds = path.seconds(client, path.requests(workspace, name, seed, cases))
                medians[path, name] = np.median(seconds)
            if name == names[-1]:
                hub = _hub_rows(workspace, client, name)
                memory = process.memory_info()
    growth = sizes[-1] / workspace.tenant.network(base).n_people
    rows = []
    for path in paths:
        ratio = medians[path, names[-1]] / medians[path, base]
        most = growth if path.grows_with_population else _MOST_SLOWING
        times = {f"{name}, ms": medians[path, name] * 1000 for name in [base, *names]}
        judged = {"Ratio": ratio, "Target": most, "": verdict(ratio <= most)}
        rows.append({"Path": path.label} | times | judged)
    print_table(f"Median over HTTP, {cases} cases of each", rows)
    print_table(f"The person nearest to {_HUB:,} collaborators", hub)
    print(
        f"\nA server held {memory.rss / 2**30:.1f} GB ({verdict(memory.rss < _MOST_GB * 2**30)}), "
        f"of which {memory.shared / 2**30:.1f} GB are mapped files that workers share."
    )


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


def _hub_rows(workspace: exes.Workspace, client: exes.Client, name: str) -> list[Row]:
    network = workspace.tenant.network(name)
    degrees = np.diff(network.collaborations.indptr)
    hub = int(np.abs(degrees - _HUB).argmin())
    strongest = np.argsort(-network.skills[[hub]].toarray()[0])[:3]
    query, person = [network.skill_names[skill] for skill in strongest], network.person_ids[hub]
    rows: list[Row] = []
    for kind in ("saliency", "counterfactual"):
        for over in ("skills", "collaborations"):
            start = time.perf_counter()
            answer = client.explain(name, query, person, kind, over, system="gcn")
            left_out = answer.space.left_out if answer.space else answer.unexamined.count
            rows.append(
                {
                    "Collaborators": degrees[hub],
                    "Rank": answer.decision.rank,
                    "Explanation": f"{kind} over {over}",
                    "Seconds": time.perf_counter() - start,
                    "Probes": f"{answer.probes:,} of {answer.parameters.budget:,}",
                    "Answers": len(answer.rows()),
                    "Stated as left out": f"{left_out:,}",
                }
            )
    return rows
