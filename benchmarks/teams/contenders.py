"""Train each system of the paper's experiments on one fold, and time and score it."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import torch

from benchmarks.teams.rivals import RIVALS
from exes.evaluation.baselines import baselines_for
from exes.evaluation.entrants import Workshop, plan
from exes.evaluation.folds import Fold, rows_of
from exes.evaluation.metrics import per_query
from exes_client.schemas.evaluation import Entrant
from exes_core.arrays import Floats, Ints
from exes_core.inquiry import Inquiry
from exes_core.progress import SILENT
from exes_core.ranking.scores import first_ranked
from exes_core.torch_runtime import steady_torch
from exes_platform.systems import SYSTEMS

CUTOFFS = range(1, 11)
DEFAULT, NEAREST = "vbnn So→Eo", "nearest past works"
GRAPH_FORMERS = ("diameter", "authority", "bfs", "cover")
VARIANTS = {
    f"{label} S{s}→E{e}": {"recipe": recipe, "skills_in": skills, "experts_out": experts}
    for label, recipe in (("vbnn", "softmax"), ("paper", "paper"))
    for (s, skills), (e, experts) in product([("o", "occurrence"), ("p", "doc2vec")], repeat=2)
}
SHARES = (1 / 16, 1 / 4)
"""Of the training steps, for the curves of quality against training time."""
_DEFAULT_STEPS = 500
"""What the default recipe takes on the paper's data set."""
SCOPES = ("headline", "paper", "variants", "all")

Lister = Callable[[Inquiry], Ints]


@dataclass(frozen=True)
class Run:
    name: str
    share: float
    training_seconds: float
    values: Floats
    """(queries, cutoffs, measures)"""
    seconds: Floats
    """To answer each query; NaN for the baselines, which answer all at once."""


def runs_on(fold: Fold, seed: int, scope: str) -> Iterator[tuple[str, Callable[[], Run]]]:
    """Each with a label that is unique in the fold."""
    for name in baselines_for("folds"):
        yield name, partial(_baseline, name, fold)
    for name, share, build in _contenders(fold, seed):
        if scope in _scopes_of(name, share):
            yield f"{name} x{share:g}", partial(_run, name, share, build, fold)


def _baseline(name: str, fold: Fold) -> Run:
    listed = baselines_for("folds")[name](fold, CUTOFFS[-1])
    values = per_query(listed, rows_of(fold.members), CUTOFFS)
    return Run(name, 1, 0, values, np.full(len(values), np.nan))


def _scopes_of(name: str, share: float) -> tuple[str, ...]:
    if (name, share) == (DEFAULT, 1):
        return SCOPES
    return ("variants", "all") if name != DEFAULT and name.startswith("vbnn") else ("paper", "all")


def _contenders(fold: Fold, seed: int) -> Iterator[tuple[str, float, Callable[[], Lister]]]:
    for name, options in VARIANTS.items():
        for share in (1, *SHARES) if name == DEFAULT else (1,):
            steps = None if share == 1 else round(share * _DEFAULT_STEPS)
            yield name, share, partial(_built_in, fold, seed, "vbnn", options | {"steps": steps})
    for name in GRAPH_FORMERS:
        yield name, 1, partial(_built_in, fold, seed, name, {})
    for name, share in product(RIVALS, (1, *SHARES)):
        yield name, share, partial(_rival, fold, seed, name, share)


def _built_in(fold: Fold, seed: int, system: str, options: dict[str, Any]) -> Lister:
    checked = plan(Entrant(system=system, options=options), SYSTEMS.__getitem__, "match")
    return Workshop(fold, seed).lister(checked, CUTOFFS[-1], SILENT)


def _rival(fold: Fold, seed: int, name: str, share: float) -> Lister:
    assert fold.train.works is not None
    (train, steps), everyone = RIVALS[name], np.ones(fold.train.n_people, bool)
    torch.manual_seed(seed)
    score = train(fold.train.works, round(share * steps))

    def listed(inquiry: Inquiry) -> Ints:
        skills = np.array([keyword.skill for keyword in inquiry.query.keywords])
        return first_ranked(score(skills), everyone, CUTOFFS[-1])

    return listed


def _run(name: str, share: float, build: Callable[[], Lister], fold: Fold) -> Run:
    """Times are CPU seconds on one thread."""
    with steady_torch():
        start = time.process_time()
        lister = build()
        training, listed, seconds = time.process_time() - start, [], []
        for query in fold.queries("skills", reads_text=False):
            start = time.process_time()
            listed.append(lister(Inquiry(query)))
            seconds.append(time.process_time() - start)
    values = per_query(listed, rows_of(fold.members), CUTOFFS)
    return Run(name, share, training, values, np.array(seconds))
