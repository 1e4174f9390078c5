"""Build larger sets from the edits that moved the margin most, assuming that gains add up."""

import numpy as np

from exes_core.arrays import Floats, Ints
from exes_core.selection import best_first
from exes_explainer.counterfactuals.allotment import Allotment
from exes_explainer.counterfactuals.search import Search, Tried

_ROUNDS = 4


def combine(search: Search, allotment: Allotment) -> None:
    """Size by size, extend the best misses by the edit predicted to add most."""
    pool = _pool(search, allotment.pool)
    parents = search.probe(pool[:, None])
    worth = search.single_gain[pool]
    for size in range(2, search.goal.max_edits + 1):
        if search.settled(size) or not len(parents) or search.prober.late:
            return
        parents = parents.take(best_first(parents.gain, max(allotment.combining, allotment.pool)))
        parents, worth = _extend(search, parents, pool, worth, allotment)


def _pool(search: Search, count: int) -> Ints:
    rows = np.flatnonzero(~np.isnan(search.single_gain) & ~search.single_flips)
    space = search.space
    order = np.lexsort((-space.promise[rows], -search.single_gain[rows] / space.cost[rows]))
    return rows[order[:count]]


def _extend(
    search: Search, parents: Tried, pool: Ints, worth: Floats, allotment: Allotment
) -> tuple[Tried, Floats]:
    """Probe the best children in rounds. Returns those that missed, and each pool edit's worth
    as measured beside others, which is how edits that only repeat each other fall back."""
    size = parents.sets.shape[1] + 1
    parent, edit = np.divmod(np.arange(len(parents) * len(pool)), len(pool))
    sets = np.column_stack([parents.sets[parent], pool[edit]])
    prints = search.prints(sets)
    waiting = search.valid(sets)
    # Promise only breaks ties, which is all there is to go on where gains are flat.
    nudge = search.space.promise[sets].sum(axis=1) * 1e-9 * (np.abs(worth).max() or 1)
    total, count = worth.copy(), np.ones(len(pool))
    misses = search.probe(sets[:0])
    for _ in range(_ROUNDS):
        predicted = parents.gain[parent] + (total / count)[edit] + nudge
        chosen = _best(search, sets, np.where(waiting, predicted, -np.inf), allotment.combining)
        tried = search.probe(sets[chosen])
        if search.prober.late:
            break
        chosen = chosen[: len(tried)]
        waiting &= ~np.isin(prints, prints[chosen])
        total += np.bincount(edit[chosen], tried.gain - parents.gain[parent[chosen]], len(pool))
        count += np.bincount(edit[chosen], minlength=len(pool))
        record = misses.gain.max(initial=parents.gain.max())
        misses = misses.plus(tried.take(~tried.flipped))
        if search.settled(size):
            _prefer_plausible(search, sets[waiting], predicted[waiting], allotment.polishing)
            break
        surprise = np.abs(tried.gain - predicted[chosen]).max(initial=0)
        needed = -search.direction * search.prober.base["margin"]
        close = tried.gain.max(initial=-np.inf) + surprise >= needed
        if not tried.flipped.any() and not (close and tried.gain.max(initial=record) > record):
            break
    return misses, total / count


def _best(search: Search, sets: Ints, merit: Floats, count: int) -> Ints:
    """The places of the best distinct sets that hold no known flip."""
    places = best_first(merit, 8 * count * sets.shape[1])
    places = places[merit[places] > -np.inf]
    places = places[search.distinct(sets[places])]
    return places[~search.reducible(sets[places])][:count]


def _prefer_plausible(search: Search, sets: Ints, predicted: Floats, limit: int) -> None:
    """Try the most plausible of the sets that are predicted to flip."""
    flips = search.flips.get(sets.shape[1])
    if flips is not None:
        merit = search.space.plausibility[sets].prod(axis=1)
        merit[predicted < flips.gain.min()] = -np.inf
        search.probe(sets[_best(search, sets, merit, limit)])
