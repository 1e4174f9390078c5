"""Find out which ladders flip a decision when climbed to the top, and then how far is enough."""

from collections.abc import Sequence
from itertools import combinations, compress, groupby
from math import inf, prod

import numpy as np

from exes_client.schemas.kinds.counterfactual import Minimality
from exes_core.arrays import Bools, Floats
from exes_core.edits import COLLABORATIONS, SKILLS, WORKS, EditSets, EditTable, SetRows
from exes_core.edits.dispatch import family_of
from exes_core.selection import best_first
from exes_explainer.counterfactuals.search import Goal
from exes_explainer.plans.ladders import Ladder, Rung
from exes_explainer.prober import Prober

_POOLS = {SKILLS: 5, COLLABORATIONS: 2, WORKS: 3}
"""How many of each family's strongest are tried in every combination."""
_MOST_COMBINED = 3
_MOST_CHECKED = 4
"""Past this size, a plan has too many subsets to try them all."""

Plan = tuple[Rung, ...]


def effort_in(plan: Plan) -> float:
    return sum(rung.effort for rung in plan)


class Planner:
    def __init__(self, prober: Prober, goal: Goal) -> None:
        self.prober, self.goal = prober, goal
        self._plans: dict[frozenset[tuple[int, int]], Plan] = {}
        self._on_ties = False

    def best(self) -> list[Plan]:
        def order(plan: Plan) -> tuple[float, ...]:
            fit = prod(rung.plausibility for rung in plan)
            effort = round(sum(rung.effort * rung.cost for rung in plan), 9)
            # What someone stands to lose is told best by a single thing.
            return len(plan) * self.prober.base["selected"], effort, len(plan), -fit

        return sorted(self._plans.values(), key=order)[: self.goal.answers]

    def explore(self, ladders: Sequence[Ladder]) -> None:
        gains = self._try([(ladder[-1],) for ladder in ladders])[1]
        strongest = [ladders[at] for at in best_first(gains, len(ladders))]
        groups = [[ladder] for ladder in strongest]
        pool: list[Ladder] = []
        for family, count in _POOLS.items():
            own = [each for each in strongest if each[0].edit.op in family.operations]
            # What does nothing alone may be what a skill needs, as a team's leader is.
            first = [each for each in ladders if each[0].edit.op in family.operations][:1]
            pool += [*own[:count], *(each for each in first if each not in own[:count])]
            groups += (own[:size] for size in range(2, len(own) + 1))
        for size in range(2, _MOST_COMBINED + 1):
            groups += map(list, combinations(pool, size))
        groups += (strongest[:size] for size in range(2, len(strongest) + 1))
        self.ease(groups)

    def ease(self, groups: Sequence[Sequence[Ladder]]) -> None:
        """Keep the mildest form of each group that flips. A win on a tie is a last resort."""
        groups = [
            group
            for group in groups
            if len(group) <= self.goal.max_edits
            and sum(ladder[-1].cost for ladder in group) <= self.goal.max_cost
        ]
        groups.sort(key=lambda group: (len(group), sum(ladder[0].effort for ladder in group)))
        for self._on_ties in (False, True):
            # Those that stand alone come first, since they rule out the groups that need more.
            for _, same_size in groupby(groups, len):
                some = [group for group in same_size if self._path(group)]
                wins = self._try([self._path(group)[-1] for group in some])[0]
                for group in compress(some, wins):
                    self._ease_one(group)
            if self._plans:
                return

    def minimality(self, plan: Plan) -> Minimality:
        if len(plan) > _MOST_CHECKED:
            return "unchecked"
        parts = [part for size in range(1, len(plan)) for part in combinations(plan, size)]
        readings = self.prober.run(sets := sets_of(parts))
        if len(readings) < len(parts) or self.prober.flips(sets, readings).any():
            return "unchecked"
        return "irreducible" if parts or self.prober.noise else "proven"

    def _ease_one(self, group: Sequence[Ladder]) -> None:
        path = self._path(group)
        if not path or not self._wins(path[-1]):
            return
        plan = self._mildest(path)
        for ladder, rung in sorted(zip(group, plan, strict=True), key=lambda pair: -pair[1].effort):
            rest = tuple(each for each in plan if each is not rung)
            milder = [(*rest, each) for each in ladder[: ladder.index(rung) + 1]]
            plan = self._mildest([rest, *milder] if rest else milder)
        plan = tuple(sorted(plan, key=lambda rung: (rung.edit.op not in SKILLS.operations, rung)))
        key = frozenset((family_of(r.edit.op).removal, r.edit.target) for r in plan)
        if key not in self._plans or effort_in(plan) < effort_in(self._plans[key]):
            self._plans[key] = plan

    def _path(self, group: Sequence[Ladder]) -> list[Plan]:
        """All climb together, for as long as that could still be among the best plans."""
        best = self.best()
        limit = max(map(effort_in, best)) if len(best) == self.goal.answers else inf
        plan = [ladder[0] for ladder in group]
        path, effort = [tuple(plan)], effort_in(tuple(plan))
        steps = [(rung, at) for at, ladder in enumerate(group) for rung in ladder[1:]]
        for rung, at in sorted(steps, key=lambda step: step[0].effort):
            if (effort := effort + rung.effort - plan[at].effort) >= limit:
                break
            plan[at] = rung
            path.append(tuple(plan))
        return path if effort_in(path[0]) < limit else []

    def _mildest(self, path: Sequence[Plan]) -> Plan:
        """The last one wins. By bisection, so whichever is returned was seen to win."""
        low, high = 0, len(path) - 1
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if self._wins(path[middle]) else (middle + 1, high)
        return path[high]

    def _wins(self, plan: Plan) -> bool:
        return bool(self._try([plan])[0][0])

    def _try(self, plans: Sequence[Plan]) -> tuple[Bools, Floats]:
        """Whether each flips, and how far it moves the margin. Past the budget, neither."""
        wins, gains, base = np.zeros(len(plans), bool), np.zeros(len(plans)), self.prober.base
        readings = self.prober.run(sets := sets_of(plans))
        flips = self.prober.flips(sets.take(np.arange(len(readings))), readings)
        wins[: len(readings)] = flips & (self._on_ties | ~readings["tied"])
        gains[: len(readings)] = (readings["margin"] - base["margin"]) * (1 - 2 * base["selected"])
        return wins, gains


def sets_of(plans: Sequence[Plan]) -> EditSets:
    numbers = np.repeat(np.arange(len(plans)), [len(plan) for plan in plans]).astype(np.int64)
    table = EditTable.from_rows([rung.edit for plan in plans for rung in plan])
    return SetRows(numbers, table).gathered(len(plans))
