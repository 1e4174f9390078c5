"""A permutation test of whether groups differ.

The same people recur across searches, so we shuffle people's group labels instead of treating
searches as independent. Using each shuffle's largest difference corrects for multiple tests.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from exes_core.arrays import Floats
from exes_core.interrupts import checkpoint
from exes_reviewer.analysis.groupings import Grouping

LEVEL = 0.01
"""The false positive rate per review, for each kind of finding."""
_FIRST_SHUFFLES, _HOPELESS = 199, 0.1
_SHUFFLES_A_FALSE_ALARM = 15
_TAIL = 0.95


class Differences(NamedTuple):
    """Arrays of shape (groups, measures) that compare each group with all the others."""

    sizes: Floats
    """Signed differences, scaled by their spread under shuffling."""
    chances: Floats
    """Adjusted p-values: the share of shuffles in which any difference is as large."""


def differences(
    grouping: Grouping, totals: Floats, counts: Floats, level: float, seed: int
) -> Differences:
    """Test each group's mean, sum(`totals`) / sum(`counts`), against the other groups'.

    `totals` is (people, measures). `level` is the smallest p-value that the test must resolve.
    """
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
