"""Reproduce tables 4.2 to 4.7 and figure 4.1 of the thesis: `python -m benchmarks.thesis DATA`."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from benchmarks.prepared import MIN_WORKS, prepared
from benchmarks.thesis import counterfactuals
from benchmarks.thesis.attributions import saliency_rows
from benchmarks.thesis.bench import DEFAULT_CACHE, Bench
from benchmarks.thesis.counterfactuals import KINDS, Study
from benchmarks.thesis.planted import planted_row
from benchmarks.thesis.sweeps import sweep_rows
from benchmarks.thesis.tables import print_table
from benchmarks.thesis.trials import is_needed, trials

PARTS = ("counterfactuals", "black-box", "baseline-n", "planted", "saliency", "sweeps")
Studies = dict[tuple[str, bool], Study]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cases", type=int, default=20, help="for each kind, in search")
    parser.add_argument("--team-cases", type=int, default=8, help="for each kind, in teams")
    parser.add_argument("--slow-cases", type=int, default=4, help="for N, saliency and sweeps")
    parser.add_argument("--limit", type=float, default=3, help="CPU seconds for `exhaustive`")
    parser.add_argument("--networks", nargs="+", choices=MIN_WORKS, default=list(MIN_WORKS))
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE)
    options = parser.parse_args()
    for name in options.networks:
        bench = Bench(prepared(options.data, name), options.cache, options.limit)
        for teams, count in ((False, options.cases), (True, options.team_cases)):
            if count:
                print(f"\n## {name}, {'teams' if teams else 'search'}, seed {options.seed}")
                studies = _studies(bench, name, options.seed, teams, count)
                _report(studies, options.parts, options.slow_cases, teams)
        if "planted" in options.parts:
            _report_planted(bench, name, options.seed, 2 * options.slow_cases)


def _studies(bench: Bench, name: str, seed: int, teams: bool, count: int) -> Studies:
    drawn = {
        selected: list(
            islice(trials(bench.workspace, name, seed, teams=teams, selected=selected), count)
        )
        for selected in (True, False)
    }
    bench.run(drawn[True][0], {"kind": "counterfactual", "over": "skills"})  # Loads the kernels.
    studies = {(over, is_in): Study(bench, drawn[is_in], over, is_in) for over, is_in in KINDS}
    if teams:
        draw = partial(trials, bench.workspace, name, seed, teams=True, selected=False)
        network = bench.workspace.tenant.network(name)
        some = sum(
            is_needed(network, t.query, t.person, t.leader or "") for t in islice(draw(), 200)
        )
        print(f"\nOf 200 people drawn who are not on the team, {some} could join by collaborating.")
        studies["collaborations", False].trials = list(islice(draw(needed=True), count))
    return studies


def _report(studies: Studies, parts: Sequence[str], slow_cases: int, teams: bool) -> None:
    few = {
        kind: replace(study, trials=study.trials[:slow_cases]) for kind, study in studies.items()
    }
    every, first = list(studies.values()), few["skills", True]
    if "counterfactuals" in parts:
        rows = [row for study in every for row in counterfactuals.method_rows(study)]
        print_table(f"Counterfactuals, {len(every[0].trials)} cases of each kind", rows)
        print_table("Precision by optimal size", counterfactuals.size_rows(every))
    if "black-box" in parts:
        rows = [counterfactuals.black_box_row(study) for study in every if study.over != "query"]
        print_table(f"As a costly black box, {len(every[0].trials)} cases of each kind", rows)
    if "baseline-n" in parts:
        rows = counterfactuals.baseline_n_rows(few["skills", False])
        print_table(f"Against baseline N, {len(first.trials)} cases", rows)
    if "saliency" in parts:
        mixed = [*first.trials[::2], *few["skills", False].trials[1::2]]
        overs = dict.fromkeys(over for over, _ in KINDS)
        rows = [row for over in overs for row in saliency_rows(first.bench, mixed, over)]
        print_table(f"Saliency, {len(mixed)} cases", rows)
    if "sweeps" in parts and not teams:
        print_table(f"Sweeps, {len(first.trials)} cases", sweep_rows(few))


def _report_planted(bench: Bench, name: str, seed: int, count: int) -> None:
    rows = [
        planted_row(
            bench,
            trials(bench.workspace, name, seed, teams=False, selected=True),
            over,
            size,
            count,
        )
        for over in ("skills", "collaborations")
        for size in (2, 3)
    ]
    print_table(f"Planted cases on {name}", rows)


if __name__ == "__main__":
    main()
