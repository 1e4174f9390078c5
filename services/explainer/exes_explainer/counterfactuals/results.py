"""Run the method that a request names, confirm its answers, and put them into words."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from exes_client.schemas.explanations import (
    Change,
    Counterfactual,
    ExplanationRequest,
    Reason,
    Space,
)
from exes_core.arrays import Ints
from exes_core.edits import KEYWORD_OPS, EditSets, Op
from exes_core.focus import Subject
from exes_core.probes import Outcomes
from exes_core.wording.phrases import counted
from exes_explainer.counterfactuals.auto import auto
from exes_explainer.counterfactuals.beam import beam, beam_candidates
from exes_explainer.counterfactuals.choosing import Found
from exes_explainer.counterfactuals.exhaustive import exhaustive
from exes_explainer.counterfactuals.search import Goal, Search
from exes_explainer.counterfactuals.space import EditSpace, constrained_ops, has_levels, usual_ops
from exes_explainer.counterfactuals.sweeping import sweep_cost
from exes_explainer.defaults import common_radius, radius_for
from exes_explainer.edits.listing import Scope
from exes_explainer.edits.rules import Rules
from exes_explainer.prober import Prober
from exes_explainer.wording import Wording, rank_or_none

_LEADING = 200
_LEAST_LISTED = 20_000
_MOST_LISTED = 2_000_000
_PHRASES = {
    Op.ADD_SKILL: "adding any skill to {near}{graded}",
    Op.REMOVE_SKILL: "removing any skill from {near}",
    Op.SET_SKILL_LEVEL: "moving {levelled} of {near} to a {way} {level}",
    Op.ADD_COLLABORATION: "adding a collaboration between {near} and anyone else",
    Op.REMOVE_COLLABORATION: "removing any collaboration with both ends at {near}",
    Op.ADD_KEYWORD: "adding any skill to the query",
    Op.REMOVE_KEYWORD: "removing any keyword from the query",
}


def counterfactual_fields(
    subject: Subject, prober: Prober, request: ExplanationRequest, wording: Wording
) -> dict[str, Any]:
    """The fields of an `Explanation` that belong to counterfactuals."""
    selected = bool(prober.base["selected"])
    asked = constrained_ops(usual_ops(subject, request.overs, selected), request.constraints)
    ops = [op for op in asked if op in subject.case.system.traits.responds_to]
    if ops != asked:
        wording.note_ignored(set(asked) - set(ops))
        if not ops:
            return {"reason": "ignored_edits", "counterfactuals": []}
    search, rules = open_search(subject, prober, request, ops)
    found = run_method(search, subject, request)
    return search_fields(search, found, subject, request, ops, rules, wording)


def search_fields(
    search: Search,
    found: Sequence[Found],
    subject: Subject,
    request: ExplanationRequest,
    ops: Sequence[Op],
    rules: Rules,
    wording: Wording,
) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "counterfactuals": confirmed(search, found, wording),
        "space": describe_space(search, subject, ops, request.radius, rules),
        "radius": common_radius(ops, request.radius),
    }
    if search.space.left_out:
        wording.notes.append(
            f"The space is too large to list: the {counted(search.space.left_out, 'edit')} that "
            "promised least were left out. A larger `budget` lists more."
        )
    if not found:
        fields["reason"] = explain_failure(search, request, rules, wording)
        if search.nearest_miss is not None:
            outcomes = search.prober.confirm(
                EditSets.from_lists(search.space.edits, [search.nearest_miss])
            )
            fields["nearest_miss"] = _change(search, search.nearest_miss, outcomes, 0, wording)
    return fields


def open_search(
    subject: Subject, prober: Prober, request: ExplanationRequest, ops: Sequence[Op]
) -> tuple[Search, Rules]:
    space, rules = open_space(subject, prober, request, ops, bool(prober.base["selected"]))
    return Search(prober, space, goal_of(request)), rules


def goal_of(request: ExplanationRequest) -> Goal:
    return Goal(request.answers, request.max_edits, request.constraints.max_cost or np.inf)


def open_space(
    subject: Subject, prober: Prober, request: ExplanationRequest, ops: Sequence[Op], selected: bool
) -> tuple[EditSpace, Rules]:
    rules = Rules.of(subject.network, subject.case.inquiry.query, request.constraints)
    limit = int(np.clip(prober.budget * 0.9, _LEAST_LISTED, _MOST_LISTED))
    scope = Scope(subject, rules, selected, request.radius, limit, prober.leading(_LEADING))
    return EditSpace.of(scope, ops), rules


def confirmed(search: Search, found: Sequence[Found], wording: Wording) -> list[Counterfactual]:
    if not found:
        return []
    sets = EditSets.from_lists(search.space.edits, [each.rows for each in found])
    outcomes = search.prober.confirm(sets)
    return [
        Counterfactual(
            **dict(_change(search, each.rows, outcomes, row, wording)),
            minimality=each.minimality,
            tie=search.prober.decision.tie(outcomes, row),
        )
        for row, each in enumerate(found)
    ]


def run_method(search: Search, subject: Subject, request: ExplanationRequest) -> list[Found]:
    if request.method == "beam":
        candidates = beam_candidates(search, subject, request.beam_features)
        return beam(search, candidates, request.beam_width)
    return exhaustive(search) if request.method == "exhaustive" else auto(search)


def _change(search: Search, rows: Ints, outcomes: Outcomes, row: int, wording: Wording) -> Change:
    prober, space = search.prober, search.space
    before = prober.decision.picked(prober.unedited, 0)
    after = prober.decision.picked(outcomes, row)
    ranks = [] if outcomes.ranks is None else outcomes.ranks[row].tolist()
    rank, versus_rank = (rank_or_none(each, prober.case.network) for each in [*ranks, 0, 0][:2])
    return Change(
        edits=wording.edits(space.edits.take(rows)),
        plausibilities=space.plausibility[rows].tolist(),
        plausibility=float(space.plausibility[rows].prod()),
        cost=float(space.cost[rows].sum()),
        rank=rank,
        versus_rank=versus_rank,
        picked=wording.people(after),
        joins=wording.people(sorted(set(after) - set(before), key=after.index)),
        leaves=wording.people(sorted(set(before) - set(after), key=before.index)),
    )


def describe_space(
    search: Search, subject: Subject, ops: Sequence[Op], radius: int | None, rules: Rules
) -> Space:
    named = bool(subject.network.levels)
    level = "named level" if named else "weight, in doublings"
    words = {
        "level": level,
        "levelled": "any skill" if named else "a query skill",
        "way": "lower" if search.prober.base["selected"] else "higher",
        "graded": f", at the usual level or for a query skill at a higher {level}"
        * has_levels(subject),
    }
    phrases = [_PHRASES[op].format(near=_near(radius_for(op, radius)), **words) for op in ops]
    description = f"Up to {counted(search.goal.max_edits, 'edit')}: {'; '.join(phrases) or 'none'}"
    if rules.restrict:
        description += "; within the constraints"
    return Space.model_validate(
        {
            "description": f"{description}.",
            "operations": [op.label for op in ops],
            "edits": len(search.space) + search.space.left_out,
            "left_out": search.space.left_out,
            "examined": len(search.space) - sweep_cost(search, 1),
            "swept_size": search.swept_size,
        }
    )


def _near(radius: int) -> str:
    named = {0: "the person", 1: "the person or a collaborator"}
    return named.get(radius, f"people within {radius} steps of the person")


def explain_failure(
    search: Search, request: ExplanationRequest, rules: Rules, wording: Wording
) -> Reason:
    reason: Reason
    most, swept = search.goal.max_edits, search.swept_size
    finished = swept == most or (
        search.least_cost(swept + 1) == np.inf and not search.space.left_out
    )
    if search.prober.late:
        reason, note = "deadline", "Time ran out first."
    elif finished and rules.restrict:
        reason, note = "constraints", "None exists within the constraints. Loosen them."
    elif finished:
        wider = (
            "`max_edits`" if set(search.space.edits.op) <= KEYWORD_OPS else "`max_edits`, `radius`"
        )
        reason, note = "space", f"None exists in this space. Widen {wider} or `over`."
    elif request.method == "beam" and search.left:
        reason, note = "pruning", "`beam` tries only a few features. Use the method `auto`."
    else:
        ruled_out = f"None exists with up to {counted(swept, 'edit')}, but " if swept else ""
        reason = "budget"
        note = f"{ruled_out}the budget is too small to try every set of up to {most}."
    wording.notes.append(f"No counterfactual was found. {note[0].upper()}{note[1:]}")
    return reason
