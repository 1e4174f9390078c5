"""The default saliency estimator against KernelSHAP: `python -m benchmarks.saliency DATA`."""

import argparse
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.prepared import MIN_WORKS, prepared
from benchmarks.thesis.bench import DEFAULT_CACHE, Bench, Run
from benchmarks.thesis.permutations import Reference, permutation_reference
from benchmarks.thesis.tables import Row, mean, print_table
from benchmarks.thesis.trials import Trial, trials
from exes_client.schemas.explanations import MAX_BUDGET
from exes_core.arrays import Floats
from exes_core.edits import SKILLS
from exes_core.edits.focus import Focus
from exes_core.progress import SILENT
from exes_explainer.criteria import selection_of
from exes_explainer.prober import Prober
from exes_explainer.shapley.exact import exact
from exes_explainer.shapley.games import Game
from exes_explainer.shapley.guided import guided

ASKED = {"kind": "saliency", "over": "skills"}
SKILL_COUNTS = range(100, 151)
REFERENCE_ERROR = 0.049
MOST_ORDERS = 40_000
SMALL_GAME, SMALL_BUDGETS = 14, (500, 2048)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cases", type=int, default=10)
    parser.add_argument("--networks", nargs="+", choices=MIN_WORKS, default=list(MIN_WORKS))
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE)
    options = parser.parse_args()
    for name in options.networks:
        bench = Bench(prepared(options.data, name), options.cache, np.inf)
        cases = list(islice(large_cases(bench, name, options.seed), options.cases))
        rows = [error_row(bench, trial) for trial in cases]
        means = {
            column: mean(float(str(row[column])) for row in rows) for column in list(rows[0])[1:]
        }
        print_table(
            f"Relative L2 error at 2,048 probes on {name}", [*rows, {"Case": "mean"} | means]
        )
        print_table(f"95% intervals on games of {SMALL_GAME} skills", coverage_rows(bench, cases))


def game_of(bench: Bench, trial: Trial) -> Game:
    case, pruner, _ = bench.open(trial, ASKED)
    focus = Focus(case.network, case.inquiry.query, pruner, case.network.person(trial.person))
    prober = Prober(case, selection_of(case, focus.person), MAX_BUDGET, SILENT)
    return Game(SKILLS.features(focus, 1, 10**9).players, prober)


def large_cases(bench: Bench, name: str, seed: int) -> Iterator[Trial]:
    """Experts with enough skills near them, whose place depends on those skills and not on one
    alone. With no dependence a relative error means little, and with one skill any method is exact.
    """
    rng = np.random.default_rng(seed)
    for trial in trials(bench.workspace, name, seed, teams=False, selected=True):
        game = game_of(bench, trial)
        if (
            len(game) in SKILL_COUNTS
            and not game.play(np.zeros((1, len(game)), bool))["selected"][0]
        ):
            present = rng.random((100, len(game))) < rng.random((100, 1))
            agreement = (present == game.play(present)["selected"][:, None]).mean(axis=0)
            if agreement.max() < 0.95:
                yield trial


def reference_for(bench: Bench, trial: Trial) -> Reference:
    key = f"permutations {REFERENCE_ERROR} {bench.open(trial, ASKED)[2].model_dump_json()}"
    return bench.kept(
        Reference,
        key,
        lambda: permutation_reference(game_of(bench, trial), REFERENCE_ERROR, MOST_ORDERS, seed=0),
    )


def error_row(bench: Bench, trial: Trial) -> Row:
    reference, game = reference_for(bench, trial), game_of(bench, trial)
    truth = np.array(reference.values)
    row: Row = {"Case": trial.person, "Skills": len(truth), "Orders": reference.orders}
    row["Reference's own"] = reference.error
    for method in ("auto", "kernel"):
        values = _values(bench.run(trial, ASKED | {"method": method}), game)
        row[method] = float(np.linalg.norm(values - truth) / np.linalg.norm(truth))
    return row


def coverage_rows(bench: Bench, cases: list[Trial]) -> list[Row]:
    """Each case's most promising skills make a game small enough to solve."""
    games = []
    for trial in cases:
        whole = game_of(bench, trial)
        game = Game(whole.players.take(np.arange(len(whole)) < SMALL_GAME), whole.prober)
        games.append((game, exact(game, "status")))
    rows: list[Row] = []
    for budget in SMALL_BUDGETS:
        covered, widths, sizes = [], [], []
        for seed, (game, truth) in enumerate(games * 5):
            estimate = guided(game, truth.measure, budget, np.random.default_rng(seed))
            real = np.abs(truth.values) > 1e-12
            covered += list(
                (np.abs(estimate.values - truth.values) <= 1.96 * estimate.stderr + 1e-12)[real]
            )
            if truth.measure == "status":
                widths += list(2 * 1.96 * estimate.stderr[real])
                sizes += list(np.abs(truth.values[real]))
        rows.append(
            {"Probes": budget, "Non-zero values": len(covered), "Covered": mean(covered)}
            | {"Mean width": mean(widths), "Mean value": mean(sizes)}
        )
    return rows


def _values(run: Run, game: Game) -> Floats:
    by_name = {each.label: each.value for each in run.result.attributions or []}
    names = game.prober.case.network.skill_names
    return np.array([by_name[names[skill]] for skill in game.players.names.target])


if __name__ == "__main__":
    main()
