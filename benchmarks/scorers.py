"""Time the nine explanations of the README's scorer, beside the same logic as a function.

python -m benchmarks.scorers DATA [--cases 30] [--seed 0] [--slow-cases 2]
"""

import json
import time
from collections import defaultdict
from pathlib import Path

import click
import numpy as np

import exes
from benchmarks.prepared import prepared
from benchmarks.targets.processes import serving
from benchmarks.unit import network_and_gcn, unit_seconds
from tests.connecting.scorers import levels, scoring_app
from tests.connecting.systems import served
from tests.support.nine import NINE

_SYSTEMS = {"served": {"scorer": "tests.connecting.scorers:levels", "folder": "."}}
_VARYING = {"system", "versions"}


def holders(network, query):
    """The same scores as a function of the network, written for speed."""
    columns = [network.skills.index(skill) for skill in query]
    return network.skill_matrix[:, columns].astype(float).sum(axis=1)


@click.command()
@click.argument("data", type=Path)
@click.option("--cases", default=30, show_default=True)
@click.option("--seed", default=0, show_default=True)
@click.option("--slow-cases", default=2, show_default=True, help="For the plain endpoint.")
@click.option("--function-cases", default=10, show_default=True)
def main(data: Path, cases: int, seed: int, slow_cases: int, function_cases: int) -> None:
    workspace, rng = prepared(data, "acl"), np.random.default_rng(seed)
    unit = unit_seconds(*network_and_gcn(data, "acl"))
    network = workspace.tenant.network("acl")
    workspace.connect("acl", "scorer", scorer=levels)
    workspace.connect("acl", "function", function=holders)
    times, same = defaultdict(lambda: defaultdict(list)), []
    with (
        serving(workspace, {"EXES_SYSTEMS": json.dumps(_SYSTEMS)}) as (url, key, _),
        exes.Client(url, key) as client,
        served(scoring_app(levels)) as endpoint,
    ):
        workspace.connect(
            "acl", "endpoint", scorer_url=endpoint, families=["skills", "query", "collaborations"]
        )
        workspace.connect("acl", "asked", scorer_url=endpoint, asked_skills_only=True)
        ways = {"scorer": workspace, "served": client, "asked": workspace}
        ways |= {"function": workspace, "endpoint": workspace}
        called = np.flatnonzero(np.diff(network.works.skills.indptr) >= 5)
        try:
            for turn, work in enumerate(rng.choice(called, cases + 1, replace=False)):
                skills = rng.choice(network.works.skills[[work]].indices, rng.integers(3, 6), False)
                query = [network.skill_names[skill] for skill in skills]
                ranked = workspace.search("acl", query, k=20, system="function").results
                for kind, over, picked in NINE:
                    asked = "acl", query, ranked[rng.integers(10) + 10 * (not picked)].person
                    answers = []
                    for system in list(ways)[
                        : 3 + (0 < turn <= function_cases) + (0 < turn <= slow_cases)
                    ]:
                        began = time.perf_counter()
                        answer = ways[system].explain(*asked, kind, over, system=system)
                        if turn:  # The first loads the network, and starts processes.
                            times[kind, over, picked][system].append(time.perf_counter() - began)
                        answers.append(answer.model_dump(exclude=_VARYING))
                    same.append(all(each == answers[0] for each in answers))
        finally:
            workspace.disconnect("acl", "endpoint")
            workspace.disconnect("acl", "asked")
    click.echo(f"F = {1000 * unit:.1f} ms. All ways agree in {sum(same)} of {len(same)} answers.")
    click.echo(f"| Explanation | {' | '.join(ways)} |  (median and p95, in F)")
    for (kind, over, picked), taken in times.items():
        cells = (
            "{:.1f}, {:.1f}".format(*np.percentile(taken[way] or [np.nan], [50, 95]) / unit)
            for way in ways
        )
        click.echo(
            f"| {kind}, {over}, {'picked' if picked else 'not picked'} | {' | '.join(cells)} |"
        )


if __name__ == "__main__":
    main()
