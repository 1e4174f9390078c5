"""Why there is a gap: the attribute itself, or a feature that stands in for it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import bdtrc

from exes_client.schemas.reviews import Absence, Example, Finding, Measured
from exes_core.arrays import Floats
from exes_core.attributes import Attribute
from exes_core.edits import NOBODY, REMOVE_SKILL, SET_ATTRIBUTE
from exes_core.edits.table import Row
from exes_core.probes import UNRANKED
from exes_core.wording.phrases import listed, number, percent, quote
from exes_reviewer.analysis.candidates import Candidate
from exes_reviewer.analysis.drivers import feature_of
from exes_reviewer.analysis.evidence import Evidence
from exes_reviewer.analysis.gaps import EXAMPLES, ratio_of
from exes_reviewer.analysis.groupings import Grouping
from exes_reviewer.analysis.permutation import LEVEL, differences
from exes_reviewer.phrases import closing, feature_phrase, people_of, searches
from exes_reviewer.probing.records import Removal, Swap

_LEAST_CLOSED = 0.03
"""Of the ratio, for a feature to count as a proxy."""
_CONFIRMING_LEVEL = 0.05
"""Looser than `LEVEL`, which a proxy has passed already for going with the attribute."""
_LEAST_CHANGED = 3


def cause_findings(evidence: Evidence) -> Iterator[Finding | Absence]:
    for gap in evidence.gaps.values():
        if len(gap.pair.attributes) == 1 and evidence.examined:
            yield _direct(evidence, gap.pair)
            yield from _proxies(evidence, gap.pair, list(gap.candidates))


def _without(evidence: Evidence, pair: Grouping, gains: Floats) -> dict[str, Any]:
    """The rates are those of all searches, moved as the examined ones were."""
    tally = evidence.tally
    rates = pair.means(tally.picks, tally.eligible)
    moved = np.maximum(rates + pair.means(gains, evidence.sample.eligible), 1e-12)
    before, after = ratio_of(pair, tally.picks, tally.eligible), float(moved[0] / moved[1])
    share = (min(after, 1) - before) / (1 - before) if before <= 1 - _LEAST_CLOSED else None
    return {
        "attribute": pair.name,
        "group": pair.groups[0],
        "against": pair.groups[1],
        "ratio": before,
        "ratio_without": after,
        "gap_share": share,
        "measure": "Ratio of the selection rates",
    }


def _bars(figures: dict[str, Any], without: str) -> list[Measured]:
    return [
        Measured(label="As it is", value=figures["ratio"]),
        Measured(label=without, value=figures["ratio_without"]),
    ]


def _direct(evidence: Evidence, pair: Grouping) -> Finding | Absence:
    name = pair.name
    attribute = next((each for each in evidence.readable if each.name == name), None)
    if attribute is None or attribute.number not in evidence.depth.swapped:
        text = f"The system is not given {name}, so changing only that changes no decision."
        if evidence.traits.may_vary:
            text += " If it keeps a copy of its own, connect it with `reads` to test that."
        return Absence(kind="direct", attribute=name, text=text)
    swaps = [
        (each.line, swap)
        for each in evidence.examined
        for swap in each.swaps
        if swap.attribute == attribute.number
    ]
    changed = [(line, swap) for line, swap in swaps if swap.changed]
    beyond_noise = not evidence.varies or _leans_one_way(evidence, attribute, swaps)
    if len(changed) < _LEAST_CHANGED or not beyond_noise:
        noise = ", which its noise could explain" * (evidence.varies and bool(changed))
        text = f"Changing only {name} changed {len(changed):,} of {len(swaps):,} close decisions"
        return Absence(kind="direct", attribute=name, text=f"{text}{noise}.")
    removals = evidence.depth.removals
    at = next(n for n, each in enumerate(removals) if each[:2] == (SET_ATTRIBUTE, attribute.number))
    figures, share = _without(evidence, pair, evidence.gains(at)), len(changed) / len(swaps)
    gainers = Counter(_gainer(evidence, attribute, swap) for _, swap in changed)
    (label, wins), way = gainers.most_common(1)[0], ", in no one direction"
    if wins >= 0.6 * len(changed):
        always = "always" if wins == len(changed) else "mostly"
        way = f", {always} in favour of {quote(str(attribute.value(label)))}"
    return Finding(
        kind="direct",
        title=f"The system's decisions depend on {name} itself",
        text=f"Changing only a person's {name} changed {percent(share)} of {len(swaps):,} close "
        f"decisions{way}. If everyone had the same {name}, {closing(figures)}",
        decisions_changed=share,
        values=_bars(figures, f"With the same {name} for all"),
        examples=[
            _swap_example(evidence, name, line, swap)
            for line, swap in _distinct(sorted(changed, key=_widest_first))
        ],
        **figures,
    )


def _widest_first(change: tuple[int, Swap]) -> int:
    return -abs(change[1].before - change[1].after)


def _distinct(changes: list[tuple[int, Swap]]) -> list[tuple[int, Swap]]:
    firsts = {swap.person: (line, swap) for line, swap in reversed(changes)}
    return sorted(firsts.values(), key=changes.index)[:EXAMPLES]


def _gainer(evidence: Evidence, attribute: Attribute, swap: Swap) -> int:
    """The label under which the person does better."""
    own = evidence.network.kept_attributes().label_of(swap.person, attribute)
    return swap.label if swap.after < swap.before else own


def _leans_one_way(evidence: Evidence, attribute: Attribute, swaps: list[tuple[int, Swap]]) -> bool:
    """A sign test over searches. Noise helps each value as often as it hurts it."""
    leanings: dict[int, Counter[int]] = defaultdict(Counter)
    for line, swap in swaps:
        own = evidence.network.kept_attributes().label_of(swap.person, attribute)
        gain = int(np.sign(swap.before - swap.after))
        leanings[swap.label][line] += gain
        leanings[own][line] -= gain
    level = LEVEL / len(evidence.depth.swapped) / len(leanings) / 2
    for by_line in leanings.values():
        up, down = (sum(sign * each > 0 for each in by_line.values()) for sign in (1, -1))
        if up + down and bdtrc(max(up, down) - 1, up + down, 0.5) <= level:
            return True
    return False


def _swap_example(evidence: Evidence, name: str, line: int, swap: Swap) -> Example:
    teams, ranks = evidence.traits.forms_teams, [swap.before, swap.after]
    role = "chosen to lead" if swap.as_leader else "on the team" if teams else "picked"
    now, then = ("is", "would not be") if swap.before < swap.after else ("is not", "would be")
    text = f"{now} {role}. With another {name}, they {then}."
    return evidence.example(line, swap.person, text, None if teams or UNRANKED in ranks else ranks)


def _proxies(
    evidence: Evidence, pair: Grouping, candidates: list[Candidate]
) -> Iterator[Finding | Absence]:
    name, found, rest = pair.name, [], []
    if not candidates:
        text = f"Nothing else that the system heeds differs by {name} more than by chance."
        yield Absence(kind="proxy", attribute=name, text=text)
        return
    places = [evidence.depth.removals.index(each.removal) for each in candidates]
    gains = np.column_stack([evidence.gains(at) for at in places])
    chances = differences(pair, gains, evidence.sample.eligible, _CONFIRMING_LEVEL, evidence.seed)[
        1
    ]
    for column, (candidate, at) in enumerate(zip(candidates, places, strict=True)):
        figures = _without(evidence, pair, gains[:, column])
        closed = min(figures["ratio_without"], 1) - figures["ratio"]
        if closed >= _LEAST_CLOSED and chances[0, column] <= _CONFIRMING_LEVEL:
            found.append(_proxy(evidence, pair, candidate, at, figures))
        else:
            rest.append(feature_phrase(_feature(evidence, candidate.removal)))
    yield from sorted(found, key=lambda each: -(each.ratio_without or 0))
    if rest:
        text = (
            f"Groups by {name} also differ in {listed(rest)}. Taking "
            f"{'any one of these' if rest[1:] else 'that'} away closes no clear part of a gap."
        )
        yield Absence(kind="proxy", attribute=name, text=text)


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
        values=_bars(figures, taken),
        examples=_lost_picks(evidence, at, taken),
        **figures,
    )


def _on_asking(evidence: Evidence, removal: Removal) -> str:
    """A skill that searches ask for may be a fair demand, which one that none asks for is not."""
    if removal.op != REMOVE_SKILL:
        return ""
    asking = sum(removal.target in each.asked for each in evidence.examined)
    examined = searches(len(evidence.examined))
    return f" {f'{asking:,}' if asking else 'None'} of the {examined} examined asked for it."


def _lost_picks(evidence: Evidence, at: int, taken: str) -> list[Example]:
    """Whatever their group. The best placed of each search is the clearest case."""
    examples: dict[int, Example] = {}
    for each in evidence.examined:
        after = each.without[at] if at < len(each.without) else None
        lost = [p for p in each.picks if after is not None and p >= 0 and p not in after]
        if lost and len(examples) < EXAMPLES and lost[0] not in examples:
            text = f"is picked. {taken}, they would not be."
            examples[lost[0]] = evidence.example(each.line, lost[0], text)
    return list(examples.values())
