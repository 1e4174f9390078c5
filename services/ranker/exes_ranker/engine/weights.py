"""The numbers that define a built-in ranker.

With x the skill levels, r = 1 / sqrt(collaborators + 1) and S = diag(r) A diag(r):

    hidden = relu((I + S) x first + bias)
    learnt = (I + S) hidden . (query keywords second)
    direct = x . (query * gains) / (1 + crowding * |x|^2)^(1/4)
    score  = learnt + (I + spread * S) direct

The engine counts in tiny steps and rounds each term to a whole step
before summing it. float64 adds whole numbers exactly, so a sum does not depend on the order of its
terms, and correcting a cached sum gives the very bits that recomputing it would.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from exes_core.arrays import Floats

LEVEL_GRID = 2.0**16


class Parameters(NamedTuple):
    """All float64. `first`, `bias` and `gains` count grid steps."""

    first: Floats
    """(skills, hidden)"""
    bias: Floats
    second: Floats
    """(embedding, hidden)"""
    keywords: Floats
    """(skills, embedding)"""
    gains: Floats
    spread: float
    crowding: float
    settling: float
    """Added to a score and taken off again, which rounds away its last bits."""


def damped_levels(weights: Floats, usual_weight: float) -> Floats:
    """The tenth work on a subject says less than the first."""
    damped = np.log1p(weights.astype(np.float64) / usual_weight)
    return np.asarray(np.rint(damped * LEVEL_GRID) / LEVEL_GRID, np.float32)


@dataclass(frozen=True, eq=False)
class Weights:
    parameters: Parameters
    step: float
    """The score that one grid step stands for."""
    usual_weight: float | None = None
    """What levels are measured against; None to take them as they are."""

    def levels(self, weights: Floats) -> Floats:
        return weights if self.usual_weight is None else damped_levels(weights, self.usual_weight)
