"""Which of some Shapley values stand out from the rest, and so are worth naming."""

from itertools import takewhile
from statistics import NormalDist

import numpy as np

from exes_core.arrays import Floats

_USUAL, _MOST = 3, 5
_FALSE_ALARMS = 0.01
_LEAST_SHARE = 0.05
_GAP_SHARE, _GAP_ERRORS = 0.1, 2.0


def clear_of_zero(values: Floats, errors: Floats) -> list[int]:
    """The largest few, largest first. One of many noisy values passes a single test by chance,
    so the test is for all at once."""
    sizes = np.abs(values)
    z = NormalDist().inv_cdf(1 - _FALSE_ALARMS / 2 / max(len(values), 1))
    order = np.argsort(-sizes, kind="stable")[:_MOST].tolist()
    return list(
        takewhile(lambda at: sizes[at] > max(z * errors[at], _LEAST_SHARE * sizes.max()), order)
    )


def leaders(values: Floats, errors: Floats) -> list[int]:
    """They end at a clear gap, since naming three of twenty equals would single them out."""
    clear, order = clear_of_zero(values, errors), np.argsort(-np.abs(values), kind="stable")
    sizes, errors = np.append(np.abs(values[order]), 0), np.append(errors[order], 0)
    least = np.maximum(_GAP_SHARE * sizes[:-1], _GAP_ERRORS * np.hypot(errors[:-1], errors[1:]))
    cuts = (np.flatnonzero((-np.diff(sizes) >= least)[: len(clear)]) + 1).tolist()
    return clear[: max((cut for cut in cuts if cut <= _USUAL), default=min(cuts, default=0))]
