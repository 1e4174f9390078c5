"""The per-person arithmetic that every path shares, so that all of them agree to the bit."""

import math
from typing import Any

import numpy as np
from numba.extending import register_jitable

from exes_core.arrays import Floats, Ints
from exes_core.kernels import compiled, kernel

# For sums of whole numbers, which the compiler may reorder without changing them.
_exact_sum = compiled(fastmath={"reassoc", "nsz", "nnan"})
# For short loops that kernels run once a person, where a call would cost as much as the loop.
inlined = register_jitable(forceinline=True)


@register_jitable
def power_of_two_above(value: float) -> float:
    """A scale that brings a value into [0.5, 1) without rounding it."""
    return math.ldexp(1.0, math.frexp(value)[1])


# These jitable functions take numbers inside kernels, and arrays outside them.
@register_jitable
def reach_of(degree: Any) -> Any:
    return 1.0 / np.sqrt(degree + 1.0)


@register_jitable
def focus_of(squares: Any, crowding: float) -> Any:
    """How much a direct match counts, given the sum of a person's squared levels."""
    return 1.0 / np.sqrt(np.sqrt(1.0 + crowding * squares))


@register_jitable
def kept_input(projected: Any, reach: Any, bias: Any) -> Any:
    """A person's own part of their hidden row, before rounding.

    Rows are stored divided by the person's reach, which relu passes through. What collaborators
    send is then a plain sum.
    """
    return (bias + projected) * (1.0 / reach)


@register_jitable
def kept_and_sent(readout: Any, direct: Any, reach: Any, spread: float) -> tuple[Any, Any]:
    """What a person adds to their own score, and to each collaborator's before rounding."""
    learnt = reach * readout
    return learnt + direct, reach * (learnt + spread * direct)


@register_jitable
def score_of(kept: Any, reach: Any, received: Any, settling: float) -> Any:
    return (kept + reach * received + settling) - settling


@_exact_sum
def read_out_corrected(
    rows: Floats, row: int, corrections: Floats, correction: int, direction: Floats
) -> float:
    total = 0.0
    for unit in range(len(direction)):
        total += np.rint(
            max(rows[row, unit] + corrections[correction, unit], 0.0) * direction[unit]
        )
    return total


@_exact_sum
def largest_rise(corrections: Floats, correction: int) -> float:
    largest = 0.0
    for unit in range(corrections.shape[1]):
        value = corrections[correction, unit]
        largest = value if value > largest else largest
    return largest


@kernel
def sum_over(offsets: Ints, people: Ints, row: int, sent: Floats) -> float:
    total = 0.0
    for cell in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
        total += sent[np.uint32(people[cell])]
    return total


@inlined
def direct_match(offsets: Ints, skills: Ints, levels: Floats, row: int, wanted: Floats) -> float:
    total = 0.0
    for cell in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
        gain = wanted[np.uint32(skills[cell])]
        if gain != 0.0:  # Mostly zero, and then no level is fetched.
            total += np.rint(levels[cell] * gain)
    return total


@kernel
def query_direction(keywords: Floats, second: Floats, skills: Ints, weights: Floats) -> Floats:
    """The query, carried back through the second layer. `skills` must be in rising order."""
    direction = np.zeros(second.shape[1])
    for axis in range(len(second)):
        embedded = 0.0
        for number in range(len(skills)):
            embedded += weights[number] * keywords[skills[number], axis]
        for unit in range(len(direction)):
            direction[unit] += embedded * second[axis, unit]
    return direction
