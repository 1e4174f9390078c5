"""Skills and collaborations that the network has probably missed, and that cost someone a place."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from exes_client.schemas.common import Findings
from exes_client.schemas.kinds.data_errors import DataError, DataErrors
from exes_core.arrays import Floats, Ints
from exes_core.edits import ADD_COLLABORATION, ADD_SKILL, NOBODY, EditSets, EditTable, Operation
from exes_core.edits.dispatch import cell_keys
from exes_core.pruner import Pruner
from exes_core.selection import best_first
from exes_explainer.counterfactuals.restrictions import Restrictions
from exes_explainer.counterfactuals.space import constrained_ops
from exes_explainer.criteria import Readings
from exes_explainer.privacy import LEAST_POOLED
from exes_explainer.prober import Prober
from exes_explainer.shapley.games import Unfinished
from exes_explainer.study import NoAnswer, Study

ADDITIONS = (ADD_SKILL, ADD_COLLABORATION)
_CONTENDERS = 100
_FACTS_EACH = 50
_MOST_FACTS = 1500
_LEAST_LIKELY = 0.01
"""Calling anything less likely a possible error would mislead."""


@dataclass(frozen=True)
class _Finding:
    prober: Prober
    edit: EditTable
    likelihood: float
    effect: float
    reading: Readings


def find_errors(study: Study) -> Findings:
    request = study.request
    if request.person is not None and study.selected:
        return study.nothing("already_selected", "This person is picked already.")
    if request.shared and 0 < len(study.network.collaborators(study.focus.person)) < LEAST_POOLED:
        raise NoAnswer("too_few_colleagues")  # What looks missing is what colleagues have.
    ops = study.heeded(constrained_ops(study.operations(ADDITIONS), request.constraints))
    edits, likelihood = _suspects(study, ops)
    if not len(edits):
        return study.nothing("no_candidates", "Nothing in the network looks missing here.")
    findings: list[_Finding] = []
    with suppress(Unfinished):
        for person in dict.fromkeys(edits.person.tolist()):
            rows = edits.person == person
            findings += _findings(study, person, edits.take(rows), likelihood[rows])
    if not findings and study.late:
        raise Unfinished
    if not findings:
        return study.nothing("no_effect", "None of the likeliest missing facts would have helped.")
    findings.sort(key=lambda finding: -finding.likelihood * finding.effect)
    # A collaboration that would help both of its ends is one error.
    firsts = np.unique([cell_keys(finding.edit)[0] for finding in findings], return_index=True)[1]
    kept = sorted(firsts)[: request.answers]
    return DataErrors(data_errors=[_error(study, findings[row]) for row in kept])


def _suspects(study: Study, ops: list[Operation]) -> tuple[EditTable, Floats]:
    """As many as the budget allows, the likeliest first."""
    request, network, pruner = study.request, study.network, study.pruner
    limits = Restrictions.of(network, study.case.inquiry.query, request.constraints)
    one = np.array([study.focus.person])
    people = study.contenders(_CONTENDERS) if request.person is None else one
    people = people[limits.open_people(people)]
    parts = [_missing(pruner, op, people, network.usual_weight) for op in ops]
    edits = EditTable.join(table for table, _ in parts)
    likelihood = np.concatenate([np.zeros(0), *(values for _, values in parts)])
    skill = edits.op == ADD_SKILL
    allowed = ~limits.forbidden(edits.target)
    allowed[skill] = limits.open_skills[edits.target[skill]]
    allowed &= likelihood >= _LEAST_LIKELY
    rows = np.flatnonzero(allowed & limits.permits(edits, likelihood, limits.cost(edits)))
    # A skill of the query is guessed to have several times the effect of anything else.
    promise = likelihood * np.where(skill & np.isin(edits.target, study.focus.asked), 5, 1)
    rows = rows[best_first(promise[rows], _MOST_FACTS)]
    # Each new person costs one more probe.
    costs = np.ones(len(rows), int)
    costs[np.unique(edits.person[rows], return_index=True)[1]] = 2
    rows = rows[np.cumsum(costs) <= study.left]
    return edits.take(rows), likelihood[rows]


def _missing(
    pruner: Pruner, op: Operation, people: Ints, weight: float
) -> tuple[EditTable, Floats]:
    find = pruner.missing_skills if op == ADD_SKILL else pruner.missing_links
    targets, likelihood = find(people, _FACTS_EACH)
    row, column = np.nonzero(targets != NOBODY)
    edits = EditTable.of(op, people[row], targets[row, column], weight if op == ADD_SKILL else 1)
    return edits, likelihood[row, column]


def _findings(study: Study, person: int, edits: EditTable, likelihood: Floats) -> list[_Finding]:
    prober = study.watch(study.selection(person), 1)
    readings = study.read(prober, EditSets.from_rows(edits, np.arange(len(edits))[:, None]))
    effect = _effect(prober, readings, study.case.k)
    if study.request.shared and not prober.base["rank"]:
        effect = readings["selected"].astype(float)  # A share of the margin would give it away.
    return [
        _Finding(prober, edits.take(np.array([row])), likelihood[row], effect[row], readings[row])
        for row in np.flatnonzero(effect > 0)
    ]


def _effect(prober: Prober, readings: Readings, k: int) -> Floats:
    """1 if the person is then picked. Otherwise the share of the way that they come: in the
    logarithm of the rank, or in a team former's margin."""
    base = prober.base
    if base["rank"]:
        share = np.log(base["rank"] / readings["rank"]) / np.log(max(base["rank"], k + 1) / k)
    else:
        share = (readings["margin"] - base["margin"]) / (abs(base["margin"]) or 1)
    return np.where(readings["selected"], 1, np.minimum(share, 0.99))


def _error(study: Study, finding: _Finding) -> DataError:
    finding.prober.confirm(EditSets.single(finding.edit))
    return DataError(
        person=study.names.person(finding.edit.person[0]),
        edit=study.names.edits(finding.edit)[0],
        likelihood=finding.likelihood,
        effect=finding.effect,
        selected=bool(finding.reading["selected"]),
        rank_before=study.rank_of(finding.prober.base["rank"]),
        rank=study.rank_of(finding.reading["rank"]),
    )
