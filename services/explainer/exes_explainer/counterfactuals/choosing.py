"""Pick which flips to return, and check that no part of any of them is enough."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from exes_core.arrays import Ints
from exes_core.schemas.explanations import Minimality
from exes_explainer.counterfactuals.search import Search, Tried
from exes_explainer.picking import best_first

_SHORTLIST = 2000


@dataclass(frozen=True)
class Found:
    rows: Ints
    """Rows of the space."""
    cost: float
    plausibility: float
    tied: bool
    minimality: Minimality = "unchecked"

    @property
    def order(self) -> tuple[bool, float, int, float]:
        """Clear wins first, then the cheapest, the smallest and the most plausible."""
        return self.tied, round(self.cost, 9), len(self.rows), -self.plausibility


def choose(search: Search, flips: list[Tried]) -> list[Found]:
    """The cheapest and smallest flips. Among equals, clear wins, then those with the least in
    common with what is already chosen, then the most plausible."""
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


def choose_irreducible(search: Search) -> list[Found]:
    """Probe every proper subset of the chosen flips, choosing again whenever one flips. Those
    that the budget leaves unchecked are returned only if nothing else is."""
    search.spare = 0
    while True:
        known = search.irreducible()
        chosen = choose(search, known)
        checked = [found for found in chosen if _subsets_probed(search, found.rows)]
        if search.irreducible() is known or _same(choose(search, search.irreducible()), chosen):
            break
    smallest = min(search.flips, default=0)
    for place, found in enumerate(checked):
        proven = len(found.rows) == smallest <= search.swept_size + 1
        minimality: Minimality = "proven" if proven else "irreducible"
        checked[place] = Found(found.rows, found.cost, found.plausibility, found.tied, minimality)
    return checked or chosen


def _grade(found: Found) -> tuple[float, int, bool]:
    return round(found.cost, 9), len(found.rows), found.tied


def _shortlist(search: Search, flips: Tried) -> list[Found]:
    cost = search.space.cost[flips.sets].sum(axis=1)
    plausibility = search.space.plausibility[flips.sets].prod(axis=1)
    order = np.lexsort((-plausibility, flips.tied, cost.round(9)))
    # The strongest edit of a set is named first.
    return [
        Found(
            rows[best_first(np.nan_to_num(search.single_gain[rows]), len(rows))],
            float(cost[place]),
            float(plausibility[place]),
            bool(flips.tied[place]),
        )
        for place in order[: min(_SHORTLIST, 40 * search.goal.answers)]
        for rows in [flips.sets[place]]
    ]


def _subsets_probed(search: Search, rows: Ints) -> bool:
    for size in range(1, len(rows)):
        subsets = np.array(list(combinations(rows, size)))
        if len(search.probe(subsets)) < len(subsets):
            return False
    return True


def _same(some: list[Found], others: list[Found]) -> bool:
    return [set(found.rows) for found in some] == [set(found.rows) for found in others]
