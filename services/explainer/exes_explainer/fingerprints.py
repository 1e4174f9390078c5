"""A 64-bit number for each edit, whose sum names a set of edits in any order and any table."""

from weakref import WeakKeyDictionary

import numpy as np

from exes_core.arrays import Array
from exes_core.edits import EditSets, EditTable
from exes_core.edits.dispatch import cell_keys

_KNOWN: WeakKeyDictionary[EditTable, Array] = WeakKeyDictionary()


def edit_prints(table: EditTable) -> Array:
    if table not in _KNOWN:
        change = table.weight.view(np.uint32).astype(np.uint64) << 8 | table.op.astype(np.uint64)
        _KNOWN[table] = _mixed(_mixed(cell_keys(table).view(np.uint64)) ^ change)
    return _KNOWN[table]


def set_prints(sets: EditSets) -> Array:
    running = np.zeros(len(sets.indices) + 1, np.uint64)
    np.cumsum(edit_prints(sets.table)[sets.indices], out=running[1:])
    return np.diff(running[sets.offsets])


def _mixed(numbers: Array) -> Array:
    """The output function of SplitMix64."""
    numbers = numbers + np.uint64(0x9E3779B97F4A7C15)
    numbers = (numbers ^ numbers >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    numbers = (numbers ^ numbers >> 27) * np.uint64(0x94D049BB133111EB)
    return np.asarray(numbers ^ numbers >> 31)
