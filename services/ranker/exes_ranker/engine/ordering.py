"""Sort people by falling score and then by id, in time proportional to their number."""

import numpy as np

from exes_core.arrays import Floats, Ints
from exes_core.kernels import kernel

_DIGIT_BITS = 11
_DIGITS = 1 << _DIGIT_BITS


def best_first(people: Ints, scores: Floats) -> Ints:
    """`people` are in rising order. A radix sort on scores cut to float32 does nearly all of it,
    and NumPy's stable sort is quick on what is nearly sorted."""
    bits = (0.0 - scores[people]).astype(np.float32).view(np.int32)
    people = _by_float_bits(people, bits)
    return people[np.argsort(-scores[people], kind="stable")]


@kernel
def _by_float_bits(people: Ints, bits: Ints) -> Ints:
    keys, spare = np.empty(len(people), np.int64), np.empty(len(people), np.int64)
    for at, person in enumerate(people):
        # The bits of negative floats run backwards.
        keys[at] = (~bits[at] if bits[at] < 0 else bits[at] + 2**31) << 31 | person
    for shift in range(31, 63, _DIGIT_BITS):
        starts = np.zeros(_DIGITS + 1, np.int64)
        for key in keys:
            starts[(key >> shift) % _DIGITS + 1] += 1
        starts = np.cumsum(starts)
        for key in keys:
            digit = (key >> shift) % _DIGITS
            spare[starts[digit]] = key
            starts[digit] += 1
        keys, spare = spare, keys
    return (keys % 2**31).astype(np.int32)
