"""Pick items and subsets out of arrays, the same way every time."""

import numpy as np

from exes_core.arrays import Floats, Ints


def best_first(values: Floats, count: int) -> Ints:
    """The places of the `count` largest values; of equal ones, the earlier."""
    places = np.arange(len(values))
    if 0 < count < len(values):
        # Partitioning is many times slower when most values equal the least.
        if np.count_nonzero(above := values > values.min()) >= count:
            places = places[above]
        places = np.flatnonzero(values >= np.partition(values[places], -count)[-count])
    return places[np.argsort(-values[places], kind="stable")[: max(count, 0)]]


def nth_combinations(numbers: Ints, size: int, count: int) -> Ints:
    """(numbers, size) subsets of `range(count)`, in the order that uses up small items first."""
    # Floats are exact up to 2**53, far past any budget, and cannot wrap round beyond it.
    binomials = [np.arange(count, dtype=np.float64)]
    for _ in range(size - 1):
        binomials.append(np.cumsum(binomials[-1]) - binomials[-1])
    rest = numbers.astype(np.float64)
    columns = []
    for below in reversed(binomials):
        columns.append(np.searchsorted(below, rest, side="right") - 1)
        rest = rest - below[columns[-1]]
    return np.stack(columns[::-1], axis=1)
