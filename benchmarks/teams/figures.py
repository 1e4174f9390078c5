"""Draw the paper's figures 3 to 7."""

from collections.abc import Iterable
from itertools import cycle
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from benchmarks.teams.contenders import CUTOFFS, DEFAULT, GRAPH_FORMERS, NEAREST, VARIANTS, Run
from benchmarks.teams.rivals import RIVALS
from exes.evaluation.baselines import baselines_for
from exes_core.arrays import Ints

_LABELS = ("Recall", "MAP", "MRR", "NDCG")
_MARKERS = "os^vDP*Xp<"


def draw(runs: list[Run], query_sizes: Ints, folder: Path) -> None:
    full = {run.name: run for run in runs if run.share == 1}
    figures = {
        "variants": _effectiveness(
            full[name] for name in (*VARIANTS, "popularity") if name in full
        ),
        "baselines": _effectiveness(
            full[name] for name in (DEFAULT, *RIVALS, *GRAPH_FORMERS, *baselines_for("folds"))
        ),
        "help-hurt": _help_and_hurt(full),
        "timing": _timing(runs, full, query_sizes),
    }
    folder.mkdir(parents=True, exist_ok=True)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "exes"}):
        for name, figure in figures.items():
            figure.savefig(folder / f"{name}.svg", metadata={"Date": None})


def _effectiveness(runs: Iterable[Run]) -> Figure:
    figure = Figure((12, 3.4), layout="constrained")
    panels = figure.subplots(1, len(_LABELS))
    for run, marker in zip(runs, cycle(_MARKERS)):
        for panel, label, means in zip(panels, _LABELS, run.values.mean(axis=0).T, strict=True):
            panel.plot(CUTOFFS, means, marker=marker, markersize=4, label=run.name)
            panel.set(xlabel="k", title=label)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    return figure


def _help_and_hurt(runs: dict[str, Run]) -> Figure:
    """For each test team, the change in NDCG, averaged over k from 1 to 10."""
    others = [*RIVALS, NEAREST]
    figure = Figure((12, 3.2), layout="constrained")
    panels = figure.subplots(1, len(others), sharey=True)
    for panel, name in zip(panels, others, strict=True):
        change = (runs[DEFAULT].values - runs[name].values)[:, :, -1].mean(axis=1)
        shares = np.linspace(0, 1, 400)
        panel.fill_between(100 * shares, np.quantile(change, 1 - shares))
        verdict = f"helps {(change > 0).mean():.0%}, hurts {(change < 0).mean():.0%}"
        panel.set(xlabel="% of test teams", title=f"vbnn against {name}\n{verdict}")
    panels[0].set(ylabel="Change in NDCG")
    return figure


def _timing(runs: list[Run], full: dict[str, Run], query_sizes: Ints) -> Figure:
    figure = Figure((12, 3.6), layout="constrained")
    answering, training = figure.subplots(1, 2)
    sizes = np.flatnonzero(np.bincount(query_sizes) >= 10)
    for name, marker in zip((DEFAULT, *RIVALS, *GRAPH_FORMERS), cycle(_MARKERS)):
        medians = [1e3 * np.median(full[name].seconds[query_sizes == size]) for size in sizes]
        answering.plot(sizes, medians, marker=marker, label=name)
        curve = sorted(
            (run.training_seconds, run.values[:, -1, 0].mean()) for run in runs if run.name == name
        )
        if len(curve) > 1:
            training.plot(*np.transpose(curve), marker=marker)
    answering.set(xlabel="Skills in the query", ylabel="CPU ms a query", yscale="log")
    training.set(xlabel="CPU seconds of training", ylabel="Recall@10", xscale="log")
    figure.legend(loc="outside right center")
    return figure
