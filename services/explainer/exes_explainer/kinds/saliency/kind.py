"""Set up the game that a request asks about, value it, and put the values into words."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from exes_client.errors import BadInput
from exes_client.schemas.explanations import (
    Attribution,
    CollaborationFeature,
    ExplanationRequest,
    Feature,
    Measure,
    Over,
    SkillFeature,
    Unexamined,
)
from exes_core.arrays import Floats
from exes_core.edits import NOBODY, EditTable, Op
from exes_core.focus import Subject
from exes_core.wording.phrases import counted
from exes_explainer.defaults import common_radius, radius_for
from exes_explainer.kinds.saliency.features import all_idle, keyword_players, skill_players
from exes_explainer.kinds.saliency.outward_search import link_players
from exes_explainer.kinds.saliency.own_share import PROBES_PER_CONTEXT, holders, own_parts
from exes_explainer.prober import Prober
from exes_explainer.shapley.estimators import Estimator
from exes_explainer.shapley.games import Estimate, Game, Players, Unfinished
from exes_explainer.shapley.guided import PROBES_PER_PLAYER
from exes_explainer.wording import Wording

_MASKS: dict[Over, Op] = {
    "skills": Op.REMOVE_SKILL,
    "query": Op.REMOVE_KEYWORD,
    "collaborations": Op.REMOVE_COLLABORATION,
}
_OVERS = {op: over for over, op in _MASKS.items()}
_MOST_PLAYERS = 1000
_LEAST_PEOPLE = 100
_UNEXAMINED_LISTED = 200


@dataclass
class _Lineup:
    """Features by what becomes of them."""

    players: Players = field(default_factory=lambda: Players.join([]))
    zeros: list[EditTable] = field(default_factory=list)
    unexamined: list[EditTable] = field(default_factory=list)
    proven_zeros: bool = True

    def limit(self, count: int) -> None:
        """Each kind of feature keeps its most promising, and the kinds take turns."""
        ops = self.players.names.op
        turn = np.zeros(len(ops))
        for op in np.unique(ops):
            turn[ops == op] = np.arange((ops == op).sum())
        kept = np.argsort(np.argsort(turn, kind="stable")) < count
        self.unexamined.append(self.players.names.take(~kept))
        self.players = self.players.take(kept)


def saliency_fields(
    subject: Subject, prober: Prober, request: ExplanationRequest, wording: Wording
) -> dict[str, Any]:
    """The fields of an `Explanation` that belong to saliency."""
    _refuse_missing_measure(prober, request.measure)
    asked = [_MASKS[over] for over in request.overs]
    ops = [op for op in asked if op in subject.case.system.traits.responds_to]
    if ops != asked:
        wording.note_ignored(set(asked) - set(ops))
        if not ops:
            return {"reason": "ignored_edits", "attributions": []}
    estimator, rng = Estimator(request.method, request.seed), np.random.default_rng(request.seed)
    try:
        lineup = _line_up(subject, prober, request, ops, estimator, wording)
        if request.method == "auto":
            _bench_idle(lineup, subject, prober, rng, wording)
        estimate, own = _value(lineup, subject, prober, request.measure, estimator, rng)
    except Unfinished:
        return {"reason": "deadline" if prober.late else "budget", "attributions": []}
    fields = _describe(lineup, estimate, own, wording)
    if estimate.measure != request.measure and request.versus is None:
        wording.notes.append(
            f"The person was picked in {'every' if prober.base['selected'] else 'no'} probe, so "
            f"these values are for their {estimate.measure} instead."
        )
    if not len(lineup.players) and not lineup.zeros:
        fields["reason"] = "no_features"
        wording.notes.append(
            f"No {' or '.join(request.overs)} near this person bear on the outcome."
        )
    return fields | {"radius": common_radius(ops, request.radius)}


def _refuse_missing_measure(prober: Prober, measure: Measure) -> None:
    if measure == "rank" and prober.case.system.traits.forms_teams:
        raise BadInput("A team has no ranks. Use the measure `status`.")
    if measure == "score" and np.isnan(prober.base["score"]):
        raise BadInput("This system gives no scores. Use the measure `status`.")


def _line_up(
    subject: Subject,
    prober: Prober,
    request: ExplanationRequest,
    ops: list[Op],
    estimator: Estimator,
    wording: Wording,
) -> _Lineup:
    lineup, parts = _Lineup(), []
    if Op.REMOVE_KEYWORD in ops:
        parts.append(keyword_players(subject))
    if Op.REMOVE_SKILL in ops:
        near = subject.neighbourhood(radius_for(Op.REMOVE_SKILL, request.radius)).people
        most = max(_LEAST_PEOPLE, prober.budget // 20)
        parts.append(skill_players(subject, near[:most]))
        held = np.unique(subject.network.skills[near].indices)
        beyond = np.setdiff1d(held, parts[-1].names.target)
        lineup.unexamined.append(EditTable.of(Op.REMOVE_SKILL, NOBODY, beyond, 0))
        # Nobody near holds these, so there is nothing to take away and their value is zero.
        absent = np.setdiff1d(subject.asked, held)
        lineup.zeros += [EditTable.of(Op.REMOVE_SKILL, NOBODY, absent, 0)] if len(absent) else []
        if len(near) > most:
            wording.notes.append(
                f"Skills were varied for the {most:,} closest people only; "
                f"{counted(len(near) - most, 'other')} kept theirs."
            )
    if Op.REMOVE_COLLABORATION in ops:
        links, passed = link_players(
            subject,
            prober,
            estimator,
            request.measure,
            radius=radius_for(Op.REMOVE_COLLABORATION, request.radius),
            threshold=0 if request.method == "exhaustive" else request.threshold,
            budget=prober.left // 2,
        )
        parts.append(links)
        lineup.unexamined.append(passed)
    lineup.players = Players.join(parts)
    return lineup


def _bench_idle(
    lineup: _Lineup, subject: Subject, prober: Prober, rng: np.random.Generator, wording: Wording
) -> None:
    names = lineup.players.names
    suspects = (names.op == Op.REMOVE_SKILL) & ~np.isin(names.target, subject.asked)
    if 2 ** len(names) <= prober.left or not suspects.any():
        return
    if all_idle(Game(lineup.players, prober), suspects, min(prober.left // 4, 256), rng):
        lineup.zeros.append(names.take(suspects))
        lineup.players, lineup.proven_zeros = lineup.players.take(~suspects), False
        wording.notes.append(
            "Skills outside the query changed nothing in any probe, so their value is zero."
        )


def _value(
    lineup: _Lineup,
    subject: Subject,
    prober: Prober,
    measure: Measure,
    estimator: Estimator,
    rng: np.random.Generator,
) -> tuple[Estimate, Floats]:
    budget = prober.left + 1  # The full coalition is the unedited probe, which is already paid for.
    if 2 ** len(lineup.players) > budget:
        shared = int(np.logical_and(*holders(lineup.players, subject.person)).sum())
        budget -= min(budget // 10, 2 * PROBES_PER_CONTEXT * shared)
        if estimator.method != "exhaustive":
            lineup.limit(min(_MOST_PLAYERS, budget // PROBES_PER_PLAYER))
    game = Game(lineup.players, prober)
    estimate = estimator(game, measure, budget)
    try:
        return estimate, own_parts(game, estimate, subject.person, rng)
    except Unfinished:
        return estimate, np.full(len(game), np.nan)


def _describe(lineup: _Lineup, estimate: Estimate, own: Floats, wording: Wording) -> dict[str, Any]:
    names = EditTable.join([lineup.players.names, *lineup.zeros])
    values, stderr, own = (
        np.pad(column, (0, len(names) - len(column)))
        for column in (estimate.values, estimate.stderr, own)
    )
    order = np.argsort(-np.abs(values), kind="stable")
    attributions = [
        Attribution(
            feature=feature,
            over=_OVERS[Op(names.op[row])],
            value=values[row],
            stderr=stderr[row],
            own=None if np.isnan(own[row]) else own[row],
            through_collaborators=None if np.isnan(own[row]) else values[row] - own[row],
        )
        for row, feature in zip(order, _features(names.take(order), wording), strict=True)
    ]
    unexamined = EditTable.join(lineup.unexamined)
    listed = _features(unexamined.take(slice(_UNEXAMINED_LISTED)), wording)
    return {
        "measure": estimate.measure,
        "base_value": estimate.base,
        "outcome": estimate.outcome,
        "attributions": attributions,
        "exact": estimate.exact and lineup.proven_zeros,
        "unexamined": Unexamined(count=len(unexamined), features=listed),
    }


def _features(names: EditTable, wording: Wording) -> list[Feature]:
    return [
        SkillFeature(skill=wording.skill(target))
        if person == NOBODY
        else CollaborationFeature(person=wording.person(person), other=wording.person(target))
        for person, target in zip(names.person.tolist(), names.target.tolist(), strict=True)
    ]
