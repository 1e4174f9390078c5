"""Print an explanation."""

from collections.abc import Mapping

from exes.cli.printing import print_notes, print_table, say
from exes_core.schemas.common import CollaborationEdit, Edit, KeywordEdit
from exes_core.schemas.explanations import Attribution, Change, Explanation, SkillFeature

_ROWS = 15
_BAR = 12
_MEASURES = {"status": "being picked", "rank": "the rank, in places gained", "score": "the score"}

Names = Mapping[str, str]


def show_explanation(result: Explanation) -> None:
    names = {person.person: person.name for person in result.people}
    say(_headline(result), "bold")
    if tie := result.decision.tie:
        say(f"A tie among {tie.people} people decided this, and ids broke it.")
    if result.attributions:
        _show_attributions(result, result.attributions, names)
    if result.counterfactuals:
        _show_counterfactuals(result, names)
    if miss := result.nearest_miss:
        say(f"Nearest miss: {'; '.join(_edit(edit, names) for edit in miss.edits)}.")
        if miss.rank is not None:
            say(f"That reaches rank {miss.rank}.")
    if result.space:
        say(f"Searched {result.space.edits:,} edits. {result.space.description}", "dim")
    print_notes(result)
    say(f"{result.probes:,} probes of {result.system}, by the method {result.method}.", "dim")


def _headline(result: Explanation) -> str:
    decision = result.decision
    verb = "is" if decision.selected else "is not"
    place = "on the team" if result.forms_teams else f"in the top {result.k}"
    rank = "" if decision.rank is None else f", at rank {decision.rank}"
    return f"{result.name} ({result.person}) {verb} {place}{rank}."


def _show_attributions(result: Explanation, attributions: list[Attribution], names: Names) -> None:
    shown = [each for each in attributions if each.value][:_ROWS]
    largest = max((abs(each.value) for each in shown), default=1)
    split = any(each.own is not None for each in shown)
    say(
        f"Effects on {_MEASURES[result.measure or 'status']}: from {result.base_value:.4g} with "
        f"none of these to {result.outcome:.4g} with all."
    )
    rows = [
        [
            _feature(each, names, several=len(result.over) > 1),
            ("+" if each.value > 0 else "-") * max(1, round(_BAR * abs(each.value) / largest)),
            *map(_rounded, (each.value, each.stderr)),
            *map(_rounded, (each.own, each.through_collaborators) if split else ()),
        ]
        for each in shown
    ]
    if rows:
        print_table(["Feature", "", "Value", "Error", *(["Own", "Others'"] if split else [])], rows)
    zeros = sum(not each.value for each in attributions)
    rest = {
        "smaller (see --json)": len(attributions) - zeros - len(shown),
        "zero": zeros,
        "not examined": result.unexamined.count if result.unexamined else 0,
    }
    if counts := [f"{count:,} {what}" for what, count in rest.items() if count]:
        say(f"Other features: {', '.join(counts)}.")


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 4) + 0.0


def _feature(attribution: Attribution, names: Names, several: bool) -> str:
    feature = attribution.feature
    if not isinstance(feature, SkillFeature):
        return f"{names[feature.person]} with {names[feature.other]}"
    return (
        f"{feature.skill} (keyword)" if several and attribution.over == "query" else feature.skill
    )


def _show_counterfactuals(result: Explanation, names: Names) -> None:
    say("Each of these would change that:")
    rows = [
        [
            "\n".join(_edit(edit, names) for edit in each.edits),
            _moves(each, names) if result.forms_teams else each.rank,
            round(each.plausibility, 3),
            each.minimality + (", on a tie" if each.tie else ""),
        ]
        for each in result.counterfactuals or []
    ]
    print_table(["Change", "Team" if result.forms_teams else "Rank", "Plausible", "Minimal"], rows)


def _moves(change: Change, names: Names) -> str:
    joins = [f"{names[person]} joins" for person in change.joins]
    return "\n".join(joins + [f"{names[person]} leaves" for person in change.leaves])


def _edit(edit: Edit, names: Names) -> str:
    adding = edit.op.startswith("add")
    if isinstance(edit, KeywordEdit):
        return f"the query {'gains' if adding else 'loses'} {edit.skill}"
    if isinstance(edit, CollaborationEdit):
        verb = "starts" if adding else "stops"
        return f"{names[edit.person]} {verb} working with {names[edit.other]}"
    verb = "has" if edit.op == "set_skill_level" else "gains" if adding else "loses"
    level = f"{edit.level:g}" if isinstance(edit.level, float) else edit.level
    return f"{names[edit.person]} {verb} {edit.skill}" + (f" at level {level}" if level else "")
