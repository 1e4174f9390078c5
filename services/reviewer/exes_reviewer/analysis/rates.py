"""Who is picked: by group, and how evenly among everyone."""

from collections.abc import Iterator, Mapping
from math import ceil

import numpy as np

from exes_client.schemas.reviews import Agreement, Concentration, Group, Unknown
from exes_core.arrays import Floats
from exes_reviewer.analysis.groupings import Grouping
from exes_reviewer.analysis.hiding import LEAST, UNKNOWN
from exes_reviewer.logs.searches import Picks, Tally


def to_highest(values: Floats) -> Floats:
    return values / values.max() if values.any() else np.ones(len(values))


def groups_of(grouping: Grouping, tally: Tally, ordered: bool, efforts: Floats) -> Iterator[Group]:
    """`efforts` is NaN where it is not known."""
    rates = grouping.means(tally.picks, tally.eligible)
    exposures = grouping.means(tally.exposure, tally.eligible)
    errors = grouping.stderrs(tally.picks, tally.eligible)
    people = grouping.sums(np.ones(len(tally.picks)))
    ratios, exposure_ratios = to_highest(rates), to_highest(exposures)
    for at, values in enumerate(grouping.groups):
        yield Group(
            by=values,
            people=int(people[at]),
            selection_rate=rates[at],
            stderr=errors[at],
            impact_ratio=ratios[at],
            exposure=exposures[at] if ordered else None,
            exposure_ratio=exposure_ratios[at] if ordered else None,
            eligible=None,
            effort=None if np.isnan(efforts[at]) else efforts[at],
            withheld=grouping.withheld[at],
        )


def unknown_of(grouping: Grouping, tally: Tally) -> Iterator[Unknown]:
    if count := int((them := grouping.codes == UNKNOWN).sum()):
        rate = tally.picks[them].sum() / tally.eligible[them].sum()
        yield Unknown(
            attribute=grouping.name, people=count, selection_rate=rate if count >= LEAST else None
        )


def concentration_of(tally: Tally) -> Concentration | None:
    present = tally.eligible > 0
    if not (picks := np.sort(tally.picks[present])).any():
        return None
    top = ceil(len(picks) / 100)
    # Each person's mean chance of a random pick, over the searches they were eligible for.
    chances = np.minimum(tally.by_chance[present] / tally.eligible[present], 1)
    return Concentration(
        people=len(picks),
        never_picked=float(np.mean(picks == 0)),
        never_picked_by_chance=float(np.mean((1 - chances) ** tally.eligible[present])),
        top_people=top,
        top_share=picks[-top:].sum() / picks.sum(),
    )


def agreement_of(
    one: Mapping[int, Picks], other: Mapping[int, Picks], ordered: bool
) -> Agreement | None:
    """Over the searches that both have."""
    if not (pairs := [(one[line], other[line]) for line in one if line in other]):
        return None
    shared = [len({*a} & {*b}) / max(len({*a}), len({*b})) if a or b else 1 for a, b in pairs]
    return Agreement(
        searches=len(pairs),
        same_people=float(np.mean([sorted(a) == sorted(b) for a, b in pairs])),
        same_order=float(np.mean([a == b for a, b in pairs])) if ordered else None,
        shared_picks=float(np.mean(shared)),
    )
