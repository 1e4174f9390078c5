"""Run the method that a request names, and turn what it found into confirmed results."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from exes_client.schemas.common import Reason
from exes_client.schemas.explanations import ExplanationRequest
from exes_client.schemas.kinds.counterfactual import (
    Change,
    Constraints,
    Counterfactual,
    Counterfactuals,
    Space,
)
from exes_core.arrays import Ints
from exes_core.edits import REMOVE_COLLABORATION, WORKS, EditSets, Operation
from exes_core.edits.dispatch import family_of, on_query
from exes_core.edits.focus import Focus
from exes_core.probes import Outcomes
from exes_core.selection import best_first
from exes_core.wording.phrases import counted, listed
from exes_explainer.counterfactuals.auto import auto
from exes_explainer.counterfactuals.beam import beam, beam_candidates
from exes_explainer.counterfactuals.choosing import Found
from exes_explainer.counterfactuals.exhaustive import exhaustive
from exes_explainer.counterfactuals.search import Goal, Search
from exes_explainer.counterfactuals.space import EditSpace
from exes_explainer.counterfactuals.sweeping import sweep_cost
from exes_explainer.effort import effort_to_gain
from exes_explainer.noisy_prober import FIRM
from exes_explainer.prober import Prober
from exes_explainer.study import Study

_USUAL = 0.7
"""The least share of runs in which a noisy system's answer must hold, if no firm one is found."""
_NOISY_SEARCHES = 3
_WELL_SCREENED = 300


def run_method(search: Search, focus: Focus, request: ExplanationRequest) -> list[Found]:
    if not search.prober.noise:
        return _search(search, focus, request)
    held: list[tuple[Found, float]] = []
    for _ in range(_NOISY_SEARCHES):
        if not (found := _search(search, focus, request)):
            break
        held += zip(found, _shares(search, found), strict=True)
        if any(share >= FIRM for _, share in held):
            held = [(each, share) for each, share in held if share >= FIRM]
            break
        search.start_again()  # Those no longer count as flips, so it looks past them.
    held.sort(key=lambda pair: (pair[0].order[:3] if pair[1] >= FIRM else (), -pair[1]))
    return [
        replace(each, minimality="irreducible") if each.minimality == "proven" else each
        for each, share in held[: search.goal.answers]
        if share >= _USUAL
    ]


def _search(search: Search, focus: Focus, request: ExplanationRequest) -> list[Found]:
    if request.method == "beam":
        candidates = beam_candidates(search, focus, request.beam_features)
        return beam(search, candidates, request.beam_width)
    return exhaustive(search) if request.method == "exhaustive" else auto(search)


def _shares(search: Search, found: list[Found]) -> list[float]:
    """Of fresh runs in which each flips the decision. A panel's seats have tested their own."""
    held = search.prober.held(EditSets.from_lists(search.space.edits, [f.rows for f in found]))
    before = search.prober.base["selected"]
    return [each.share * (each.selected != before) for each in held] if held else [1.0] * len(found)


def goal_of(request: ExplanationRequest) -> Goal:
    return Goal(request.answers, request.max_edits, request.constraints.max_cost or np.inf)


def results_of(
    study: Study,
    search: Search,
    found: Sequence[Found],
    ops: Sequence[Operation],
    space: EditSpace | None = None,
) -> Counterfactuals:
    """`space` holds the rows of `found`, if the search's own does not."""
    changes = confirmed(study, search.prober, space or search.space, found)
    results = Counterfactuals(counterfactuals=changes, space=describe_space(study, search, ops))
    study.record_radius(ops)
    if search.space.left_out:
        left_out = counted(search.space.left_out, "change")
        study.note(
            f"The {left_out} that promised least were not tried.", "Raise `budget` for more."
        )
    if not found:
        results.reason = explain_failure(study, search)
        if (miss := search.nearest_miss) is not None:
            outcomes = search.prober.confirm(EditSets.from_lists(search.space.edits, [miss]))
            results.nearest_miss = _change(study, search.prober, search.space, miss, outcomes, 0)
    return results


def confirmed(
    study: Study, prober: Prober, space: EditSpace, found: Sequence[Found]
) -> list[Counterfactual]:
    if not found:
        return []
    found = found[: study.time_for(len(found))]
    sets = EditSets.from_lists(space.edits, [each.rows for each in found])
    outcomes, held = prober.confirm(sets), prober.held(sets)
    return [
        Counterfactual(
            **dict(_change(study, prober, space, each.rows, outcomes, row)),
            minimality=each.minimality,
            tie=prober.criterion.tie(outcomes, row),
            holds=held[row].share if held else None,
            runs=held[row].runs if held else None,
        )
        for row, each in enumerate(found)
    ]


def _change(
    study: Study, prober: Prober, space: EditSpace, rows: Ints, outcomes: Outcomes, row: int
) -> Change:
    names = study.names
    before = prober.criterion.picked(prober.unedited, 0)
    after = prober.criterion.picked(outcomes, row)
    ranks = [] if outcomes.ranks is None else outcomes.ranks[row].tolist()
    rank, versus_rank = map(study.rank_of, [*ranks, 0, 0][:2])
    return Change(
        edits=names.edits(space.edits.take(rows)),
        plausibilities=space.plausibility[rows].tolist(),
        plausibility=float(space.plausibility[rows].prod()),
        cost=float(space.cost[rows].sum()),
        effort=effort_to_gain(study.network, space.edits.take(rows)),
        rank=rank,
        versus_rank=versus_rank,
        picked=names.people(after),
        joins=names.people(person for person in after if person not in before),
        leaves=names.people(person for person in before if person not in after),
    )


def describe_space(study: Study, search: Search, ops: Sequence[Operation]) -> Space:
    selected = bool(search.prober.base["selected"])
    phrases = "; ".join(
        family_of(op).describe_space(op, study.focus, selected, _near(op.within(study.radius)))
        for op in ops
    )
    within = "; within the constraints" * _restricted(study)
    return Space(
        description=f"Up to {counted(search.goal.max_edits, 'edit')}: {phrases or 'none'}{within}.",
        scope=_scope(study, ops),
        operations=[op.label for op in ops],
        edits=len(search.space) + search.space.left_out,
        left_out=search.space.left_out,
        examined=len(search.space) - sweep_cost(search, 1),
        swept_size=search.proven_size,
    )


def _scope(study: Study, ops: Sequence[Operation]) -> str:
    families = list(dict.fromkeys(map(family_of, ops)))
    wide = any(op.within(study.radius) for op in ops) and study.network.n_collaborations
    whose = "their or their colleagues'" if wide else "their own"
    parts = [f"the search's {each.noun}" for each in families if each.on_query]
    if nouns := [each.noun for each in families if not each.on_query]:
        parts.insert(0, f"{whose} {listed(nouns, 'or')}")
    return listed(parts, "or") + ", within the limits that were set" * _restricted(study)


def _near(radius: int) -> str:
    named = {0: "the person", 1: "the person or a collaborator"}
    return named.get(radius, f"people within {radius} steps of the person")


def _restricted(study: Study) -> bool:
    """Whether the constraints hold anything but costs, and what confines a subject."""
    asked = study.request.constraints
    usual = Constraints(costs=asked.costs)
    if study.request.shared:
        usual.people, usual.forbidden_operations = asked.people, [REMOVE_COLLABORATION.label]
    return asked.model_dump() != usual.model_dump()


def explain_failure(study: Study, search: Search) -> Reason:
    """The summary words the reason. The note is for whoever can ask differently."""
    most, swept = search.goal.max_edits, search.swept_size
    listed_all = search.least_cost(swept + 1) == np.inf and not search.space.left_out
    if search.prober.late:
        reason, hint = "deadline", "Time ran out first."
    elif search.prober.noise:
        reason, hint = "noise", "None that was tried had a clear effect beside the system's noise."
    elif (swept == most or listed_all) and _restricted(study):
        reason, hint = "constraints", "None exists within the constraints. Loosen them."
    elif swept == most or listed_all:
        wider = "`max_edits`" if on_query(search.space.edits).all() else "`max_edits`, `radius`"
        reason, hint = "space", f"None exists in this space. Widen {wider} or `over`."
    elif study.request.method == "beam" and search.left:
        reason, hint = "pruning", "`beam` tries only a few features. Use the method `auto`."
    elif not _hopeful(search):
        reason, hint = (
            "out_of_reach",
            "The strongest edits fall short. Widen `max_edits` or `over`.",
        )
    else:
        ruled_out = f"None exists with up to {counted(swept, 'edit')}, but t" if swept else "T"
        reason, hint = (
            "budget",
            f"{ruled_out}he budget is too small to try every set of up to {most}.",
        )
    if study.request.shared:
        like = " A new work was taken to be like one of their own." * (WORKS in study.families)
        study.note(f"Only changes to their own record were tried.{like}")
    else:
        study.note(f"No counterfactual was found. {hint}")
    return reason


def _hopeful(search: Search) -> bool:
    """Whether a longer search might find a flip: it stopped short of the promising edits, or the
    strongest would reach the boundary if their gains added up."""
    tried = np.flatnonzero(~np.isnan(search.single_gain))
    if len(tried) < min(len(search.space), _WELL_SCREENED) or search.left < search.goal.max_edits:
        return True
    tried = tried[best_first(search.single_gain[tried], len(tried))]
    firsts = np.sort(np.unique(search.space.cells[tried], return_index=True)[1])
    strongest = search.single_gain[tried[firsts[: search.goal.max_edits]]]
    return bool(strongest.clip(0).sum() >= abs(search.prober.base["margin"]) > 0)
