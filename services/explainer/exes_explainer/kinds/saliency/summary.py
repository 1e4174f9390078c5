"""The few Shapley values that a summary names, with whose they are."""

from collections.abc import Iterator, Sequence

import numpy as np

from exes_client.schemas.explanations import Explanation
from exes_client.schemas.kinds.saliency import Attribution
from exes_core.arrays import Floats
from exes_core.cleaning import skill_key
from exes_core.edits import SKILLS
from exes_core.wording.phrases import Names, Sentence, amount, listed, quote
from exes_explainer.kinds.saliency.wording import label_of
from exes_explainer.shapley.leaders import clear_of_zero, leaders


def named(result: Explanation) -> list[Attribution]:
    values = result.attributions or []
    if any(each.stands_out is not None for each in values):
        return [each for each in values if each.stands_out]
    return [values[at] for at in leaders(*_columns(values))]


def _columns(values: Sequence[Attribution]) -> tuple[Floats, Floats]:
    return np.array([each.value for each in values]), np.array([each.stderr for each in values])


def effect_sentences(result: Explanation) -> Iterator[Sentence]:
    decision, versus = result.decision, result.versus
    if decision and decision.matches_nothing and not decision.score and not versus:
        return  # Whatever moves them then only reorders people who tie at nothing.
    leads = ["What helps most", "What holds them back most"]
    if versus:
        leads = [f"In {name}'s favour" for name in (result.name, versus.name)]
    chosen, names = named(result), Names.of(result)
    for code, sign, lead in zip(("helped_by", "held_back_by"), (1, -1), leads, strict=True):
        if side := [each for each in chosen if each.value * sign > 0]:
            yield Sentence(code, f"{lead}: {_phrases(side, result, names)}.")
    if not chosen and clear_of_zero(*_columns(result.attributions or [])):
        yield Sentence("none_stands_out", "Many things count a little, and none stands out.")
    elif not chosen:
        yield Sentence("no_clear_effect", "Nothing that was examined has a clear effect.")


def _phrases(attributions: Sequence[Attribution], result: Explanation, names: Names) -> str:
    """Features of a kind are named together."""
    groups: dict[tuple[str, str], list[str]] = {}
    for each in attributions:
        label = label_of(each, result, names)
        if each.over == SKILLS.name and (result.person or "", label.short) in names.levels:
            whose = _compared if result.versus else _whose
            groups.setdefault(("", ""), []).append(whose(each, label.short, result, names))
        else:
            groups.setdefault((label.one, label.several), []).append(label.name)
    return "; ".join(
        f"{leads[len(items) > 1]} {listed(items)}" if leads[0] else "; ".join(items)
        for leads, items in groups.items()
    )


def _whose(each: Attribution, skill: str, result: Explanation, names: Names) -> str:
    level = names.levels[result.person or "", skill]
    lent = (each.through_collaborators or 0) * each.value > 0.5 * each.value**2
    own = quote(skill) + (f" ({amount(level, names.unit)})" if level and names.unit else "")
    if level is None or lent:
        text = f"their colleagues' {quote(skill)}"
        if each.value < 0 and each.rivals:
            return f"{text}, since some of those colleagues are picked in their place"
        if each.value > 0:
            return f"{text}, which this search counts too" + (
                ", as well as their own" * bool(level)
            )
    else:
        text = f"their own {own}"
    asked = {
        getattr(item, "skill", item) for item in [*result.query, *(result.skills_from_text or [])]
    }
    if each.value < 0 and skill_key(skill) not in {skill_key(str(name)) for name in asked}:
        return f"{text}, which was not asked for, and which this system counts against a match"
    return text


def _compared(each: Attribution, skill: str, result: Explanation, names: Names) -> str:
    """The favoured one's level comes first."""
    assert result.versus is not None and result.person is not None
    people = [result.person, result.versus.person][:: 1 if each.value > 0 else -1]
    first, second = (names.levels.get((person, skill)) for person in people)
    if first is None and second is None:
        return f"{quote(skill)}, which neither has, but colleagues do"
    if names.unit is None:
        have = "both have" if first and second else f"only {names[people[bool(second)]]} has"
        return f"{quote(skill)}, which {have}"
    own, other = (amount(level, names.unit) if level else "none" for level in (first, second))
    return f"{quote(skill)} ({own} against {other})"
