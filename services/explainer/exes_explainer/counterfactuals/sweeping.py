"""Probe every set of one size, which is what proves that larger answers are the smallest."""

from math import comb, inf

import numpy as np

from exes_core.selection import best_first, nth_combinations
from exes_explainer.counterfactuals.search import Search

_FIRST_BATCH = 512
_LARGEST_BATCH = 32_768


def sweep_cost(search: Search, size: int) -> int:
    """At most how many probes `sweep` takes."""
    if size == 1:
        return int(np.isnan(search.single_gain).sum())
    return comb(int((~search.single_flips).sum()), size)


def sweep(search: Search, size: int, most: float = inf) -> bool:
    """Probe sets of the likeliest edits first, and say whether the size was finished. Stops once
    the answer is settled, or after `most` sets. Those that hold a smaller flip are skipped."""
    if size == 1:
        pool = np.flatnonzero(np.isnan(search.single_gain))
        pool = pool[best_first(search.space.promise[pool], len(pool))]
    else:
        pool = np.flatnonzero(~search.single_flips)
        pool = pool[np.lexsort((-search.space.promise[pool], -search.single_gain[pool]))]
    total, start, batch = comb(len(pool), size), 0, _FIRST_BATCH
    while start < total:
        if search.settled(size) or start >= most:
            return False
        stop = int(min(start + batch, total, most))
        sets = search.worth_probing(pool[nth_combinations(np.arange(start, stop), size, len(pool))])
        if len(search.probe(sets)) < len(sets):
            return False
        start, batch = stop, min(2 * batch, _LARGEST_BATCH)
    if search.swept_size == size - 1 and not search.space.left_out:
        search.swept_size = size
    return True
