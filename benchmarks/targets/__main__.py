"""Print each speed target beside its measured figure: `python -m benchmarks.targets DATA`."""

import argparse
from pathlib import Path

from benchmarks.prepared import prepared
from benchmarks.targets import interfaces, latency, scale, soak, startup

PARTS = ("latency", "interfaces", "startup", "soak", "scale")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=11)
    parser.add_argument("--cases", type=int, default=40, help="for each kind")
    parser.add_argument("--thesis-cases", type=int, default=10, help="for the thesis's method")
    parser.add_argument("--jobs", type=int, default=5000, help="in the soak")
    parser.add_argument("--people", type=int, default=1_000_000)
    parser.add_argument("--network", default="acl", choices=["acl", "github"])
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    workspace = prepared(options.data, options.network)
    if "latency" in options.parts:
        latency.report(
            workspace, options.network, options.seed, options.cases, options.thesis_cases
        )
    if "interfaces" in options.parts:
        interfaces.report(workspace, options.network, options.seed, options.cases // 4)
    if "startup" in options.parts:
        startup.report(workspace, options.network, options.seed)
    if "soak" in options.parts:
        soak.report(workspace, options.network, options.seed, options.jobs)
    if "scale" in options.parts:
        scale.report(workspace, options.network, options.people, options.seed, options.cases // 4)


if __name__ == "__main__":
    main()
