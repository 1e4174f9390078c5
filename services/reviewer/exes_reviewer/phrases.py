"""Groups, rates and features as parts of sentences."""

from collections.abc import Mapping
from typing import Any

from exes_client.schemas.reviews import Values
from exes_core.wording.phrases import Names, percent, quote


def group_label(values: Values) -> str:
    return ", ".join(f"{name}: {value}" for name, value in values.items())


def people_of(values: Values) -> str:
    """Describe a group in a phrase that follows "people with"."""
    return " and ".join(f"{name} {quote(str(value))}" for name, value in values.items())


def searches(count: int) -> str:
    return f"{count:,} search{'es' * (count != 1)}"


def two_places(ratio: float) -> str:
    return f"{ratio:.2f}"


def rate_text(rate: float) -> str:
    return f"{100 * rate:#.3g}%".replace(".%", "%")


def feature_phrase(feature: Any, names: Names | None = None) -> str:
    fields = dict(feature)
    if "skill" in fields:
        return f"the skill {quote(fields['skill'])}"
    if names is not None and "work" in fields:
        return f"the work {quote(names.title(fields['work']))}"
    if names is not None and "other" in fields:
        return f"the work of {names[fields['person']]} with {names[fields['other']]}"
    return " ".join(fields.values())


def closing(figures: Mapping[str, Any]) -> str:
    """A clause that says how a removal changes a gap."""
    before, after, share = (figures[name] for name in ("ratio", "ratio_without", "gap_share"))
    moved = (
        f"the ratio of picks for {people_of(figures['group'])} to "
        f"{people_of(figures['against'])} would go from {two_places(before)} to {two_places(after)}"
    )
    moved += " in replays" * figures["measure"].endswith("replays")
    if share is None or share < 0.05:
        return f"{moved}."
    return f"{moved}, which closes {'all' if share >= 0.995 else percent(share)} of the gap."
