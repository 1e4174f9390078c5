"""What each kind of explanation found, in a sentence or three."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from exes_client.schemas.explanations import (
    Attribution,
    Change,
    Counterfactual,
    Explanation,
    Reason,
)
from exes_client.schemas.questions import Gap, Rule, Stability
from exes_core.wording.phrases import (
    Z95,
    Names,
    at_rank,
    change_phrases,
    counted,
    fact_phrase,
    features_phrase,
    listed,
    percent,
    place,
    quote,
    rule_phrase,
)

_NAMED = 3
_MOST_NOTABLE = 14
_NOTABLE_SHARE = 0.01
_REASONS: dict[Reason, str] = {
    "not_eligible": "The search left them out from the start, so nothing else counted.",
    "leader": "They lead the team, and so are on it whatever else changes.",
    "ignored_edits": "This system does not look at what was asked about, so that played no part.",
    "no_features": "Nothing of this kind near them has any bearing on it.",
    "space": "No change of the kind and size asked about would alter that.",
    "constraints": "No change within the limits that were set would alter that.",
    "budget": "Nothing was found, but there were too many possibilities to try them all.",
    "pruning": "Nothing was found among the few changes that this method tries.",
    "deadline": "Time ran out before anything was found.",
    "already_selected": "They are already picked, so there is nothing to make up.",
    "imprecise": "No simple rule holds reliably enough.",
    "no_candidates": "Nothing looks missing from the records.",
    "no_effect": "What looks missing from the records would not help.",
    "no_firm_boundary": "No cut-off nearby is firm.",
    "too_few_colleagues": "So few colleagues are involved that their effect is kept private.",
}


class Sentence(NamedTuple):
    code: str
    text: str


def findings(result: Explanation) -> Iterator[Sentence]:
    names = Names(result.people)
    if result.gap:
        yield from _gap(result.gap)
    if result.stability:
        yield from _stability(result, result.stability, names)
    if result.reason:
        yield Sentence(result.reason, _REASONS[result.reason])
    elif result.attributions is not None:
        yield from _effects(result, names)
    if result.counterfactuals:
        yield from _flip(result, result.counterfactuals, names)
    if (miss := result.nearest_miss) and miss.rank and miss.rank != _rank(result):
        yield Sentence("nearest_miss", f"The closest attempt reaches rank {miss.rank:,}.")
    for rule in _first_of_each_role(result.rules or []):
        held = f"This held in {percent(rule.precision)} of {counted(rule.trials, 'trial')}."
        yield Sentence(f"{rule.role}_rule", f"{rule_phrase(rule, result, names)}. {held}")
    for error in (result.data_errors or [])[:1]:
        outcome = f"be {place(result)}" if error.selected else "come closer"
        yield Sentence(
            "possible_data_error",
            f"The records may have missed that {fact_phrase(error.edit, names)} "
            f"({percent(error.likelihood)} likely). If so, {names[error.person]} would "
            f"{outcome}{at_rank(error.rank)}.",
        )


def _first_of_each_role(rules: Sequence[Rule]) -> list[Rule]:
    first: dict[str, Rule] = {}
    for rule in rules:
        first.setdefault(rule.role, rule)
    return list(first.values())


def _rank(result: Explanation) -> int | None:
    return result.decision.rank if result.decision else None


def notable(result: Explanation) -> list[Attribution]:
    """The first attributions: those large enough to see beside the largest."""
    first = (result.attributions or [])[:_MOST_NOTABLE]
    return [each for each in first if abs(each.value) > _NOTABLE_SHARE * abs(first[0].value)]


def _effects(result: Explanation, names: Names) -> Iterator[Sentence]:
    """An effect that could be sampling noise is not named."""
    clear = [each for each in notable(result) if abs(each.value) > Z95 * each.stderr]
    for code, sign, lead in (("helped_by", 1, "helps"), ("held_back_by", -1, "holds them back")):
        if side := [each for each in clear if each.value * sign > 0][:_NAMED]:
            yield Sentence(code, f"What {lead} most: {features_phrase(side, result, names)}.")
    if not clear:
        yield Sentence("no_clear_effect", "Nothing that was examined has a clear effect.")


def _flip(result: Explanation, found: Sequence[Counterfactual], names: Names) -> Iterator[Sentence]:
    best = found[0]
    steps = [phrase.rstrip(".") for phrase in change_phrases(best, names)]
    if len(steps) > _NAMED:
        steps = [*steps[:2], f"and {len(steps) - 2} more"]
    size = "One change" if len(best.edits) == 1 else f"{len(best.edits)} changes together"
    yield Sentence("would_flip", f"{size} would {flip_phrase(result, best)}: {'; '.join(steps)}.")
    if best.tie:
        yield Sentence("flips_on_tie", "That result rests on a tie.")
    if best.minimality == "proven" and len(best.edits) > 1:
        yield Sentence("proven_smallest", "No smaller set of such changes would do it.")
    if result.weighing and len(found) > 1:
        yield Sentence("tradeoffs", f"Of the {len(found)} options, none is best in every way.")


def flip_phrase(result: Explanation, change: Change) -> str:
    """What a counterfactual would do."""
    if result.versus:
        return "reverse that"
    if change.queries:
        won = sum(outcome.selected for outcome in change.queries)
        return f"get them picked in {won} of the {len(change.queries)} searches"
    if result.decision and result.decision.selected:
        where = "off the team" if result.forms_teams else f"out of the top {result.k}"
        return f"take them {where}{at_rank(change.rank).replace(' at ', ' to ')}"
    return f"put them {place(result)}{at_rank(change.rank)}"


def _gap(gap: Gap) -> Iterator[Sentence]:
    if gap.places:
        yield Sentence("places_short", f"They are {counted(gap.places, 'place')} short.")
    common = [each for each in gap.skills if 2 * each.picked_holders > gap.picked]
    if lacking := [quote(each.skill) for each in common if each.level is None]:
        text = f"Most of those picked have {listed(lacking[:_NAMED])}, and they do not."
        yield Sentence("skill_gap", text)


def _stability(result: Explanation, stability: Stability, names: Names) -> Iterator[Sentence]:
    if stability.firmness is not None:
        picked = "The team" if result.forms_teams else f"The top {result.k}"
        share = f"{percent(stability.firmness)} of {stability.trials:,} small random changes"
        yield Sentence("firmness", f"{picked} stayed the same under {share}.")
    if near := [names[each.person] for each in stability.standings if each.distance == 1]:
        text = f"A single change could flip the outcome for {listed(near, most=_NAMED)}."
        yield Sentence("near_boundary", text)
    if stability.suggested_k not in (None, result.k):
        text = f"A top {stability.suggested_k} would have a firm cut-off."
        yield Sentence("suggested_k", text)
