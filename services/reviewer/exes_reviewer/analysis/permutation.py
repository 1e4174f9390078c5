"""Test whether groups differ, by shuffling who is in which.

The same people recur across searches, so searches are no independent sample, but people's labels
can be shuffled. Each shuffle gives its largest difference, so many can be tested at once.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from exes_core.arrays import Floats
from exes_core.interrupts import checkpoint
from exes_reviewer.analysis.groupings import Grouping

LEVEL = 0.01
"""For each kind of finding, the share of reviews that may report one by chance."""
_FIRST_SHUFFLES, _HOPELESS = 199, 0.1
_SHUFFLES_A_FALSE_ALARM = 15
_TAIL = 0.95


class Differences(NamedTuple):
    """(groups, measures), of each group against all the others."""

    sizes: Floats
    """Signed, and scaled by what chance gives."""
    chances: Floats
    """The share of shuffles in which any is as large."""


def differences(
    grouping: Grouping, totals: Floats, counts: Floats, level: float, seed: int
) -> Differences:
    """A group's mean is the sum of its people's `totals`, (people, measures), over their `counts`.
    `level` is the least chance that must be told apart."""
    counted = (grouping.codes >= 0) & (counts > 0)
    codes, values = grouping.codes[counted], np.column_stack([totals, counts])[counted]
    whole, rng = values.sum(axis=0), np.random.default_rng(seed)
    ones, starts = np.ones(len(codes)), np.arange(len(codes) + 1)

    def contrasts() -> Floats:
        checkpoint()
        inside = csc_array((ones, codes, starts), (len(grouping.groups), len(codes))) @ values
        means = [each[:, :-1] / np.maximum(each[:, -1:], 1e-9) for each in (inside, whole - inside)]
        rng.shuffle(codes)
        return np.asarray((means[0] - means[1]) * (inside[:, -1:] > 0), np.float32)

    draws = [contrasts()]
    for wanted in (_FIRST_SHUFFLES, round(_SHUFFLES_A_FALSE_ALARM / level)):
        draws += [contrasts() for _ in range(wanted + 1 - len(draws))]
        sizes = np.array(draws) / np.maximum(np.quantile(np.abs(draws), _TAIL, axis=0), 1e-12)
        largest = np.sort(np.abs(sizes).max(axis=(1, 2)))
        chances = 1 - np.searchsorted(largest, np.abs(sizes[0]) * (1 - 1e-6)) / len(largest)
        if chances.min() > _HOPELESS:
            break
    return Differences(sizes[0], chances)
