"""Set up the game that a request asks about, and value it."""

from dataclasses import replace
from math import comb
from typing import Any

import numpy as np

from exes_client.errors import BadInput
from exes_client.schemas.kinds.saliency import Attribution, Measure, Saliency, Unexamined
from exes_core.arrays import Floats
from exes_core.edits import REMOVE_SKILL, SKILLS, EditTable, Operation
from exes_core.edits.dispatch import family_of
from exes_core.edits.features import Features, Players
from exes_core.edits.focus import Focus
from exes_explainer.kinds.saliency.outward_search import search_outwards
from exes_explainer.kinds.saliency.own_share import PROBES_PER_CONTEXT, holders, own_parts
from exes_explainer.kinds.saliency.wording import MOST_NOTABLE
from exes_explainer.prober import Prober
from exes_explainer.shapley.estimators import Estimator
from exes_explainer.shapley.games import Estimate, Game, Unfinished
from exes_explainer.shapley.guided import PROBES_PER_PLAYER
from exes_explainer.study import NoAnswer, Study

_MOST_PLAYERS = 1000
_UNEXAMINED_LISTED = 200


def value_features(study: Study, focus: Focus, prober: Prober) -> Saliency:
    request = study.request
    if request.measure == "rank" and study.traits.forms_teams:
        raise BadInput("A team has no ranks. Use the measure `status`.")
    if request.measure == "rank" and not study.last_rank:
        raise NoAnswer("too_few_colleagues")
    if request.measure == "score" and np.isnan(prober.base["score"]):
        raise BadInput("This system gives them no score. Use the measure `status`.")
    ops = study.heeded(family.removal for family in study.families)
    estimator, rng = Estimator(request.method, request.seed), np.random.default_rng(request.seed)
    try:
        # Which features are valued is part of the question, so the seed has no say in it.
        features = _line_up(study, focus, prober, ops, replace(estimator, seed=0))
        guessed = request.method == "auto" and not request.shared
        guessed = guessed and _bench_idle(features, focus, prober)
        if guessed:
            where = "beyond the noise" if prober.noise else "in any trial"
            study.notes.append(
                f"Skills outside the query changed nothing {where}, so their value is zero."
            )
        estimate, own = _value(features, focus, prober, request.measure, estimator, rng)
    except Unfinished:
        raise NoAnswer("deadline" if prober.late else "budget") from None
    saliency = _describe(study, features, estimate, own)
    _add_whose(study, focus, saliency.attributions or [])
    saliency.exact = estimate.exact and not guessed and not prober.noise
    if estimate.measure != request.measure and request.versus is None:
        study.notes.append(
            f"Taking these away {'hardly ever' if not estimate.exact else 'never'} changed the "
            f"decision, so the values are for their {estimate.measure} instead."
        )
    if estimate.measure == "rank" and study.last_rank < study.network.n_people:
        study.notes.append(f"Every rank past {study.last_rank} counts as {study.last_rank + 1}.")
    if not len(features.players) and not features.zeros and request.shared:
        saliency.reason = "nothing_of_their_own"
    elif not len(features.players) and not features.zeros:
        saliency.reason = "no_features"
        over = " or ".join(family.name for family in study.families)
        study.notes.append(f"No {over} near this person bear on the outcome.")
    study.record_radius(ops)
    return saliency


def _line_up(
    study: Study, focus: Focus, prober: Prober, ops: list[Operation], estimator: Estimator
) -> Features:
    """The query's features come first, and last those between people, found by probing."""
    parts = []
    for family in sorted(map(family_of, ops), key=lambda f: (f.target == "person", not f.on_query)):
        radius = family.removal.within(study.radius)
        if family.target == "person":
            parts.append(search_outwards(family, focus, prober, estimator, study.request, radius))
        else:
            parts.append(family.features(focus, radius, prober.budget))
    study.notes += (note for part in parts for note in part.notes)
    return Features(
        Players.join([part.players for part in parts]),
        [table for part in parts for table in part.zeros],
        [table for part in parts for table in part.unexamined],
    )


def _bench_idle(features: Features, focus: Focus, prober: Prober) -> bool:
    """Many systems read only the query's skills. If taking the others away changes nothing in some
    random trials, they count as zeros, which leaves a game small enough to solve."""
    names, game = features.players.names, Game(features.players, prober)
    suspects = (names.op == REMOVE_SKILL) & ~np.isin(names.target, focus.asked)
    trials = min(prober.left // 4, 256) // 2
    if 2 ** len(names) <= prober.left or not suspects.any() or trials < 16:
        return False
    rng = np.random.default_rng(0)
    context = rng.random((trials, len(game))) < rng.random((trials, 1))
    context[0] = ~suspects
    for part in np.split(context, [1, 8]):
        if prober.differ(game.play(part), game.play(part | suspects)):
            return False
    features.zeros.append(names.take(suspects))
    features.players = features.players.take(~suspects)
    return True


def _limit(features: Features, count: int) -> None:
    """Each family keeps its most promising features, and the families take turns."""
    ops = features.players.names.op
    turn = np.zeros(len(ops))
    for op in np.unique(ops):
        turn[ops == op] = np.arange((ops == op).sum())
    kept = np.argsort(np.argsort(turn, kind="stable")) < count
    features.unexamined.append(features.players.names.take(~kept))
    features.players = features.players.take(kept)


def _value(
    features: Features,
    focus: Focus,
    prober: Prober,
    measure: Measure,
    estimator: Estimator,
    rng: np.random.Generator,
) -> tuple[Estimate, Floats]:
    budget = prober.left + 1  # The full coalition is the unedited probe, which is already paid for.
    if 2 ** len(features.players) > budget:
        shared = int(np.logical_and(*holders(features.players, focus.person)).sum())
        budget -= min(budget // 10, 2 * PROBES_PER_CONTEXT * shared)
        if estimator.method != "exhaustive":
            _limit(features, min(_MOST_PLAYERS, budget // PROBES_PER_PLAYER))
    game = Game(features.players, prober)
    estimate = _with_noise(estimator(game, measure, budget), prober)
    if np.isnan(estimate.values).any():
        raise BadInput("Only those who reach the re-ranking have a score. Use the measure `rank`.")
    try:
        return estimate, own_parts(game, estimate, focus.person, rng)
    except Unfinished:
        return estimate, np.full(len(game), np.nan)


def _with_noise(estimate: Estimate, prober: Prober) -> Estimate:
    """Even with every coalition probed, each reading's noise reaches a value by its weight."""
    count = max(len(estimate.values), 1)
    weight = 2 / count**2 * sum(1 / comb(count - 1, size) for size in range(count))
    if not (variance := weight * prober.variance(estimate.measure)):
        return estimate
    return replace(estimate, stderr=np.sqrt(estimate.stderr**2 + variance), leaders=None)


def _describe(study: Study, features: Features, estimate: Estimate, own: Floats) -> Saliency:
    names = EditTable.join([features.players.names, *features.zeros])
    values, stderr, own = (
        np.pad(column, (0, len(names) - len(column)))
        for column in (estimate.values, estimate.stderr, own)
    )
    order = np.argsort(-np.abs(values), kind="stable")
    leaders = estimate.leaders() if estimate.leaders else None
    attributions = [
        Attribution(
            feature=feature,
            over=family_of(names.op[row]).name,
            value=values[row],
            stderr=stderr[row],
            stands_out=None if leaders is None else row in leaders,
            own=None if np.isnan(own[row]) else own[row],
            through_collaborators=None if np.isnan(own[row]) else values[row] - own[row],
        )
        for row, feature in zip(order, _named(study, names.take(order)), strict=True)
    ]
    unexamined = EditTable.join(features.unexamined)
    listed = _named(study, unexamined.take(slice(_UNEXAMINED_LISTED)))
    return Saliency(
        measure=estimate.measure,
        base_value=estimate.base,
        outcome=estimate.outcome,
        attributions=attributions,
        unexamined=Unexamined(count=len(unexamined), features=listed),
    )


def _add_whose(study: Study, focus: Focus, attributions: list[Attribution]) -> None:
    """For the skills that a summary may name."""
    network = study.network
    rivals = np.intersect1d(network.collaborators(focus.person), study.picked)
    for each in attributions[:MOST_NOTABLE]:
        if each.over == SKILLS.name:
            skill = network.skill(dict(each.feature)["skill"])
            study.names.add_levels(focus.centres, [skill])
            if each.through_collaborators and not study.traits.forms_teams:
                each.rivals = int(network.skills[rivals][:, [skill]].nnz)


def _named(study: Study, names: EditTable) -> list[Any]:
    study.names.add(names)
    return [family_of(row.op).describe(study.network, study.focus.query, row) for row in names]
