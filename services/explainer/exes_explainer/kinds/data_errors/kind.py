"""Skills and collaborations that the network has probably missed, and that cost someone a place."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from exes_client.schemas.questions import DataError
from exes_core.arrays import Floats, Ints
from exes_core.edits import NOBODY, EditSets, EditTable, Op
from exes_core.protocols import Pruner
from exes_core.selection import best_first
from exes_explainer.counterfactuals.space import OPS_OVER, constrained_ops
from exes_explainer.criteria import Readings
from exes_explainer.edits.rules import Rules
from exes_explainer.prober import Prober
from exes_explainer.shapley.games import Unfinished
from exes_explainer.study import Fields, Study
from exes_explainer.wording import rank_or_none

OPS = frozenset({Op.ADD_SKILL, Op.ADD_COLLABORATION})
_CONTENDERS = 100
_FACTS_EACH = 50
_MOST_FACTS = 1500


@dataclass(frozen=True)
class _Finding:
    prober: Prober
    edit: EditTable
    likelihood: float
    effect: float
    reading: Readings


def data_error_fields(study: Study) -> Fields:
    request = study.request
    if request.person is not None and study.main.base["selected"]:
        return study.nothing("already_selected", "This person is picked already.")
    usual = sorted(op for over in request.overs for op in OPS_OVER[over] & OPS)
    ops = constrained_ops(usual, request.constraints)
    if ops and not (ops := study.heeded(ops)):
        return {"reason": "ignored_edits"}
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
    firsts = np.unique([finding.edit.cells()[0] for finding in findings], return_index=True)[1]
    return {"data_errors": [_error(study, findings[i]) for i in sorted(firsts)[: request.answers]]}


def _suspects(study: Study, ops: list[Op]) -> tuple[EditTable, Floats]:
    """As many as the budget allows, the likeliest first."""
    request, network, pruner = study.request, study.network, study.pruner
    rules = Rules.of(network, study.case.inquiry.query, request.constraints)
    one = np.array([study.subject.person])
    people = study.contenders(_CONTENDERS) if request.person is None else one
    people = people[rules.open_people(people)]
    parts = [_missing(pruner, op, people, network.usual_weight) for op in ops]
    edits = EditTable.join(table for table, _ in parts)
    likelihood = np.concatenate([np.zeros(0), *(values for _, values in parts)])
    skill = edits.op == Op.ADD_SKILL
    allowed = ~rules.forbidden(edits.target)
    allowed[skill] = rules.open_skills[edits.target[skill]]
    rows = np.flatnonzero(allowed & rules.permits(edits, likelihood, rules.cost(edits)))
    # A skill of the query is guessed to have several times the effect of anything else.
    promise = likelihood * np.where(skill & np.isin(edits.target, study.subject.asked), 5, 1)
    rows = rows[best_first(promise[rows], _MOST_FACTS)]
    # Each new person costs one more probe.
    costs = np.ones(len(rows), int)
    costs[np.unique(edits.person[rows], return_index=True)[1]] = 2
    rows = rows[np.cumsum(costs) <= study.left]
    return edits.take(rows), likelihood[rows]


def _missing(pruner: Pruner, op: Op, people: Ints, weight: float) -> tuple[EditTable, Floats]:
    find = pruner.missing_skills if op == Op.ADD_SKILL else pruner.missing_links
    targets, likelihood = find(people, _FACTS_EACH)
    row, column = np.nonzero(targets != NOBODY)
    edits = EditTable.of(op, people[row], targets[row, column], weight if op == Op.ADD_SKILL else 1)
    return edits, likelihood[row, column]


def _findings(study: Study, person: int, edits: EditTable, likelihood: Floats) -> list[_Finding]:
    prober = study.watch(study.selection(person), 1)
    readings = study.read(prober, EditSets.from_rows(edits, np.arange(len(edits))[:, None]))
    effect = _effect(prober, readings, study.case.k)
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
        person=study.wording.person(finding.edit.person[0]),
        edit=study.wording.edits(finding.edit)[0],
        likelihood=finding.likelihood,
        effect=finding.effect,
        selected=bool(finding.reading["selected"]),
        rank_before=rank_or_none(int(finding.prober.base["rank"]), study.network),
        rank=rank_or_none(int(finding.reading["rank"]), study.network),
    )
