"""Contrastive training: a work's skills should rank its members above everyone else."""

from collections.abc import Sequence

import numpy as np
import torch

from exes_core.progress import Progress
from exes_ranker.rankers.gcn.training.folds import Fold
from exes_ranker.rankers.gcn.training.model import Gcn

_WARM_UP_STEPS = 10
_GAIN_PRIOR = 2.0
# How fast the few weights that all skills share learn, against those of single skills.
_LAYER_PACE = 0.3
_SCALAR_PACE = 2.5


def fit(
    model: Gcn,
    folds: Sequence[Fold],
    steps: int,
    learning_rate: float,
    prior: float,
    rng: np.random.Generator,
    progress: Progress,
) -> None:
    """Take the folds in turn. `prior` weighs the squared weights against the works' total loss."""
    works = sum(len(fold) for fold in {id(fold): fold for fold in folds}.values())
    folds = [fold for fold in folds if len(fold)]
    if not folds:
        return
    first, second, keywords = model.matrices()
    groups = [
        ([first, keywords], 1.0, prior),
        ([model.own_gains], 1.0, _GAIN_PRIOR),
        ([second], _LAYER_PACE, prior),
        ([model.first.bias], _LAYER_PACE, 0.0),
        ([model.gain, model.power, model.spread], _SCALAR_PACE, 0.0),
    ]
    optimiser = torch.optim.Adam(
        [
            {"params": tensors, "lr": learning_rate * pace, "weight_decay": 2 * strength / works}
            for tensors, pace, strength in groups
        ],
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / _WARM_UP_STEPS, 1) * (1 - step / steps)
    )
    for step in range(steps):
        progress.report("Training gcn", step / steps)
        batch, shares, log_counts = folds[step % len(folds)].draw(rng)
        loss = torch.nn.functional.cross_entropy(model(batch) + log_counts, shares)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
