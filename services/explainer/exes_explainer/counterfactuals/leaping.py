"""Search where single edits give no sign, as when a team former has no scores."""

from itertools import combinations

import numpy as np

from exes_core.arrays import Bools, Ints
from exes_core.selection import best_first
from exes_explainer.counterfactuals.search import Search

_LARGEST_LEAP = 64
_FINALISTS = 7


def leap(search: Search) -> Ints | None:
    """Apply many promising edits at once, and if that flips the decision, drop all that can go."""
    rows, size = _promising(search), search.goal.max_edits
    while size <= _LARGEST_LEAP and size < 2 * len(rows):
        if _flips(search, rows[:size]):
            return _shrink(search, rows[:size])
        size *= 2
    return None


def tighten(search: Search, rows: Ints | None, tries: int) -> None:
    """Make a flip smaller. An edit that can stand in for several of its edits is strong,
    so sets of the strongest are tried with one edit fewer."""
    while rows is not None and 2 < len(rows) <= 2 * search.goal.max_edits:
        others = _promising(search)
        others = others[~np.isin(search.space.cells[others], search.space.cells[rows])]
        others = others[: min(tries, search.left // (len(rows) + 3))]
        wins = [_standing_in(search, np.delete(rows, at), others) for at in range(len(rows))]
        # An edit that few others can stand in for is strong too.
        own = len(rows) * (1 - np.sum(wins, axis=1) / tries)
        for_two = _standing_in(search, rows[np.sort(best_first(own, len(rows) - 2))], others)
        strength = np.append(own, np.sum(wins, axis=0) + len(rows) * for_two)
        finalists = np.append(rows, others)[best_first(strength, max(_FINALISTS, len(rows)))]
        sets = np.array(list(combinations(finalists, len(rows) - 1)))
        rows = next((_shrink(search, each) for each in sets if _flips(search, each)), None)


def _promising(search: Search) -> Ints:
    """One edit of each cell, the best first."""
    space = search.space
    rows = np.flatnonzero(~search.single_flips & ~(search.single_gain < 0))
    rows = rows[np.lexsort((-space.promise[rows], -np.nan_to_num(search.single_gain[rows])))]
    return rows[np.sort(np.unique(space.cells[rows], return_index=True)[1])]


def _flipping(search: Search, sets: Ints) -> Bools:
    # Sets past the size limit are only stepping stones, and `Search` does not record them.
    open_ = np.flatnonzero(search.valid(sets) | (sets.shape[1] > search.goal.max_edits))
    flipped, tried = np.zeros(len(sets), bool), search.probe(sets[open_])
    flipped[open_[: len(tried)]] = tried.flipped
    return flipped


def _standing_in(search: Search, kept: Ints, others: Ints) -> Bools:
    return _flipping(search, np.column_stack([np.tile(kept, (len(others), 1)), others]))


def _flips(search: Search, rows: Ints) -> bool:
    return bool(_flipping(search, rows[None])[0])


def _shrink(search: Search, rows: Ints) -> Ints:
    """Drop ever smaller runs of edits, the least promising first."""
    run = len(rows) // 2
    while run:
        for start in reversed(range(0, len(rows), run)):
            rest = np.delete(rows, slice(start, start + run))
            if len(rest) and _flips(search, rest):
                rows = rest
        run //= 2
    return rows
