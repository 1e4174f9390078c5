"""How much faster one explanation gets with more probe workers.

python -m benchmarks.cluster.scaling
"""

import statistics
import time

import click

from benchmarks.cluster.setting import small_cluster
from tests.support.servers import Api
from tests.support.serving import question

# A ranker, what it does in each probe, the workers to compare with one, and the target ratio.
TRIALS = (("busy", "computes for 20 ms", 2, 1.7), ("slow", "waits 20 ms", 8, 6))


def _seconds(api: Api, system: str, repeats: int) -> float:
    asked = question(system=system, over="skills")
    api.explain(asked | {"budget": 64})
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        api.explain(asked)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


@click.command()
@click.option("--repeats", default=3, show_default=True)
def main(repeats: int) -> None:
    """Skill saliency with default settings, from submitting it to holding the result."""
    with small_cluster({"probe-worker": 1}) as cluster, Api(cluster.url, cluster.key) as api:
        alone = {system: _seconds(api, system, repeats) for system, *_ in TRIALS}
        for system, habit, workers, target in TRIALS:
            cluster.scale("probe-worker", workers)
            seconds = _seconds(api, system, repeats)
            click.echo(
                f"A ranker that {habit}: {alone[system]:.2f} s with 1 worker, {seconds:.2f} s with "
                f"{workers}: {alone[system] / seconds:.2f} times as fast (target {target})"
            )


if __name__ == "__main__":
    main()
