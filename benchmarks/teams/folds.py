"""Run systems over a network's ten folds, keeping each result so that a long run can resume."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import click
import numpy as np

from benchmarks.teams.contenders import DEFAULT, NEAREST, Run, runs_on
from exes.evaluation.folds import make_fold, random_folds
from exes_core.arrays import Ints
from exes_core.network import Network


def over_folds(
    network: Network, folds: int, scope: str, seed: int, keep: Path | None
) -> tuple[list[Run], Ints]:
    """Each system's runs pooled over the first `folds`, and the size of each query."""
    assert network.works is not None
    by_label: dict[str, list[Run]] = defaultdict(list)
    sizes = []
    for number, held in enumerate(random_folds(network.works, 10, seed)[:folds], 1):
        fold = make_fold(network, held, held, len(held), seed)
        sizes.append(np.diff(fold.skills.indptr))
        for label, make in runs_on(fold, seed, scope):
            run = _kept(keep / f"seed {seed} fold {number} {label}.npz", make) if keep else make()
            click.echo(f"fold {number}: {label}: {run.values[:, -1, 0].mean():.3f}", err=True)
            by_label[label].append(run)
    return list(map(_pooled, by_label.values())), np.concatenate(sizes)


def lead(runs: dict[str, Run]) -> str:
    """Of the default over nearest past works in recall@10, with its paired standard error."""
    ours, theirs = (runs[name].values[:, -1, 0] for name in (DEFAULT, NEAREST))
    leads = (ours - theirs) / theirs.mean()
    return f"{leads.mean():+.1%} ± {leads.std(ddof=1) / np.sqrt(len(leads)):.1%}"


def _kept(path: Path, make: Callable[[], Run]) -> Run:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_name("unfinished.npz")
        np.savez_compressed(unfinished, **asdict(make()))
        unfinished.replace(path)
    with np.load(path) as stored:
        return Run(**{name: each if each.ndim else each.item() for name, each in stored.items()})


def _pooled(runs: list[Run]) -> Run:
    return Run(
        runs[0].name,
        runs[0].share,
        float(np.mean([run.training_seconds for run in runs])),
        np.concatenate([run.values for run in runs]),
        np.concatenate([run.seconds for run in runs]),
    )
