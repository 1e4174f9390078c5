"""How much faster one explanation gets with more probe workers.

python -m benchmarks.cluster.scaling
"""

import time

import click

from benchmarks.cluster.setting import small_cluster
from tests.support.servers import Api
from tests.support.serving import question

# A ranker, what it does in each probe, the workers to compare with one, and the target ratio.
TRIALS = (("busy", "computes for 20 ms", 2, 1.7), ("slow", "waits 20 ms", 8, 6))
EXPLANATIONS = {
    "saliency": {"kind": "saliency"},
    "saliency of a hub": {"kind": "saliency", "person": "p000"},
    "beam counterfactual": {"kind": "counterfactual", "method": "beam", "budget": 500},
    "auto counterfactual": {"kind": "counterfactual"},
}


def _timings(api: Api, system: str) -> dict[str, tuple[int, float]]:
    """The probes and seconds of each explanation, from submitting it to holding the result."""
    asked = question(network="wide", system=system, over="skills")
    api.explain(asked | {"budget": 64})
    timings = {}
    for name, settings in EXPLANATIONS.items():
        started = time.perf_counter()
        probes = api.explain(asked | settings)["probes"]
        timings[name] = probes, time.perf_counter() - started
    return timings


def main() -> None:
    with small_cluster({"probe-worker": 1}) as cluster, Api(cluster.url, cluster.key) as api:
        alone = {system: _timings(api, system) for system, *_ in TRIALS}
        for system, habit, workers, target in TRIALS:
            cluster.scale("probe-worker", workers)
            click.echo(f"A ranker that {habit}, with 1 and {workers} workers (target {target}):")
            for name, (probes, seconds) in _timings(api, system).items():
                before = alone[system][name][1]
                click.echo(
                    f"  {name}, {probes} probes: {before:.2f} s and {seconds:.2f} s, "
                    f"{before / seconds:.2f} times as fast"
                )


if __name__ == "__main__":
    main()
