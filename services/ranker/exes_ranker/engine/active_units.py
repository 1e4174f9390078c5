"""The hidden units that relu lets through, which are all that a new query has to read.

An edit far from someone, or to a hub, changes their hidden row too little to wake any other unit.
Then a probe too reads only these.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from exes_core.arrays import Floats, Ints, offsets_of
from exes_core.kernels import compiled, kernel
from exes_core.threads import for_spans
from exes_ranker.engine.formulas import inlined

_MOST_ON = 1 / 4
PEOPLE_A_THREAD = 8192


class Active(NamedTuple):
    """Person i's positive hidden values are `offsets[i]:offsets[i + 1]`."""

    offsets: Ints
    units: Ints
    values: Floats
    headroom: Floats
    """How far all of a person's other units can rise and stay off. It is -inf where so many are
    on that their whole row is quicker to read."""


def active_of(hidden: Floats) -> Active:
    people, width = hidden.shape
    counts, headroom = np.empty(people, np.int64), np.empty(people)
    for_spans(partial(_survey, hidden, counts, headroom), people, PEOPLE_A_THREAD)
    headroom[counts >= _MOST_ON * width] = -np.inf
    units = np.empty(counts.sum(), np.min_scalar_type(max(width - 1, 0)))
    active = Active(offsets_of(counts), units, np.empty(len(units)), headroom)
    for_spans(partial(_pack, hidden, active), people, PEOPLE_A_THREAD)
    return active


@compiled(fastmath={"reassoc", "nsz", "nnan"})
def _survey(hidden: Floats, counts: Ints, headroom: Floats, start: int, stop: int) -> None:
    for person in range(start, stop):
        count, nearest = 0, np.inf
        for unit in range(hidden.shape[1]):
            value = hidden[person, unit]
            count += value > 0
            gap = np.inf if value > 0 else -value
            nearest = gap if gap < nearest else nearest
        counts[person], headroom[person] = count, nearest


@kernel
def _pack(hidden: Floats, active: Active, start: int, stop: int) -> None:
    """Always writing is faster than a branch that cannot be predicted."""
    offsets, units, values, _ = active
    for person in range(start, stop):
        cell, end, unit = offsets[person], offsets[person + 1], 0
        while cell < end:
            units[cell], values[cell] = unit, hidden[person, unit]
            cell += hidden[person, unit] > 0
            unit += 1


@inlined
def read_out_active(active: Active, person: int, direction: Floats) -> float:
    total = 0.0
    for cell in range(np.uint64(active.offsets[person]), np.uint64(active.offsets[person + 1])):
        total += np.rint(active.values[cell] * direction[active.units[cell]])
    return total


@inlined
def read_out_active_corrected(
    active: Active, person: int, corrections: Floats, correction: int, direction: Floats
) -> float:
    """For a correction that is within the person's headroom."""
    total = 0.0
    for cell in range(np.uint64(active.offsets[person]), np.uint64(active.offsets[person + 1])):
        unit = active.units[cell]
        value = active.values[cell] + corrections[correction, unit]
        total += np.rint(max(value, 0.0) * direction[unit])
    return total
