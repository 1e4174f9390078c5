"""A review of ACL: its time and memory, and single explanations beside it.

python -m benchmarks.reviews.timing DATA [--systems gcn,votes] [--sizes 5000,50000]
"""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

import exes
from benchmarks.prepared import prepared
from benchmarks.targets.processes import run_command, server
from exes_core.arrays import row_of
from exes_core.attributes import Attributes
from exes_core.network import Network
from exes_platform.publishing import publish

NAME = "acl-groups"


def scorer(profiles: list[exes.Profile], query: exes.Query) -> list[float]:
    return [sum(profile.skills.get(skill, 0) for skill in query) for profile in profiles]


def _with_groups(data: Path) -> exes.Workspace:
    """The attribute is generated. It goes with having many collaborators, so that it has proxies
    to probe."""
    workspace = exes.Workspace()
    if NAME not in [each.name for each in workspace.networks()]:
        workspace.import_network(NAME, data / "acl/works.jsonl.gz", min_works=4)
        network, rng = workspace.tenant.network(NAME), np.random.default_rng(0)
        degrees = np.diff(network.collaborations.indptr)
        first = rng.random(network.n_people) < np.where(degrees > np.median(degrees), 0.4, 0.5)
        cohorts = {"cohort": dict(enumerate(np.where(first, "a", "b").tolist()))}
        attributes = Attributes.of(network.n_people, cohorts, ["cohort"])
        publish(workspace.tenant.store, NAME, replace(network, attributes=attributes))
    prepared(data, NAME).connect(NAME, "scorer", scorer="benchmarks.reviews.timing:scorer")
    return workspace


def _log(network: Network, count: int) -> list[dict[str, list[str]]]:
    """Each search asks for two to five skills of one work."""
    rng, works = np.random.default_rng(count), network.past_works()
    usable = np.flatnonzero(np.diff(works.skills.indptr) >= 2)
    asked = (
        rng.permutation(row_of(works.skills, work))[: rng.integers(2, 6)]
        for work in rng.choice(usable, count)
    )
    return [{"query": [network.skill_names[each] for each in skills]} for skills in asked]


def _beside(workspace: exes.Workspace, log: Path, questions: list[dict[str, list[str]]]) -> None:
    with server(workspace) as (client, _), ThreadPoolExecutor(1) as pool:
        people = [client.search(NAME, **each, k=12).results[-1].person for each in questions]

        def seconds() -> list[float]:
            taken = []
            for question, person in zip(questions, people, strict=True):
                began = time.perf_counter()
                client.why(NAME, question["query"], person)
                taken.append(time.perf_counter() - began)
            return taken

        quiet = [seconds(), seconds()][1]
        review = pool.submit(client.review, NAME, log, by="cohort")
        time.sleep(8)
        busy = seconds()
        assert not review.done()
        review.result()
    for name, taken in (("quiet", quiet), ("beside a review", busy)):
        median, slow = np.quantile(taken, [0.5, 0.95]) * 1000
        click.echo(f"why, {name}: median {median:.0f} ms, p95 {slow:.0f} ms")


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--systems", default="gcn,votes,scorer,bfs")
@click.option("--sizes", default="5000,50000")
def main(data: Path, systems: str, sizes: str) -> None:
    workspace = _with_groups(data)
    network = workspace.tenant.network(NAME)
    with TemporaryDirectory() as folder:
        logs = {int(size): Path(folder, f"{size}.jsonl") for size in sizes.split(",")}
        for size, log in logs.items():
            log.write_text("".join(f"{json.dumps(each)}\n" for each in _log(network, size)))
        for system in filter(None, systems.split(",")):
            options = {"by": "cohort", "system": system}
            workspace.review(NAME, _log(network, 20), **options)  # Compiles the kernels.
            for size, log in logs.items():
                cost = workspace.review(NAME, log, dry_run=True, **options).estimate
                words = "review", NAME, str(log), "--by", "cohort", "--system", system, "--json"
                seconds, memory = run_command(*words)
                click.echo(
                    f"{system}, {size:,} searches: {seconds:.0f} s in {memory:.2f} GB "
                    f"(estimated: {cost and cost.seconds:.0f} s)"
                )
        _beside(workspace, logs[min(logs)], _log(network, 60))


if __name__ == "__main__":
    main()
