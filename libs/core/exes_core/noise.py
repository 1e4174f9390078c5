"""How much a system's answers to one question differ from run to run."""

from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np

from exes_core.arrays import Bools
from exes_core.probes import Outcomes
from exes_core.wording.phrases import number, percent

_SAME = 1e-5
"""Scores that differ by a smaller share than this differ only by rounding."""
_LEAST_AGREEMENT = 0.2


def differing(one: Outcomes, other: Outcomes) -> Bools:
    """For each row."""
    both = Outcomes.join([one, other])
    differs = np.zeros(len(one), bool)
    for name, values in vars(both).items():
        if values is not None:
            left, right = values.reshape(2, len(one), -1)
            same = np.isclose(left, right, _SAME, 0, True) if "scores" in name else left == right
            differs |= ~same.all(axis=1)
    return differs


@dataclass(frozen=True)
class Spread:
    """Of several runs of the unedited question."""

    varies: bool
    shared: float
    """The share of one run's picks that another has too."""
    chance: float
    """The same, were they picked at random."""
    deviation: float | None
    """The standard deviation of one person's score."""
    drifts: bool

    @classmethod
    def of(cls, runs: Outcomes, places: int | None, eligible: int) -> Self:
        picks = [set(runs.listed_for(row, places).tolist()) for row in range(len(runs))]
        pairs = list(combinations(picks, 2))
        shared = [len(a & b) / max(len(a), len(b)) if a or b else 1.0 for a, b in pairs]
        rows = np.arange(len(runs))
        varies = bool(differing(runs.take(rows[1:]), runs.take(rows[:-1])).any())
        chance = float(np.mean([len(each) for each in picks])) / eligible
        return cls(varies, float(np.mean(shared)), chance, _deviation(runs), _drifts(runs))

    @property
    def hopeless(self) -> bool:
        """Two runs agree little more than random picks would."""
        return self.shared < self.chance + _LEAST_AGREEMENT * (1 - self.chance) - 1e-9

    def __str__(self) -> str:
        picks = f"two runs share {percent(self.shared)} of their picks"
        if not self.deviation:
            return picks
        return f"a score moves by about {number(self.deviation)} between runs, and {picks}"


def _drifts(runs: Outcomes) -> bool:
    if runs.listed_scores is None:
        return False
    steps = np.sign(np.diff(runs.listed_scores, axis=0))
    return bool((np.abs(steps.sum(axis=0)) == len(steps)).any())


def _deviation(runs: Outcomes) -> float | None:
    if runs.listed_scores is None:
        return None
    scored = (runs.listed >= 0) & ~np.isnan(runs.listed_scores)
    _, people, counts = np.unique(runs.listed[scored], return_inverse=True, return_counts=True)
    if not (freedom := int((counts - 1).sum())):
        return None
    scores = runs.listed_scores[scored]
    errors = scores - (np.bincount(people, scores) / counts)[people]
    return float(np.sqrt(errors @ errors / freedom))
