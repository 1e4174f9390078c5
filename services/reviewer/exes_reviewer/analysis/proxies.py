"""Features that act as proxies for an attribute, and how much of its gap each explains."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from exes_client.schemas.reviews import Absence, Example, Finding
from exes_core.edits import NOBODY, REMOVE_SKILL
from exes_core.edits.table import Row
from exes_core.wording.phrases import listed, number, percent
from exes_reviewer.analysis.candidates import Candidate
from exes_reviewer.analysis.closing import LEAST_EXAMINED, bars_of, figures_without
from exes_reviewer.analysis.drivers import feature_of
from exes_reviewer.analysis.evidence import EXAMPLES, Evidence
from exes_reviewer.analysis.groupings import Grouping
from exes_reviewer.analysis.permutation import differences
from exes_reviewer.phrases import closing, feature_phrase, people_of, searches
from exes_reviewer.probing.records import Removal

_LEAST_CLOSED = 0.03
"""Removing a feature must raise the ratio by this much for it to count as a proxy."""
_CONFIRMING_LEVEL = 0.05
"""Looser than `LEVEL`, since a candidate has already passed that test for correlation."""


def proxy_findings(evidence: Evidence, name: str) -> Iterator[Finding | Absence]:
    def absent(text: str) -> Absence:
        return Absence(kind="proxy", attribute=name, text=text)

    if name not in evidence.replayed_gaps:
        yield absent(f"With no two groups by {name} to compare, no proxy was sought.")
        return
    (pair, _, candidates), found, rest = evidence.replayed_gaps[name], [], []
    if not candidates:
        yield absent(f"No other feature that the system uses clearly goes with {name}.")
        return
    if len(evidence.examined) < LEAST_EXAMINED:
        suspects = listed([feature_phrase(_feature(evidence, each.removal)) for each in candidates])
        yield absent(
            f"Groups by {name} differ in {suspects}. Too few searches were examined to say more."
        )
        return
    places = [evidence.depth.removals.index(each.removal) for each in candidates]
    gains = np.column_stack([evidence.gains(at) for at in places])
    eligible = evidence.sample.eligible
    chances = differences(pair, gains, eligible, _CONFIRMING_LEVEL, evidence.seed).chances
    for column, (candidate, at) in enumerate(zip(candidates, places, strict=True)):
        figures = figures_without(evidence, pair, gains[:, column])
        closed = min(figures["ratio_without"], 1) - figures["ratio"]
        what = feature_phrase(_feature(evidence, candidate.removal))
        if closed < _LEAST_CLOSED:
            rest.append(what)
        elif chances[0, column] <= _CONFIRMING_LEVEL:
            found.append(_proxy(evidence, pair, candidate, at, figures))
        else:
            effect = closing(figures | {"gap_share": None})
            yield absent(
                f"Groups by {name} differ in {what}. Without that, {effect} It moves too few "
                "different people to rule out chance."
            )
    yield from sorted(found, key=lambda each: -(each.ratio_without or 0))
    if rest:
        which = "any one of these" if rest[1:] else "that"
        yield absent(
            f"Groups by {name} differ in {listed(rest)}. Taking {which} away closes no gap."
        )


def _feature(evidence: Evidence, removal: Removal) -> Any:
    return feature_of(evidence.network, Row(removal.op, NOBODY, removal.target, 0))


def _proxy(
    evidence: Evidence, pair: Grouping, candidate: Candidate, at: int, figures: dict[str, Any]
) -> Finding:
    feature = _feature(evidence, candidate.removal)
    what, (worse, better) = feature_phrase(feature), map(people_of, pair.groups)
    if candidate.measure == "share":
        held = f"{what} {candidate.value}" if candidate.value else what
        one, other = map(percent, candidate.amounts)
        differ = f"{one} of people with {worse} have {held}, against {other} of those with {better}"
    else:
        one, other = map(number, candidate.amounts.round(2))
        amount = f"level of {what}" if candidate.measure == "level" else "number of collaborators"
        differ = f"The mean {amount} is {one} for people with {worse}, and {other} for {better}"
    taken = f"With the same {what} for all" if "attribute" in feature else f"Without {what}"
    return Finding(
        kind="proxy",
        feature=feature,
        title=f"{what[0].upper()}{what[1:]} {'act' if 'over' in feature else 'acts'} as a proxy "
        f"for {pair.name}",
        text=f"{differ}. {taken}, {closing(figures)}{_on_asking(evidence, candidate.removal)}",
        values=bars_of(figures, taken),
        examples=_lost_picks(evidence, at, taken),
        **figures,
    )


def _on_asking(evidence: Evidence, removal: Removal) -> str:
    """Say how many searches asked for the skill, since one in demand may be a fair criterion."""
    if removal.op != REMOVE_SKILL:
        return ""
    asking = sum(removal.target in each.asked for each in evidence.examined)
    examined = searches(len(evidence.examined))
    return f" {f'{asking:,}' if asking else 'None'} of the {examined} examined asked for it."


def _lost_picks(evidence: Evidence, at: int, taken: str) -> list[Example]:
    """Examples of picks lost by a removal, from any group: the best ranked in each search."""
    examples: dict[int, Example] = {}
    for each in evidence.examined:
        after = each.without[at] if at < len(each.without) else None
        lost = [p for p in each.picks if after is not None and p >= 0 and p not in after]
        if lost and len(examples) < EXAMPLES and lost[0] not in examples:
            text = f"is picked. {taken}, they would not be."
            examples[lost[0]] = evidence.example(each.line, lost[0], text)
    return list(examples.values())
