"""The numbers that define a built-in ranker.

With x the skill levels, r = 1 / sqrt(collaborators + 1) and S = diag(r) A diag(r):

    hidden = relu((I + S) x first + bias)
    learnt = (I + S) hidden . (query keywords second)
    direct = x . (query * gains) / (1 + crowding * |x|^2)^(1/4)
    score  = learnt + (I + spread * S) direct

`match` is the case with no hidden units, equal gains and no crowding.

The engine counts in tiny steps (1 / GRID for `gcn`) and rounds each term to a whole step
before summing it. float64 adds whole numbers exactly, so a sum does not depend on the order of its
terms, and correcting a cached sum gives the very bits that recomputing it would.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from exes_core.arrays import Floats
from exes_core.bundle import Bundle
from exes_core.network import Network
from exes_ranker.engine.formulas import reach_of

GRID = 2.0**36
LEVEL_GRID = 2.0**16
FIRST_GRID = GRID / LEVEL_GRID
"""Levels and first-layer weights lie on grids whose product is GRID, so they multiply exactly."""

MATCH_SPREAD = 0.5
_MATCH_STEPS = 2.0**49  # For the largest possible sum. Edits may raise it 16-fold and stay exact.
_MATCH_SETTLING = 1.5 * 2.0**60
"""Rounds to 256 steps. With small whole levels, unlike people are often equal by arithmetic (one
collaborator at level 2, or two at level 1), and the rounding of terms must not part them."""

PER_SKILL = ("first", "keywords", "gains")
LEARNT = (*PER_SKILL, "bias", "second", "spread")
"""The float32 arrays that a `gcn` bundle holds, whatever the network."""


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


def power_of_two_above(value: Floats) -> Floats:
    """A scale that brings a value into [0.5, 1) without rounding it."""
    return np.asarray(np.ldexp(1.0, np.frexp(value)[1]))


def damped_levels(weights: Floats, usual_weight: float) -> Floats:
    """The `gcn`'s input: the tenth work on a subject says less than the first."""
    damped = np.log1p(weights.astype(np.float64) / usual_weight)
    return np.asarray(np.rint(damped * LEVEL_GRID) / LEVEL_GRID, np.float32)


@dataclass(frozen=True, eq=False)
class Weights:
    parameters: Parameters
    step: float
    """The score that one grid step stands for."""
    usual_weight: float | None = None
    """What levels are measured against; None to take them as they are."""

    @classmethod
    def of_match(cls, network: Network) -> Self:
        degrees = np.diff(network.collaborations.indptr)
        totals = network.skills.sum(axis=1, dtype=np.float64)
        largest = (totals + network.collaborations @ (totals * reach_of(degrees))).max(initial=1.0)
        step = float(power_of_two_above(largest)) / _MATCH_STEPS
        no_units = np.zeros((network.n_skills, 0))
        gains = np.full(network.n_skills, 1 / step)
        parameters = Parameters(
            no_units,
            np.zeros(0),
            np.zeros((0, 0)),
            no_units,
            gains,
            MATCH_SPREAD,
            0.0,
            _MATCH_SETTLING,
        )
        return cls(parameters, step)

    @classmethod
    def of_gcn(cls, model: Bundle) -> Self:
        named = {name: model.arrays[name].astype(np.float64) for name in LEARNT}
        parameters = Parameters(
            named["first"] * GRID,
            named["bias"] * GRID,
            named["second"],
            named["keywords"],
            named["gains"] * GRID,
            named["spread"].item(),
            crowding=1.0,
            settling=0.0,
        )
        return cls(parameters, 1 / GRID, model.meta["usual_weight"])

    def levels(self, weights: Floats) -> Floats:
        return weights if self.usual_weight is None else damped_levels(weights, self.usual_weight)
