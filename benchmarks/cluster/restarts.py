"""Stop and start every process in turn, as an upgrade does, while clients wait for their jobs.

python -m benchmarks.cluster.restarts [--jobs 500]
"""

import time
from concurrent.futures import ThreadPoolExecutor

import click

import exes
from benchmarks.cluster.faults import VICTIMS
from benchmarks.cluster.setting import small_cluster
from deploy.local.cluster import LocalCluster
from tests.support.serving import QUERY, question

_CLIENTS = 50
_QUESTIONS = [
    question(system=system, kind=kind, over="skills", budget=12)
    for system in ("slow", "match", "cover")
    for kind in ("saliency", "counterfactual")
]


def restart_run(cluster: LocalCluster, jobs: int, parts: tuple[str, ...] = VICTIMS) -> list[str]:
    """What went wrong, as a client with its default settings sees it."""
    with exes.Client(cluster.url, cluster.key) as client, ThreadPoolExecutor(_CLIENTS) as pool:
        expected = [client.explain(**asked) for asked in _QUESTIONS]

        def work(number: int) -> None:
            turn = number % len(_QUESTIONS)
            client.search("acme", QUERY)
            assert client.explain(**_QUESTIONS[turn]) == expected[turn], "The answer differs."
            client.team("acme", QUERY)

        calls = []
        for turn, part in enumerate(parts):
            share = range(jobs * turn // len(parts), jobs * (turn + 1) // len(parts))
            calls += [pool.submit(work, number) for number in share]
            time.sleep(0.2)
            assert not all(call.done() for call in calls), "No job is under way."
            cluster.restart(part)
        return [repr(error) for call in calls if (error := call.exception())]


@click.command()
@click.option("--jobs", default=500, show_default=True)
def main(jobs: int) -> None:
    with small_cluster({}) as cluster:
        began, errors = time.monotonic(), restart_run(cluster, jobs)
        click.echo(f"{jobs} jobs in {time.monotonic() - began:.0f} s, {len(errors)} errors")
    click.echo("\n".join(set(errors)))
    raise SystemExit(bool(errors))


if __name__ == "__main__":
    main()
