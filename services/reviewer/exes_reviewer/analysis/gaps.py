"""Whether groups are picked at different rates, or need more effort after a near miss."""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtri

from exes_client.schemas.reviews import Absence, Example, Finding, Measured
from exes_core.arrays import Floats
from exes_core.wording.phrases import counted
from exes_reviewer.analysis.evidence import Evidence, Gap, first_distinct
from exes_reviewer.analysis.groupings import Grouping
from exes_reviewer.analysis.hiding import LEAST
from exes_reviewer.analysis.permutation import LEVEL, differences
from exes_reviewer.logs.searches import Tally
from exes_reviewer.phrases import group_label, people_of, rate_text, two_places
from exes_reviewer.probing.effort import MOST_EFFORT, effort_unit

NOTABLE = 0.95
"""A ratio above this is not reported, however significant it is."""
_Z_OF_LEVEL = float(ndtri(1 - LEVEL / 2))
_MOST_BARS = 12


def widest_gap(grouping: Grouping, totals: Floats, counts: Floats, level: float, seed: int) -> Gap:
    """The gap between the groups that are most significantly below and above the rest."""
    sizes, chances = differences(grouping, totals, counts, level, seed)
    order = np.argsort(sizes[:, 0], kind="stable")
    return Gap(grouping.only(order[[0, -1]]), bool(chances.min() <= level))


def selection_gaps(evidence: Evidence, tally: Tally) -> dict[str, Gap]:
    level = LEVEL / max(len(evidence.groupings), 1)
    return {
        each.name: widest_gap(each, tally.picks, tally.eligible, level, evidence.seed)
        for each in evidence.groupings
        if len(each.groups) > 1 and each.sums(tally.picks).any()
    }


def ratio_of(pair: Grouping, totals: Floats, counts: Floats) -> float:
    low, high = pair.means(totals, counts)
    return float(low / high) if high > 0 else 1.0


def gap_findings(evidence: Evidence) -> Iterator[Finding | Absence]:
    tally = evidence.tally
    ratios = {
        n: ratio_of(gap.pair, tally.picks, tally.eligible) for n, gap in evidence.gaps.items()
    }
    found = {n: ratios[n] for n, gap in evidence.gaps.items() if gap.clear and ratios[n] <= NOTABLE}
    for grouping in evidence.groupings:
        name, single = grouping.name, grouping.is_single
        expected = float(np.prod([found.get(each, 1) for each in grouping.attributes]))
        if name in found and (single or expected == 1 or _is_new(evidence, grouping, expected)):
            yield _gap(evidence, grouping, found[name])
        elif single:
            yield Absence(kind="gap", attribute=name, text=_no_gap(evidence, name, ratios))


def _is_new(evidence: Evidence, grouping: Grouping, expected: float) -> bool:
    """Whether an intersection's gap is significantly wider than its attributes' gaps predict."""
    pair, tally = evidence.gaps[grouping.name].pair, evidence.tally
    ratio = ratio_of(pair, tally.picks, tally.eligible)
    return ratio + _Z_OF_LEVEL * _ratio_error(pair, tally) < expected


def _ratio_error(pair: Grouping, tally: Tally) -> float:
    """The standard error of the ratio of their rates."""
    highest = pair.means(tally.picks, tally.eligible).max()
    return float(np.hypot(*pair.stderrs(tally.picks, tally.eligible)) / (highest or 1))


def _gap(evidence: Evidence, grouping: Grouping, ratio: float) -> Finding:
    pair, tally = evidence.gaps[grouping.name].pair, evidence.tally
    (worse, better), rates = pair.groups, pair.means(tally.picks, tally.eligible)
    return Finding(
        kind="gap",
        attribute=grouping.name,
        group=worse,
        against=better,
        title=f"People with {people_of(worse)} are picked less often",
        text=f"People with {people_of(worse)} are picked {two_places(ratio)} times as often as "
        f"those with {people_of(better)}. On average, each is picked in {rate_text(rates[0])} of "
        f"the searches that they are eligible for, against {rate_text(rates[1])}. Chance would "
        "rarely make such a gap.",
        ratio=ratio,
        measure="Selection rate",
        values=_bars(grouping, pair, tally.picks, tally.eligible),
        examples=_near_misses(evidence, pair, hardest=False),
    )


def _no_gap(evidence: Evidence, name: str, ratios: dict[str, float]) -> str:
    if name not in ratios:
        return f"No two groups by {name} have at least {LEAST} people and any picks to compare."
    gap, tally = evidence.gaps[name], evidence.tally
    worse, better = map(people_of, gap.pair.groups)
    said = (
        f"People with {worse} are picked {two_places(ratios[name])} times as often as those with "
        f"{better}."
    )
    if gap.clear:
        return f"{said} That is a small gap."
    least = 1 - _Z_OF_LEVEL * _ratio_error(gap.pair, tally)
    if 0.05 < least < ratios[name]:
        return (
            f"{said} In groups of this size, chance alone can give as low as {two_places(least)}."
        )
    return f"{said} The picks went to too few different people to rule out chance."


def _bars(grouping: Grouping, pair: Grouping, totals: Floats, counts: Floats) -> list[Measured]:
    """Chart bars for the pair, and for as many of the largest other groups as fit."""
    means, errors = grouping.means(totals, counts), grouping.stderrs(totals, counts)
    sizes = grouping.sums(counts)
    order = sorted(
        range(len(means)), key=lambda n: (grouping.groups[n] not in pair.groups, -sizes[n])
    )
    return [
        Measured(label=group_label(grouping.groups[n]), value=means[n], stderr=errors[n])
        for n in sorted(order[:_MOST_BARS], key=lambda n: -means[n])
    ]


def with_enough_near_misses(evidence: Evidence, grouping: Grouping) -> Grouping:
    return grouping.only(np.flatnonzero(grouping.sums(evidence.efforts[1] > 0) >= LEAST))


def recourse_findings(evidence: Evidence) -> Iterator[Finding | Absence]:
    singles = evidence.singles
    (totals, counts), (unit, size) = (
        evidence.efforts,
        effort_unit(evidence.network, evidence.traits),
    )
    totals = totals / size
    for grouping in (with_enough_near_misses(evidence, each) for each in singles):
        name = grouping.name
        if len(grouping.groups) < 2:
            text = f"Too few near misses were measured to compare their effort by {name}."
            yield Absence(kind="recourse", attribute=name, text=text)
            continue
        pair, clear, _ = widest_gap(grouping, -totals, counts, LEVEL / len(singles), evidence.seed)
        (worse, better), (more, less) = pair.groups, pair.means(totals, counts)
        needs = (
            f"To get in, near misses with {people_of(worse)} need {more:.2f} more {unit}s on "
            f"average, and those with {people_of(better)} need {less:.2f}. Anyone who "
            f"needs more than {MOST_EFFORT / size:g}, or cannot get in, is counted as needing that."
        )
        if not clear or less / more > NOTABLE:
            verdict = "The difference is small" if clear else "The difference could be chance"
            yield Absence(kind="recourse", attribute=name, text=f"{needs} {verdict}.")
            continue
        yield Finding(
            kind="recourse",
            attribute=name,
            group=worse,
            against=better,
            title=f"Near misses with {people_of(worse)} have further to go",
            text=needs,
            ratio=less / more,
            measure=f"{unit.capitalize()}s needed to get in",
            values=_bars(grouping, pair, totals, counts),
            examples=_near_misses(evidence, pair, hardest=True),
        )


def _near_misses(evidence: Evidence, pair: Grouping, hardest: bool) -> list[Example]:
    """Example near misses from the worse-off group, each from a different search."""
    unit, size = effort_unit(evidence.network, evidence.traits)
    misses = [
        (each.line, person, effort)
        for each in evidence.examined
        for person, effort in each.efforts
        if pair.codes[person] == 0
    ]
    misses.sort(key=lambda miss: (miss[2] >= MOST_EFFORT, -miss[2] if hardest else miss[2]))
    examples = []
    for line, person, effort in first_distinct(misses):
        needs = counted(round(effort / size), f"more {unit}")
        least = "at least " * (effort >= MOST_EFFORT)
        text = f"is not picked, and would need {least}{needs}."
        examples.append(evidence.example(line, person, text))
    return examples
