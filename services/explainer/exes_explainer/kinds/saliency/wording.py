"""Shapley values in words."""

from collections.abc import Callable

from exes_client.schemas.explanations import Explanation
from exes_client.schemas.kinds.saliency import Attribution
from exes_core.edits import FAMILIES
from exes_core.edits.features import Label
from exes_core.wording.phrases import Names, listed, number, signed
from exes_core.wording.tables import Table, shown

MOST_NOTABLE = 14
_NOTABLE_SHARE = 0.01
_MEANINGS = {
    "Own": "the part of the effect that comes from their own skill",
    "Via others": "the part that comes from their collaborators'",
}
Z95 = 1.96


def effect_writer(result: Explanation) -> Callable[[float], str]:
    """An effect on a yes or no is a change in its chance."""
    return _signed_percent if result.measure == "status" else signed


def _signed_percent(value: float) -> str:
    return f"{value:+.{1 if abs(value) >= 0.001 else 2}%}" if abs(value) >= 5e-5 else "0%"


def measure_phrase(result: Explanation) -> str:
    """What a saliency value is a number of."""
    if result.measure == "status":
        goal = f"being ahead of {result.versus.name}" if result.versus else "being picked"
        return f"what each adds to the chance of {goal}, averaged over subsets of the others"
    unit = "places" if result.measure == "rank" else "points of score"
    return f"{unit} gained{f' on {result.versus.name}' if result.versus else ''}"


def outcome_phrase(value: float, result: Explanation) -> str:
    """A saliency's base value or outcome."""
    if result.measure == "status":
        return f"{'' if value else 'not '}{'ahead' if result.versus else 'picked'}"
    if result.versus:
        return f"lead {signed(value)}"
    return f"rank {-value:,.0f}" if result.measure == "rank" else f"score {number(value)}"


def notable(result: Explanation) -> list[Attribution]:
    """The first attributions: those large enough to see beside the largest."""
    first = (result.attributions or [])[:MOST_NOTABLE]
    return [each for each in first if abs(each.value) > _NOTABLE_SHARE * abs(first[0].value)]


def label_of(attribution: Attribution, result: Explanation, names: Names) -> Label:
    return FAMILIES.named(attribution.over).label(attribution.feature, result.person, names)


def feature_label(attribution: Attribution, result: Explanation, names: Names) -> str:
    """Short enough for a chart."""
    label = label_of(attribution, result, names)
    return label.short + label.mark * (len(result.over) > 1)


def scale(result: Explanation) -> str:
    """How to read a saliency's values."""
    base, outcome = (outcome_phrase(v or 0, result) for v in (result.base_value, result.outcome))
    ends = f"With all these factors, the result is “{outcome}”. With none, it is “{base}”."
    if result.base_value == result.outcome:
        ends = "Together, these factors cancel out."
    shared = any(each.through_collaborators for each in result.attributions or [])
    whose = " A skill counts whether they or a collaborator has it." * shared
    return f"{ends} The numbers are {measure_phrase(result)}.{whose}"


def left_out(result: Explanation) -> str:
    """What became of the factors that are not notable, or '' if there are none."""
    rest = (result.attributions or [])[len(notable(result)) :]
    zeros = sum(not each.value for each in rest)
    counts = {
        "smaller": len(rest) - zeros,
        "with no effect": zeros,
        "not examined": result.unexamined.count if result.unexamined else 0,
    }
    parts = [f"{count:,} {what}" for what, count in counts.items() if count]
    return f"Other factors: {listed(parts)}." if parts else ""


def effect_table(result: Explanation) -> Table:
    write, names = effect_writer(result), Names.of(result)
    rows = [
        (
            feature_label(each, result, names),
            shown(each.value, write),
            shown(each.stderr or None, lambda stderr: write(stderr).lstrip("+")),
            shown(each.own, write),
            shown(each.through_collaborators, write),
        )
        for each in result.attributions or []
    ]
    columns = ["Factor", "Effect", "Std. error", "Own", "Via others"]
    return Table("effects", "Effects", columns, rows, _MEANINGS)
