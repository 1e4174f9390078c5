"""Each person's distance from flipping, and a k that holds."""

from dataclasses import replace

import numpy as np

from exes_client.schemas.common import Findings
from exes_client.schemas.kinds.stability import Boundary, Stability, StabilityFindings, Standing
from exes_core.arrays import Ints
from exes_core.edits import NOBODY, EditSets
from exes_core.probes import Outcomes, Probes
from exes_core.wording.phrases import counted
from exes_explainer.counterfactuals.derived_edits import nudges, some_of
from exes_explainer.counterfactuals.results import goal_of, run_method
from exes_explainer.counterfactuals.search import Search
from exes_explainer.counterfactuals.space import open_space, usual_ops
from exes_explainer.shapley.games import Unfinished
from exes_explainer.study import Study

FIRM = 0.9
_MOST_PICKED = 50
_OUTSIDERS = 10
_OTHER_KS = 5
_MOST_TRIALS = 200
_LEAST_SEARCH = 4


def measure_stability(study: Study) -> Findings:
    request = study.request
    study.heeded(study.operations())
    inside, outside = study.movable[-_MOST_PICKED:], study.contenders(_OUTSIDERS)
    if len(study.movable) > len(inside):
        rest = counted(len(study.movable) - len(inside), "other")
        study.notes.append(f"Only the last {len(inside)} picked are listed, not {rest}.")
    people = [*inside.tolist(), *outside.tolist()]
    if request.person is not None and study.focus.person not in people:
        people.append(study.focus.person)
    if not people:
        return study.nothing("no_features", "Nobody could join or leave.")
    stability = _boundaries(study, np.concatenate([inside[-_OUTSIDERS:], outside]))
    unedited = study.ask(Probes.about(people, EditSets.single()))
    stability.standings = [
        _standing(study, person, unedited, place, study.left // (len(people) - place))
        for place, person in enumerate(people)
    ]
    if stability.boundaries and stability.suggested_k is None:
        study.notes.append(
            f"No k near this one keeps the same people in {FIRM:.0%} of small changes."
        )
        return StabilityFindings(stability=stability, reason="no_firm_boundary")
    return StabilityFindings(stability=stability)


def _boundaries(study: Study, near: Ints) -> Stability:
    """How often random changes to those near the boundary leave the same people picked."""
    noise = nudges(study, near)
    noise = noise.take(noise.among(study.operations()))
    trials = int(np.clip(study.left // 8, 1, _MOST_TRIALS)) if len(noise) else 1
    sets = EditSets.from_rows(noise, some_of(noise, trials, study.rng))
    k = study.case.k
    listed = study.listings(sets, min(k + _OTHER_KS, study.network.n_people))
    if study.traits.forms_teams:
        same = [set(listed.listed_for(row)) == set(study.picked) for row in range(trials)]
        study.notes.append("A team has no order to cut, so no k is suggested.")
        return Stability(
            standings=[], boundaries=[], firmness=np.mean(same), suggested_k=None, trials=trials
        )
    top = min(k + _OTHER_KS + 1, study.network.n_people)
    unedited = study.ask(Probes.about([], EditSets.single(), top=top))
    order = unedited.listed[0, unedited.listed[0] != NOBODY]
    places = np.full(study.network.n_people + 2, len(order))  # The last two: strangers, padding.
    places[order[::-1]] = np.arange(len(order))[::-1]
    deepest = np.maximum.accumulate(places[listed.listed], axis=1)
    first = max(1, k - _OTHER_KS)
    near = np.maximum(order[first - 1 :], NOBODY)
    scores = study.ask(Probes.about(near.tolist(), EditSets.single())).scores
    # Picking everyone is firm, but is no boundary.
    boundaries = {
        cut: Boundary(
            k=cut,
            firmness=np.mean(deepest[:, cut - 1] <= cut - 1),
            tied=scores is not None and scores[0, cut - first] == scores[0, cut - first + 1],
        )
        for cut in range(first, len(order))
    }
    firm = [each for each in boundaries.values() if each.firmness >= FIRM and not each.tied]
    nearest = min(firm, key=lambda each: (abs(each.k - k), -each.firmness), default=None)
    return Stability(
        standings=[],
        boundaries=list(boundaries.values()),
        firmness=boundaries[k].firmness if k in boundaries else None,
        suggested_k=nearest.k if nearest else None,
        trials=trials,
    )


def _standing(study: Study, person: int, unedited: Outcomes, place: int, budget: int) -> Standing:
    selected, margin = person in study.picked, None
    rank = 0 if unedited.ranks is None else int(unedited.ranks[0, place])
    rivals, rival = study.main.unedited, study.case.k - 1 + selected
    if unedited.scores is not None:
        if study.traits.forms_teams:
            margin = unedited.scores[0, place]
        elif rivals.listed_scores is not None and rivals.listed[0, rival] != NOBODY:
            margin = unedited.scores[0, place] - rivals.listed_scores[0, rival]
    standing = Standing(
        person=study.names.person(person),
        selected=selected,
        rank=study.rank_of(rank),
        margin=None if margin is None or np.isnan(margin) else margin,
        distance=None,
        at_least=1,
        edits=[],
    )
    try:
        return _with_distance(study, person, standing, budget)
    except Unfinished:
        return standing


def _with_distance(study: Study, person: int, standing: Standing, budget: int) -> Standing:
    """The fewest changes to the person's own skills and collaborations that flip them."""
    if budget < _LEAST_SEARCH:
        raise Unfinished
    focus, request, selected = study.focus_on(person), study.request, standing.selected
    ops = [op for op in usual_ops(study, focus, selected) if op in study.traits.responds_to]
    own = request.constraints.model_copy(update={"people": [standing.person]})
    prober = study.watch(study.selection(person), budget)
    # A collaboration is open to removal only if both of its ends are within the radius.
    space = open_space(prober, focus, ops, selected, int(selected), own)
    search = Search(prober, space, replace(goal_of(request), answers=1))
    found = run_method(search, focus, request)
    standing.at_least = min([search.proven_size + 1, *search.flips])
    if found:
        edits = space.edits.take(found[0].rows)
        prober.confirm(EditSets.single(edits))
        standing.distance, standing.edits = len(edits), study.names.edits(edits)
    return standing
