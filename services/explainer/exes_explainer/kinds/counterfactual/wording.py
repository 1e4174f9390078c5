"""Counterfactuals in words."""

from collections.abc import Iterator, Sequence

from exes_client.schemas.edits import PhraseEdit, WorkEdit
from exes_client.schemas.explanations import Explanation
from exes_client.schemas.kinds.counterfactual import Change, Counterfactual
from exes_core.edits.dispatch import edit_phrase
from exes_core.wording.phrases import (
    Names,
    Sentence,
    at_rank,
    counted,
    listed,
    move_phrases,
    place,
    quote,
)
from exes_core.wording.tables import Cell, Table, share
from exes_explainer.effort import LONG_WAY

_NAMED = 3
MINIMALITY = {
    "proven": "proven smallest",
    "irreducible": "no edit can be dropped",
    "unchecked": "size not checked",
}
_MEANINGS = {
    "Plausibility": "how well the change fits what is on record",
    "Holds": "the share of fresh runs of the system that gave this result",
    "Robustness": "how often it still works after small changes elsewhere",
    "Disruption": "how much everyone else moves",
    "Generality": "how often it works for similar people",
}


def change_sentences(result: Explanation) -> Iterator[Sentence]:
    for best in (result.counterfactuals or [])[:1]:
        steps = [phrase.rstrip(".") for phrase in change_phrases(best, Names.of(result))]
        if len(best.edits) > 1 and (together := _works_together(best, Names.of(result))):
            steps = [together]
        if len(steps) > _NAMED:
            steps = [*steps[:2], f"and {len(steps) - 2} more"]
        size = "One change" if len(best.edits) == 1 else f"{len(best.edits)} changes together"
        text = f"{size} would {flip_phrase(result, best)}: {'; '.join(steps)}."
        yield Sentence("would_flip", text)
        if all(isinstance(edit, PhraseEdit) for edit in best.edits) and not best.picked:
            yield Sentence(
                "nothing_left", "That leaves nothing to search for, so nobody is picked."
            )
        if best.holds is not None and best.runs:
            held = f"{round(best.holds * best.runs)} of {counted(best.runs, 'run')}"
            yield Sentence("holds", f"That held in {held}.")
        if (first := result.reranks) and (best.rank or 0) > first.depth and not result.versus:
            yield Sentence("not_retrieved_then", "They would then not reach the re-ranking.")
        if best.tie:
            yield Sentence("flips_on_tie", "That result rests on a tie.")
        if best.minimality == "proven" and len(best.edits) > 1:
            scope = result.space.scope if result.space else None
            fewer = f"changes to {scope}" if scope else "such changes"
            yield Sentence("proven_smallest", f"No fewer {fewer} would do it.")
        if (best.effort or 0) >= LONG_WAY:
            yield Sentence("long_way", "That is a long way to go.")
    miss, rank = result.nearest_miss, result.decision and result.decision.rank
    if miss and miss.rank and miss.rank != rank and not result.counterfactuals:
        yield Sentence("nearest_miss", f"The closest attempt reaches rank {miss.rank:,}.")


def _works_together(change: Change, names: Names) -> str | None:
    """One person's works, all added or all removed, are named in one breath."""
    edits = [edit for edit in change.edits if isinstance(edit, WorkEdit)]
    if change.steps or len(edits) < len(change.edits) or len({(e.op, e.person) for e in edits}) > 1:
        return None
    verb = f"does {len(edits)} more works, like" if edits[0].op == "add_work" else "had no part in"
    titles = [quote(names.title(edit.work)) for edit in edits]
    return f"{names[edits[0].person]} {verb} {listed(titles, most=_NAMED)}"


def change_phrases(change: Change, names: Names) -> list[str]:
    """Advice comes in the customer's own words."""
    return change.steps or [edit_phrase(edit, names) for edit in change.edits]


def flip_phrase(result: Explanation, change: Change) -> str:
    """What a counterfactual would do."""
    if result.versus:
        return "reverse that"
    if change.queries:
        won = sum(outcome.selected for outcome in change.queries)
        return f"get them picked in {won} of the {len(change.queries)} searches"
    decision = result.decision
    firmly = "firmly " if decision and decision.noise and decision.noise.toss_up else ""
    if decision and decision.selected:
        where = "off the team" if result.forms_teams else f"out of the top {result.k}"
        return f"take them {firmly}{where}{at_rank(change.rank).replace(' at ', ' to ')}"
    return f"put them {firmly}{place(result)}{at_rank(change.rank)}"


def change_tables(result: Explanation) -> Iterator[Table]:
    yield _changes("changes", "Changes", result.counterfactuals or [], result)
    if result.nearest_miss:
        yield _changes("nearest_miss", "The closest attempt", [result.nearest_miss], result)


def _changes(name: str, title: str, changes: Sequence[Change], result: Explanation) -> Table:
    columns = ["Change", "New rank", "Other's rank", "Team", "Searches won", "Plausibility", "Cost"]
    columns += ["Robustness", "Disruption", "Generality", "Holds", "Size"]
    teams, names = result.forms_teams, Names.of(result)
    costed = any(change.cost != len(change.edits) for change in changes)
    rows = [
        (
            change_phrases(change, names),
            change.rank,
            change.versus_rank,
            move_phrases(change.joins, change.leaves, names) if teams else None,
            sum(each.selected for each in change.queries) if change.queries else None,
            share(change.plausibility),
            change.cost if costed else None,
            *_verdict(change),
        )
        for change in changes
    ]
    return Table(name, title, columns, rows, _MEANINGS)


def _verdict(change: Change) -> list[Cell]:
    if not isinstance(change, Counterfactual):
        return [None] * 5
    merits = dict(change.merits).values() if change.merits else [None] * 3
    size = MINIMALITY[change.minimality] + (", on a tie" if change.tie else "")
    return [*map(share, merits), share(change.holds), size]
