"""Whether changing only the attribute changes decisions."""

from collections import Counter, defaultdict

import numpy as np
from scipy.special import bdtrc

from exes_client.schemas.reviews import Absence, Example, Finding, Measured
from exes_core.attributes import Attribute
from exes_core.edits import SET_ATTRIBUTE
from exes_core.probes import UNRANKED
from exes_core.wording.phrases import counted, percent, quote
from exes_reviewer.analysis.closing import LEAST_EXAMINED, bars_of, figures_without
from exes_reviewer.analysis.evidence import Evidence, first_distinct
from exes_reviewer.analysis.groupings import Grouping
from exes_reviewer.analysis.permutation import LEVEL
from exes_reviewer.phrases import closing
from exes_reviewer.probing.records import Swap

_LEAST_CHANGED = 3
_MOSTLY = 0.7


def direct_finding(evidence: Evidence, grouping: Grouping) -> Finding | Absence:
    name = grouping.name
    attribute = next((each for each in evidence.readable if each.name == name), None)
    if attribute is None:
        text = f"The system is not given {name}, so changing only that changes no decision."
        if evidence.traits.may_vary:
            text += " If it keeps a copy of its own, connect it with `reads` to test that."
        return Absence(kind="direct", attribute=name, text=text)
    if attribute.number not in evidence.depth.swapped:
        text = f"There are no two groups by {name} between which to move anyone."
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
        text = f"{_tried(name, swaps)} That changed {counted(len(changed), 'decision')}{noise}."
        untried = " Hidden groups were not tried." * grouping.hides
        return Absence(kind="direct", attribute=name, text=text + untried)
    removals = evidence.depth.removals
    at = next(n for n, each in enumerate(removals) if each[:2] == (SET_ATTRIBUTE, attribute.number))
    losers, gainers = map(
        Counter, zip(*(_sides(evidence, attribute, s) for _, s in changed), strict=True)
    )
    places = {
        attribute.label(each[name]): at
        for at, each in enumerate(grouping.groups)
        if each[name] in attribute.values
    }
    labels = sorted(places, key=lambda label: gainers[label] - losers[label])
    pair = grouping.only([places[labels[0]], places[labels[-1]]])
    figures, share = figures_without(evidence, pair, evidence.gains(at)), len(changed) / len(swaps)
    against, favouring = losers[labels[0]], gainers[labels[-1]]
    way = "in no one direction"
    if (most := max(against, favouring)) >= _MOSTLY * len(changed):
        side, values = ("against", pair.groups[0]) if most == against else ("for", pair.groups[1])
        way = f"{'always' if most == len(changed) else 'mostly'} {side} {quote(str(values[name]))}"
    text = f"{_tried(name, swaps)} That changed {percent(share)} of those decisions, {way}."
    if len(evidence.examined) >= LEAST_EXAMINED:
        text += f" If everyone had the same {name}, {closing(figures)}"
        figures["values"] = bars_of(figures, f"With the same {name} for all")
    else:
        figures |= {"ratio_without": None, "gap_share": None, "measure": "Share of decisions"}
        figures["values"] = [Measured(label=f"Changed by {name} alone", value=share)]
    changed.sort(key=lambda each: -abs(each[1].before - each[1].after))
    clearest = first_distinct((line, swap.person, swap) for line, swap in changed)
    return Finding(
        kind="direct",
        title=f"The system's decisions depend on {name} itself",
        text=text,
        decisions_changed=share,
        examples=[_swap_example(evidence, name, line, swap) for line, _, swap in clearest],
        **figures,
    )


def _tried(name: str, swaps: list[tuple[int, Swap]]) -> str:
    return (
        f"In {len(swaps):,} cases, someone who just made it or just missed was given another "
        f"{name} and nothing else."
    )


def _sides(evidence: Evidence, attribute: Attribute, swap: Swap) -> tuple[int, int]:
    """The labels under which the person does worse, and better."""
    own = evidence.network.kept_attributes().label_of(swap.person, attribute)
    return (own, swap.label) if swap.after < swap.before else (swap.label, own)


def _leans_one_way(evidence: Evidence, attribute: Attribute, swaps: list[tuple[int, Swap]]) -> bool:
    """A sign test over searches: pure noise would help each value as often as it hurts it."""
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
