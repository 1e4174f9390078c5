"""python -m benchmarks.hard_cases DATA [--cases 100] [--seed 0]"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import click
import numpy as np

from benchmarks.hard_cases.finding import NONE, SIZES, hard_cases
from benchmarks.prepared import MIN_WORKS, prepared
from benchmarks.thesis.bench import DEFAULT_CACHE, Bench, Run
from benchmarks.thesis.counterfactuals import KINDS
from benchmarks.thesis.tables import Row, mean, print_table

WAYS = {"Cheap": None, "Costly": "costly", "Ranks only": "ranks only"}


@dataclass
class Outcome:
    teams: bool
    reference: int
    runs: dict[str, Run]

    def smallest(self, way: str) -> int:
        return min(self.runs[way].sizes, default=NONE)

    @property
    def size(self) -> int:
        return min(self.reference, *map(self.smallest, self.runs))


def _row(cases: Sequence[Outcome]) -> Row:
    pairs = [case.runs["Cheap"].result for case in cases if case.smallest("Cheap") == 2]
    proven = sum(any(each.minimality == "proven" for each in r.counterfactuals) for r in pairs)
    return {
        "Cases": len(cases),
        **{way: mean(case.smallest(way) == case.size for case in cases) for way in WAYS},
        "Proven at size 2": f"{proven} of {len(pairs)}",
        "Cheap: median s": float(np.median([case.runs["Cheap"].seconds for case in cases])),
        "Costly: probes": mean(case.runs["Costly"].result.probes for case in cases),
    }


@click.command()
@click.argument("data", type=Path)
@click.option("--cases", default=100, show_default=True, help="For each kind.")
@click.option("--seed", default=0, show_default=True)
@click.option("--network", type=click.Choice(list(MIN_WORKS)), default="acl")
@click.option("--only", default="", help="Run the kinds whose name holds this.")
def main(data: Path, cases: int, seed: int, network: str, only: str) -> None:
    bench, by_kind, every = Bench(prepared(data, network), DEFAULT_CACHE, 0), [], []
    for teams, ((over, selected), label) in product((False, True), KINDS.items()):
        if only not in (label := f"{'team' if teams else 'search'}: {label}"):
            continue
        drawn = hard_cases(bench, network, seed, cases, (teams, over, selected))
        asked = {"kind": "counterfactual", "over": over}
        outcomes = [
            Outcome(teams, size, {way: bench.run(trial, asked, WAYS[way]) for way in WAYS})
            for trial, size in drawn.hard
        ]
        sizes = drawn.sizes
        counts = {"Drawn": len(sizes), "1 edit": sizes.count(1), "None found": sizes.count(NONE)}
        by_kind += [{"Kind": label} | counts | _row(outcomes)] if outcomes else []
        every += outcomes
    print_table("Precision by kind", by_kind)
    by_size = [
        {"System": "team" if teams else "search", "Size": size} | _row(some)
        for teams, size in product((False, True), (1, *SIZES))
        if (some := [case for case in every if (case.teams, case.size) == (teams, size)])
    ]
    print_table("Precision by size", by_size)


if __name__ == "__main__":
    main()
