"""Check cached scores against a few fresh ones."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from exes_core.arrays import Floats, Ints

_ROUNDING = 1e-4
"""Tolerance relative to the largest score. A neural model's last digits depend on batch padding."""
_LAST_DIGITS = 1e-7
_RUNS = 6
_NOISE_REACH = 12
"""Tolerance in standard deviations. It is wide, since they are estimated from only a few runs."""


class SpotCheck(NamedTuple):
    noise: float
    """The standard deviation of a score from one call to the next."""
    contradiction: str | None


def spot_check(kept: Floats, people: Ints, alone: Callable[[int], float]) -> SpotCheck:
    """Score the best, a middling and the worst of these people again, each alone."""
    distinct, firsts = np.unique(kept, return_index=True)
    spots = sorted({0, len(distinct) // 2, len(distinct) - 1})

    def run() -> Floats:
        return np.array([alone(int(people[firsts[at]])) for at in spots])

    old, new, noise = distinct[spots], run(), 0.0
    if (old != new).any() and not np.allclose(again := run(), new, _LAST_DIGITS, 0):
        runs = np.stack([new, again, *(run() for _ in range(_RUNS - 2))])
        noise = float(runs.std(axis=0, ddof=1).max())
    allowed = _ROUNDING * np.abs(distinct).max() + _NOISE_REACH * noise
    for at in np.flatnonzero(np.abs(new - old) > allowed):
        return SpotCheck(
            noise, f"gave a profile {old[at]:.6g} among others, and {new[at]:.6g} alone"
        )
    return SpotCheck(noise, None)
