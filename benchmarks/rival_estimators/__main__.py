"""python -m benchmarks.rival_estimators DATA --python PYTHON_WITH_SHAPIQ [--cases 20] [--seed 0]"""

import json
import subprocess
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

import click
import numpy as np
from pydantic import RootModel

from benchmarks.prepared import MIN_WORKS, prepared
from benchmarks.saliency import ASKED, MOST_ORDERS, game_of
from benchmarks.thesis.bench import DEFAULT_CACHE, Bench, BlackBox
from benchmarks.thesis.permutations import Reference, permutation_reference
from benchmarks.thesis.tables import Row, mean, print_table
from benchmarks.thesis.trials import Trial, trials
from exes_client.schemas.explanations import MAX_BUDGET
from exes_core.progress import SILENT
from exes_explainer.prober import Prober
from exes_explainer.shapley.estimators import Estimator
from exes_explainer.shapley.games import Game, measured
from exes_explainer.shapley.guided import PROBES_PER_PLAYER

BUDGETS, RIVALS = (500, 2048), ("RegressionMSR", "OddSHAP")
_PLAYERS = min(BUDGETS) // PROBES_PER_PLAYER - 1
_REFERENCE_ERROR, _RANK_ORDERS = 0.05, 600


def rival_values(process: subprocess.Popen, game: Game, measure: str, task: list) -> RootModel:
    reply = task
    while True:
        print(json.dumps(reply), file=process.stdin, flush=True)
        if "values" in (message := json.loads(process.stdout.readline())):
            return RootModel[list[float]](message["values"])
        reply = measured(game.play(np.array(message["play"], bool)), measure).tolist()


def reference(game: Game, measure: str) -> Reference:
    if measure == "status":
        return permutation_reference(game, _REFERENCE_ERROR, MOST_ORDERS // 4, seed=0)
    n, rng = len(game), np.random.default_rng(0)
    places = rng.permuted(np.tile(np.arange(n), (_RANK_ORDERS // 2, 1)), axis=1)
    halves = []
    for each in (places, n - 1 - places):
        present = (each[:, None, :] < np.arange(n + 1)[:, None]).reshape(-1, n)
        worth = measured(game.play(present), measure).reshape(-1, n + 1)
        halves.append(np.take_along_axis(np.diff(worth), each, axis=1))
    steps = np.mean(halves, axis=0)
    error = np.sqrt(steps.var(axis=0).sum() / len(steps)) / np.linalg.norm(steps.mean(axis=0))
    values = steps.mean(axis=0).tolist()
    return Reference(
        values=values, error=np.nan_to_num(error), orders=_RANK_ORDERS, probes=game.prober.used
    )


def errors(bench: Bench, process: subprocess.Popen, trial: Trial) -> dict[tuple[int, str], float]:
    """Relative L2, less the reference's own, which is independent of each estimator's. Empty
    if there is nothing to estimate."""
    whole, key = game_of(bench, trial), bench.open(trial, ASKED)[2].model_dump_json()
    game = replace(whole, players=whole.players.take(np.arange(len(whole)) < _PLAYERS))
    if len(game) < 2:
        return {}
    case = replace(game.prober.case, system=BlackBox(game.prober.case.system, scores=False))
    blind = replace(game, prober=Prober(case, game.prober.criterion, MAX_BUDGET, SILENT))
    measure = Estimator("auto", 0)(game, "status", max(BUDGETS)).measure
    truth = bench.kept(Reference, f"rivals {measure} {key}", partial(reference, game, measure))
    if not any(truth.values):
        return {}
    found = {}
    for budget in BUDGETS:
        for name, own in (("auto", game), ("auto, ranks only", blind)):
            estimate = Estimator("auto", 0)(own, measure, budget)
            # With the other measure it has answered another question, and gets no credit.
            found[budget, name] = estimate.values * (estimate.measure == measure)
        for name in RIVALS:
            run = partial(rival_values, process, game, measure, [name, len(game), budget, 0])
            kept = bench.kept(
                RootModel[list[float]], f"shapiq {name} {budget} {measure} {key}", run
            )
            found[budget, name] = np.array(kept.root)
    size = np.linalg.norm(truth.values)
    squares = {at: (np.linalg.norm(v - truth.values) / size) ** 2 for at, v in found.items()}
    return {at: float(np.sqrt(max(square - truth.error**2, 0))) for at, square in squares.items()}


@click.command()
@click.argument("data", type=Path)
@click.option("--python", required=True, help="A Python that has shapiq, xgboost and lightgbm.")
@click.option("--cases", default=20, show_default=True, help="For each network.")
@click.option("--seed", default=0, show_default=True)
def main(data: Path, python: str, cases: int, seed: int) -> None:
    command = [python, str(Path(__file__).with_name("shapiq_process.py"))]
    rows: list[Row] = []
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        for name in MIN_WORKS:
            bench = Bench(prepared(data, name), DEFAULT_CACHE, np.inf)
            draw = partial(trials, bench.workspace, name, seed, teams=False)
            drawn = chain.from_iterable(zip(draw(selected=True), draw(selected=False), strict=True))
            every = list(
                islice(filter(None, (errors(bench, process, each) for each in drawn)), cases)
            )
            for budget in BUDGETS:
                row = {at[1]: mean(e[at] for e in every) for at in every[0] if at[0] == budget}
                best = min(row[each] for each in RIVALS)
                ratios = {"Ratio": row["auto"] / best, "ranks only": row["auto, ranks only"] / best}
                rows.append({"Network": name, "Probes": budget} | row | ratios)
    print_table(f"Mean relative L2 error, {cases} cases on each network", rows)


if __name__ == "__main__":
    main()
