"""The cost of a membership probe on one core, against F.

python -m benchmarks.teams.probes DATA
"""

import os
import time
import timeit
from pathlib import Path

import click
import numpy as np

from benchmarks.prepared import prepared
from benchmarks.unit import forward_pass
from exes.cli.printing import print_table, say
from exes.workspace import Workspace
from exes_client.schemas.teams import TeamRequest
from exes_core.case import Case
from exes_core.edits import (
    ADD_COLLABORATION,
    ADD_SKILL,
    REMOVE_COLLABORATION,
    REMOVE_SKILL,
    EditSets,
    EditTable,
)
from exes_core.network import Network
from exes_core.probes import Probes
from exes_platform.cases import open_case
from tests.support.storing import current_model

FORMERS = ("bfs", "cover", "diameter", "authority")
SETS, TARGET = 500, 100


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--network", "name", default="acl", show_default=True)
@click.option("--cases", default=20, show_default=True)
@click.option("--seed", default=1, show_default=True)
def main(data: Path, name: str, cases: int, seed: int) -> None:
    os.environ["EXES_THREADS"] = "1"
    workspace = prepared(data, name)
    network, rng = workspace.tenant.network(name), np.random.default_rng(seed)
    model = current_model(workspace.tenant.store, name, "gcn")
    # On the probes' clock, so that a busy machine cannot flatter the ratio.
    passes = timeit.repeat(
        forward_pass(network, model), timer=time.process_time, repeat=21, number=1
    )
    unit, rows = float(np.median(passes)), []
    for source in ("uniform", "works"):
        queries = [_query(network, source, rng) for _ in range(cases)]
        for former in FORMERS:
            timed = [_time(_case(workspace, name, former, query, rng), rng) for query in queries]
            for edits, costs in zip(("skill", "collaboration"), np.transpose(timed), strict=True):
                mean, worst = costs.mean(), costs.max()
                ratios = (f"F/{unit / mean:.0f}", f"F/{unit / worst:.0f}")
                rows.append((former, source, edits, round(1e6 * mean), *ratios))
    say(f"F is {1e3 * unit:.1f} ms on {name}. The target for bfs is F/{TARGET}.")
    print_table(["Former", "Queries", "Edits", "Mean µs", "Mean", "Worst case"], rows)


def _query(network: Network, source: str, rng: np.random.Generator) -> list[str]:
    """Three to five skills: uniform as in the thesis, or a past work's, which are commoner."""
    assert network.works is not None
    size, works = rng.integers(3, 6), network.works.skills
    pool = np.arange(network.n_skills)
    if source == "works":
        pool = works[[rng.choice(np.flatnonzero(np.diff(works.indptr) >= size))]].indices
    return [network.skill_names[skill] for skill in rng.choice(pool, size, replace=False)]


def _case(
    workspace: Workspace, name: str, former: str, query: list[str], rng: np.random.Generator
) -> Case:
    """As in the thesis, the leader of `bfs` is a random one of the top 10."""
    request = {"query": query, "system": former}
    if former in ("bfs", "cover"):
        request["ranker"] = "gcn"
    if former == "bfs":
        top = workspace.search(name, query, system="gcn").results
        request["leader"] = top[rng.integers(len(top))].person
    return open_case(workspace.tenant, name, TeamRequest.model_validate(request))


def _time(case: Case, rng: np.random.Generator) -> list[float]:
    """CPU seconds a probe, for sets of 1 to 3 edits near the team's last member."""
    team = case.system.probe(case.inquiry, Probes.about([], EditSets.single())).listed_for(0)
    subject, costs = int(team[-1]), []
    for table in (_skill_edits(case, subject), _collaboration_edits(case, subject, rng)):
        sizes = np.minimum(rng.integers(1, 4, SETS), len(table))
        sets = [rng.choice(len(table), size, replace=False).tolist() for size in sizes]
        probes = Probes.about([subject], EditSets.from_lists(table, sets))
        case.system.probe(case.inquiry, probes.take(np.arange(20)))
        start = time.process_time()
        case.system.probe(case.inquiry, probes)
        costs.append((time.process_time() - start) / SETS)
    return costs


def _skill_edits(case: Case, subject: int) -> EditTable:
    """Removing any skill in the neighbourhood, and adding one of the query's there."""
    near = case.network.neighbourhood(subject, 1)
    held, asked = (
        case.network.skills[near],
        np.array([k.skill for k in case.inquiry.query.keywords]),
    )
    holder, skill = held.nonzero()
    lacking, keyword = np.nonzero(held[:, asked].toarray() == 0)
    removals = EditTable.of(REMOVE_SKILL, near[holder], skill, 0)
    additions = EditTable.of(ADD_SKILL, near[lacking], asked[keyword], case.network.usual_weight)
    return EditTable.join([removals, additions])


def _collaboration_edits(case: Case, subject: int, rng: np.random.Generator) -> EditTable:
    """Removing any in the neighbourhood, and as many additions between the subject and anyone."""
    network, near = case.network, case.network.neighbourhood(subject, 1)
    one, other = network.collaborations[near][:, near].nonzero()
    removals = EditTable.of(REMOVE_COLLABORATION, near[one], near[other], 0).take(one < other)
    strangers = rng.permutation(np.setdiff1d(np.arange(network.n_people), near))
    additions = EditTable.of(ADD_COLLABORATION, subject, strangers[: len(removals) + 3], 1)
    return EditTable.join([removals, additions])


if __name__ == "__main__":
    main()
