"""The hidden units that relu lets through, which are all that a new query has to read."""

from typing import NamedTuple

import numpy as np

from exes_core.arrays import Floats, Ints
from exes_core.kernels import kernel


class Active(NamedTuple):
    """Person i's positive hidden values are `offsets[i]:offsets[i + 1]`."""

    offsets: Ints
    units: Ints
    values: Floats


def active_of(hidden: Floats) -> Active:
    offsets = _count(hidden)
    units = np.empty(offsets[-1] + 1, np.min_scalar_type(max(hidden.shape[1] - 1, 0)))
    active = Active(offsets, units, np.empty(len(units)))
    _pack(hidden, active)
    return Active(offsets, units[:-1], active.values[:-1])


@kernel
def _count(hidden: Floats) -> Ints:
    offsets = np.zeros(len(hidden) + 1, np.int64)
    for person in range(len(hidden)):
        count = offsets[person]
        for unit in range(hidden.shape[1]):
            count += hidden[person, unit] > 0
        offsets[person + 1] = count
    return offsets


@kernel
def _pack(hidden: Floats, active: Active) -> None:
    """Needs one spare cell: always writing is faster than a branch that cannot be predicted."""
    cell = 0
    for person in range(len(hidden)):
        for unit in range(hidden.shape[1]):
            active.units[cell], active.values[cell] = unit, hidden[person, unit]
            cell += hidden[person, unit] > 0


@kernel
def read_out_active(active: Active, person: int, direction: Floats) -> float:
    total = 0.0
    for cell in range(np.uint64(active.offsets[person]), np.uint64(active.offsets[person + 1])):
        total += np.rint(active.values[cell] * direction[active.units[cell]])
    return total
