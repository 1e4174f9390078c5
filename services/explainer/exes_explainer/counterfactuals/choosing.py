"""Pick which flips to return, and check that no part of any of them is enough."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from exes_client.schemas.kinds.counterfactual import Minimality
from exes_core.arrays import Ints
from exes_core.selection import best_first
from exes_explainer.counterfactuals.search import Search, Tried

_SHORTLIST = 2000


@dataclass(frozen=True)
class Found:
    rows: Ints
    """Rows of the space."""
    cost: float
    plausibility: float
    tied: bool
    minimality: Minimality = "unchecked"
    others: int = 0
    """How many of its edits are somebody else's to make."""

    @property
    def order(self) -> tuple[bool, float, int, int, float]:
        """Clear wins first, then the cheapest, the smallest, their own, the most plausible."""
        return self.tied, round(self.cost, 9), len(self.rows), self.others, -self.plausibility


def choose(search: Search, flips: list[Tried]) -> list[Found]:
    """The cheapest and smallest flips. Among equals, clear wins, then their own, then those with
    the least in common with what is already chosen, then the most plausible."""
    waiting = sorted(
        (found for part in flips for found in _shortlist(search, part)),
        key=lambda found: (_grade(found), -found.plausibility),
    )
    topics = [frozenset(search.space.topics[found.rows].tolist()) for found in waiting]
    chosen: list[Found] = []
    said: set[int] = set()
    while waiting and len(chosen) < search.goal.answers:
        best = _grade(waiting[0])
        equals = [place for place, found in enumerate(waiting) if _grade(found) == best]
        place = min(equals, key=lambda place: len(topics[place] & said))
        chosen.append(waiting.pop(place))
        said |= topics.pop(place)
    return sorted(chosen, key=lambda found: found.order)


def soften(search: Search) -> None:
    """Try each edit of the best flips at the more plausible levels of the same skill."""
    space = search.space
    for found in choose(search, search.irreducible()):
        rows = found.rows
        for place, row in enumerate(found.rows):
            same = np.flatnonzero(space.cells == space.cells[row])
            milder = same[space.plausibility[same] > space.plausibility[row]]
            if len(milder):
                sets = np.tile(rows, (len(milder), 1))
                sets[:, place] = milder[best_first(space.plausibility[milder], len(milder))]
                tried = search.probe(search.worth_probing(sets))
                rows = next(iter(tried.sets[tried.flipped & ~tried.tied]), rows)


def choose_irreducible(search: Search) -> list[Found]:
    """Probe every proper subset of the chosen flips, choosing again whenever one flips. Those
    that the budget leaves unchecked are returned only if nothing else is."""
    search.spare = 0
    while True:
        known = search.irreducible()
        chosen = choose(search, known)
        checked = [found for found in chosen if _subsets_probed(search, found.rows)]
        if search.irreducible() is known:
            break
    smallest = min(search.flips, default=0)
    proven = smallest if smallest <= search.swept_size + 1 else 0
    return [
        replace(found, minimality="proven" if len(found.rows) == proven else "irreducible")
        for found in checked
    ] or chosen


def _grade(found: Found) -> tuple[float, int, bool, int]:
    return round(found.cost, 9), len(found.rows), found.tied, found.others


def _shortlist(search: Search, flips: Tried) -> list[Found]:
    space, gain, best = search.space, search.single_gain, search.by_merit(flips)
    count = min(_SHORTLIST, 40 * search.goal.answers)
    return [
        Found(
            rows[best_first(np.nan_to_num(gain[rows]), len(rows))],  # Strongest first.
            float(space.cost[rows].sum()),
            float(space.plausibility[rows].prod()),
            bool(tied),
            others=int(space.by_others[rows].sum()),
        )
        for rows, tied in zip(best.sets[:count], best.tied, strict=False)
    ]


def _subsets_probed(search: Search, rows: Ints) -> bool:
    for size in range(1, len(rows)):
        subsets = np.array(list(combinations(rows, size)))
        if len(search.probe(subsets)) < len(subsets):
            return False
    return True
