"""Who took part in each work, and how much that counts."""

import numpy as np
from scipy.sparse import coo_array, csr_array

from exes_core.arrays import Floats, canonical
from exes_core.origin import Records, run_numbers

# However old a work is, it still shows that the skill was held.
_LEAST_EFFORT = 1e-6


def incidence(records: Records, n_people: int, values: Floats | None = None) -> csr_array:
    """(works, people): the sum of `values`, by default ones, over each member's contributions."""
    values = np.ones(len(records.member_ids), np.float32) if values is None else values
    cells = (run_numbers(records.member_offsets), records.member_ids)
    return canonical(coo_array((values, cells), shape=(len(records), n_people)))


def newest_day(records: Records) -> int | None:
    """Age counts from the newest contribution, not from today, so that a network never changes."""
    days = records.member_dates[~np.isnat(records.member_dates)].view(np.int64)
    return int(days.max()) if len(days) else None


def efforts_of(records: Records, half_life_days: float | None, newest: int | None) -> Floats:
    """For each contribution."""
    efforts = np.ones(len(records.member_ids), np.float32)
    if half_life_days is not None and newest is not None:
        dated = ~np.isnat(records.member_dates)
        days = records.member_dates[dated].view(np.int64)
        efforts[dated] = np.maximum(0.5 ** ((newest - days) / half_life_days), _LEAST_EFFORT)
    return efforts
