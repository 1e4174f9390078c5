"""Turn a planner's best plans into confirmed results."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, compress

import numpy as np

from exes_core.arrays import Ints
from exes_core.edits import EditTable
from exes_explainer.counterfactuals.choosing import Found
from exes_explainer.counterfactuals.search import Search
from exes_explainer.counterfactuals.space import EditSpace, plain_space
from exes_explainer.noisy_prober import FIRM
from exes_explainer.plans.ladders import ladder_to
from exes_explainer.plans.planner import Planner, sets_of
from exes_explainer.study import Study

_MOST_PARTNERS = 6


def ease_found(planner: Planner, search: Search, found: Sequence[Found]) -> None:
    network = search.prober.case.network
    planner.ease([[ladder_to(network, search.space, row) for row in each.rows] for each in found])


def plans_of(planner: Planner, proven_size: int = 0) -> tuple[EditSpace, list[Found]]:
    """`proven_size`: a search has shown that no smaller plan exists."""
    plans = planner.best()
    if plans and (held := planner.prober.held(sets_of(plans))):
        before = planner.prober.base["selected"]
        plans = list(compress(plans, (h.selected != before and h.share >= FIRM for h in held)))
    rungs = [rung for plan in plans for rung in plan]
    space = replace(
        plain_space(EditTable.from_rows([rung.edit for rung in rungs])),
        plausibility=np.array([rung.plausibility for rung in rungs]),
        cost=np.array([rung.cost for rung in rungs]),
    )
    found = []
    for plan, end in zip(plans, accumulate(map(len, plans)), strict=True):
        rows = np.arange(end - len(plan), end)
        minimality = "proven" if len(plan) == proven_size else planner.minimality(plan)
        fit = float(space.plausibility[rows].prod())
        found.append(Found(rows, float(space.cost[rows].sum()), fit, False, minimality))
    return space, found


def partners_of(study: Study) -> Ints:
    """A team's leader, and then its members. For a ranking, promise alone decides."""
    return np.array(study.picked[:_MOST_PARTNERS] * study.traits.forms_teams, np.int32)
