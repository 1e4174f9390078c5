"""Numbers, people, edits and features as parts of sentences."""

import re
from collections.abc import Callable, Iterable, Sequence

from exes_client.schemas.common import CollaborationEdit, Edit, KeywordEdit, Person, QuerySkill
from exes_client.schemas.explanations import Attribution, Change, Explanation, SkillFeature
from exes_client.schemas.questions import Condition, Rule
from exes_core.wording.typed import join_commas

Z95 = 1.96
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


class Names(dict[str, str]):
    """Names by id. Someone whom a result does not name stays unnamed."""

    def __init__(self, people: Iterable[Person]) -> None:
        super().__init__((person.person, person.name) for person in people)

    def __missing__(self, person: str) -> str:
        return "a colleague"


def printable(text: str) -> str:
    """Without the characters that drive a terminal, reverse a line or are illegal in XML."""
    return _CONTROL.sub("\ufffd", text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str], word: str = "and", most: int = 5) -> str:
    if len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return f" {word} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 999.5 else f"{round(value, 9) + 0.0:.3g}"


def signed(value: float) -> str:
    return f"{'+' if round(value, 9) > 0 else ''}{number(value)}"


def percent(share: float) -> str:
    """Never rounded to all or to none."""
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def level_phrase(level: str | float) -> str:
    return level if isinstance(level, str) else f"{level:g}"


def quote(skill: str) -> str:
    return f"“{skill}”"


def query_phrase(query: Sequence[str | QuerySkill]) -> str:
    """As it would be typed."""
    return join_commas([item if isinstance(item, str) else _keyword(item) for item in query])


def _keyword(item: QuerySkill) -> str:
    least = "" if item.least_level is None else f">={level_phrase(item.least_level)}"
    weight = f"{item.weight:f}".rstrip("0").rstrip(".")
    return item.skill + least + ("" if item.weight == 1 else f"^{weight}")


def place(result: Explanation) -> str:
    return "on the team" if result.forms_teams else f"in the top {result.k}"


def at_rank(rank: int | None) -> str:
    return "" if rank is None else f", at rank {rank:,}"


def edit_phrase(edit: Edit, names: Names) -> str:
    adding = edit.op.startswith("add")
    if isinstance(edit, KeywordEdit):
        return f"The search {'also asks' if adding else 'no longer asks'} for {quote(edit.skill)}"
    who = names[edit.person]
    if isinstance(edit, CollaborationEdit):
        return f"{who} {'starts' if adding else 'stops'} working with {names[edit.other]}"
    verb = "has" if edit.op == "set_skill_level" else "gains" if adding else "loses"
    level = "" if edit.level is None else f" at level {level_phrase(edit.level)}"
    return f"{who} {verb} the skill {quote(edit.skill)}{level}"


def fact_phrase(edit: Edit, names: Names) -> str:
    """An addition as something that is already true."""
    if isinstance(edit, CollaborationEdit):
        return f"{names[edit.person]} has worked with {names[edit.other]}"
    who = "The search" if isinstance(edit, KeywordEdit) else names[edit.person]
    return f"{who} has the skill {quote(edit.skill)}"


def change_phrases(change: Change, names: Names) -> list[str]:
    """Advice comes in the customer's own words."""
    return change.steps or [edit_phrase(edit, names) for edit in change.edits]


def move_phrases(joins: Sequence[str], leaves: Sequence[str], names: Names) -> list[str]:
    return [
        f"{listed([names[person] for person in people])} {verb}{'s' * (len(people) == 1)}"
        for people, verb in ((joins, "join"), (leaves, "leave"))
        if people
    ]


def feature_label(attribution: Attribution, result: Explanation, names: Names) -> str:
    """Short enough for a chart."""
    feature = attribution.feature
    if isinstance(feature, SkillFeature):
        among_others = attribution.over == "query" and len(result.over) > 1
        return f"{feature.skill} (keyword)" if among_others else feature.skill
    ends = (feature.person, feature.other)
    return " with ".join(names[end] for end in ends if end != result.person)


def features_phrase(attributions: Sequence[Attribution], result: Explanation, names: Names) -> str:
    """Features of a kind are named together."""
    groups: dict[str, list[str]] = {}
    for each in attributions:
        if isinstance(each.feature, SkillFeature):
            lead = "the keyword" if each.over == "query" else "the skill"
            groups.setdefault(lead, []).append(quote(each.feature.skill))
        else:
            own = result.person in (each.feature.person, each.feature.other)
            lead = "working with" if own else "the work of"
            groups.setdefault(lead, []).append(feature_label(each, result, names))
    plurals = {"the keyword": "the keywords", "the skill": "the skills"}
    return "; ".join(
        f"{plurals.get(lead, lead) if len(items) > 1 else lead} {listed(items)}"
        for lead, items in groups.items()
    )


def effect_writer(result: Explanation) -> Callable[[float], str]:
    """An effect on a yes or no is a change in its chance."""
    return _signed_percent if result.measure == "status" else signed


def _signed_percent(value: float) -> str:
    return f"{value:+.{1 if abs(value) >= 0.001 else 2}%}" if abs(value) >= 5e-5 else "0%"


def measure_phrase(result: Explanation) -> str:
    """What a saliency value is a number of."""
    if result.measure == "status":
        goal = f"being ahead of {result.versus.name}" if result.versus else "being picked"
        return f"what each adds to the chance of {goal}, averaged over mixes of the others"
    unit = "places" if result.measure == "rank" else "points of score"
    return f"{unit} gained{f' on {result.versus.name}' if result.versus else ''}"


def outcome_phrase(value: float, result: Explanation) -> str:
    """A saliency's base value or outcome."""
    if result.measure == "status":
        return f"{'' if value else 'not '}{'ahead' if result.versus else 'picked'}"
    if result.versus:
        return f"lead {signed(value)}"
    return f"rank {-value:,.0f}" if result.measure == "rank" else f"score {number(value)}"


def _condition_phrase(condition: Condition, names: Names) -> str:
    if condition.skill is None:
        verb = "works" if condition.has else "does not work"
        return f"{verb} with {names[condition.other or '']}"
    least = condition.least_level
    level = "" if least is None else f" at level {level_phrase(least)} or above"
    return f"{'has' if condition.has else 'lacks'} {quote(condition.skill)}{level}"


def rule_phrase(rule: Rule, result: Explanation, names: Names) -> str:
    conditions = [_condition_phrase(condition, names) for condition in rule.conditions]
    outcome = f"{'is' if rule.selected else 'is not'} {place(result)}"
    every = listed(conditions, most=len(conditions))
    if rule.role == "general":
        return f"Anyone {f'who {every} ' if every else ''}{outcome}"
    if not conditions:
        return f"{result.name} {outcome} with or without each fact that was varied"
    if rule.role == "sufficient":
        return f"As long as {result.name} {every}, {result.name} {outcome}"
    some = listed(conditions, "or", most=len(conditions))
    return f"{result.name} {outcome} only so long as {result.name} {some}"


def what_if_phrase(
    name: str, picked: tuple[bool, bool], ranks: tuple[int | None, int | None]
) -> str:
    """Each pair is before and after."""
    verb = {
        (False, True): "would be picked",
        (True, False): "would no longer be picked",
        (True, True): "would still be picked",
        (False, False): "would still not be picked",
    }[picked]
    moved = f" instead of {ranks[0]:,}" if all(ranks) and ranks[0] != ranks[1] else ""
    return f"{name} {verb}{at_rank(ranks[1])}{moved}."
