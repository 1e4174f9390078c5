"""The default method: screen single edits, combine the strongest, then sweep to prove."""

from exes_explainer.counterfactuals.allotment import Allotment, allotment_for
from exes_explainer.counterfactuals.choosing import Found, choose_irreducible, soften
from exes_explainer.counterfactuals.combining import combine
from exes_explainer.counterfactuals.leaping import leap, tighten
from exes_explainer.counterfactuals.screening import prefer_plausible, screen
from exes_explainer.counterfactuals.search import Search
from exes_explainer.counterfactuals.sweeping import sweep, sweep_cost

_PASSES = 3


def auto(search: Search) -> list[Found]:
    prober, goal = search.prober, search.goal
    allotment = allotment_for(prober.budget, len(search.space), prober.case.system.traits.cheap)
    spare = min(prober.budget // 5, goal.answers * 2**goal.max_edits)
    found: list[Found] = []
    search.spare = spare
    screen(search, allotment, allotment.screening // 4)
    if search.blind and not search.flips:
        tighten(search, leap(search), allotment.pool)
        screen(search, allotment, allotment.screening)
    # Checking subsets can turn up smaller flips that displace several answers, hence the passes.
    for _ in range(_PASSES):
        before, search.spare = prober.used, spare
        combine(search, allotment)
        if not search.flips:
            leap(search)
        _sweep_what_pays(search, allotment)
        if prober.case.system.traits.forms_teams and prober.base["selected"]:
            _sweep_the_strongest(search, allotment)
        if search.settled(1) and search.single_flips.any():
            prefer_plausible(search, allotment.polishing)
        search.spare = spare // 2
        soften(search)
        found = choose_irreducible(search)
        if len(found) == goal.answers or prober.used == before or prober.late:
            break
    return found


def _sweep_what_pays(search: Search, allotment: Allotment) -> None:
    for size in range(search.swept_size + 1, search.goal.max_edits + 1):
        if not _pays(search, allotment, size) or not sweep(search, size):
            return
        if size == 1:
            combine(search, allotment)


def _sweep_the_strongest(search: Search, allotment: Allotment) -> None:
    """A member may keep their place until two ways onto the team are both cut, so that the gains
    of single edits predict little."""
    for size in range(max(2, search.swept_size + 1), search.goal.max_edits):
        if size < min(search.flips, default=search.goal.max_edits):
            sweep(search, size, allotment.strongest)


def _pays(search: Search, allotment: Allotment, size: int) -> bool:
    def cost_through(last: int) -> int:
        return sum(sweep_cost(search, each) for each in range(size, last + 1))

    cost, smallest = sweep_cost(search, size), min(search.flips, default=0)
    if cost_through(search.goal.max_edits) <= min(search.prober.left, 10 * allotment.exploring):
        search.spare = 0  # A sweep of everything checks every subset on its way.
        return True
    if cost > search.left:
        return False
    if not search.flips:
        # Where no edit gives any sign, the guided search has shown nothing and only sweeps are
        # left. But in a space that was cut, they would search just a corner of it.
        if search.blind:
            return cost <= (allotment.exploring if search.space.left_out else allotment.proving)
        return cost <= allotment.last_resort
    provable = size < smallest and not search.space.left_out
    proof = provable and cost_through(smallest - 1) <= min(search.left, allotment.proving)
    return proof or cost <= allotment.exploring
