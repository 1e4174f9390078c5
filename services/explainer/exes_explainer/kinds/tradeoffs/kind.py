"""The counterfactuals that no other beats on cost, plausibility, robustness, disruption and
generality all at once."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from exes_client.schemas.questions import Merits, Weighing
from exes_core.arrays import Bools, Floats, Ints
from exes_core.edits import COLLABORATION_OPS, EditSets, EditTable
from exes_core.selection import best_first
from exes_explainer.counterfactuals.derived_edits import nudges, readdressed, some_of
from exes_explainer.counterfactuals.results import goal_of, open_space, run_method, search_fields
from exes_explainer.counterfactuals.search import Search
from exes_explainer.counterfactuals.space import constrained_ops, usual_ops
from exes_explainer.study import Fields, Study

_MOST_COMPARED = 100
_MOST_TRIALS = 32
_MOST_PEERS = 10
_RIVALS = 10
_LEAST_CONTENDERS = 50


def tradeoff_fields(study: Study) -> Fields:
    request, subject, prober = study.request, study.subject, study.main
    selected = bool(prober.base["selected"])
    ops = constrained_ops(usual_ops(subject, request.overs, selected), request.constraints)
    if ops and not (ops := study.heeded(ops)):
        return {"reason": "ignored_edits"}
    study.allow(prober, study.left * 3 // 5)
    space, rules = open_space(subject, prober, request, ops, selected)
    # Each candidate needs a few probes of what the search leaves.
    wanted = min(8 * request.answers, _MOST_COMPARED, max(1, study.budget // 60))
    search = Search(prober, space, replace(goal_of(request), answers=wanted))
    found = run_method(search, subject, request)
    if not found:
        return search_fields(search, found, subject, request, ops, rules, study.wording)
    sets = EditSets.from_lists(space.edits, [each.rows for each in found]).compact()
    peers = _peers(study, min(_MOST_PEERS, study.left // 3 // (len(sets) + 1)))
    generality = _generality(study, sets, peers)
    robustness, trials = _robustness(study, sets)
    disruption = _disruption(study, sets)
    gains = [[-each.cost, each.plausibility] for each in found]
    front = undominated(np.column_stack([gains, robustness, -disruption, generality]))
    kept = [each for each, is_kept in zip(found, front, strict=True) if is_kept]
    fields = search_fields(search, kept, subject, request, ops, rules, study.wording)
    for row, counterfactual in zip(np.flatnonzero(front), fields["counterfactuals"], strict=True):
        counterfactual.merits = Merits(
            robustness=robustness[row],
            disruption=disruption[row],
            generality=generality[row] if len(peers) else None,
        )
    similar = study.wording.people(peers)
    return fields | {
        "weighing": Weighing(compared=len(sets), trials=trials, similar_people=similar)
    }


def undominated(merits: Floats) -> Bools:
    """Which of the (options, merits) no other matches in all and betters in one."""
    leads = (merits[:, None] - merits).round(9)
    return np.asarray(~((leads >= 0).all(axis=2) & (leads > 0).any(axis=2)).any(axis=0))


def _peers(study: Study, count: int) -> Ints:
    """Those with the same decision, and near the boundary, whose skills are most alike."""
    base, skills = study.main.base, study.network.skills
    reach = max(_LEAST_CONTENDERS, 2 * (int(base["rank"]) - study.case.k))
    people = study.movable if base["selected"] else study.contenders(reach)
    people = people[people != study.subject.person]
    theirs = skills[people].sign()
    likeness = theirs[:, study.subject.own_skills].sum(axis=1) / np.sqrt(theirs.sum(axis=1) + 1)
    return np.asarray(people[best_first(likeness, count)])


def _generality(study: Study, sets: EditSets, peers: Ints) -> Floats:
    flips = np.zeros(len(sets))
    for peer in peers:
        prober = study.watch(study.selection(peer), 1)
        theirs = readdressed(study.network, sets, study.subject.person, peer)
        flips += study.read(prober, theirs)["selected"] != prober.base["selected"]
    return flips / max(len(peers), 1)


def _robustness(study: Study, sets: EditSets) -> tuple[Floats, int]:
    """Every candidate faces the same changes, none of which touches the person or a candidate."""
    person = study.subject.person
    others = np.array([*study.picked, *study.contenders(_RIVALS)], np.int32)
    noise = nudges(study, others[others != person])
    own = noise.among(COLLABORATION_OPS) & (noise.target == person)
    noise = noise.take(~own & ~np.isin(noise.cells(), sets.table.cells()))
    if not len(noise):
        return np.ones(len(sets)), 0
    trials = int(np.clip(study.left // len(sets), 1, _MOST_TRIALS))
    changes = some_of(noise, trials, study.rng) + len(sets.table)
    both = [[*sets.rows(row), *change] for row in range(len(sets)) for change in changes]
    table = EditTable.join([sets.table, noise])
    readings = study.read(study.main, EditSets.from_lists(table, both))
    flipped = readings["selected"] != study.main.base["selected"]
    return flipped.reshape(len(sets), trials).mean(axis=1), trials


def _disruption(study: Study, sets: EditSets) -> Floats:
    decision, person = study.main.decision, study.subject.person
    outcomes = study.ask(decision.probes(sets, listing=True))
    lists = [study.picked, *(decision.picked(outcomes, row) for row in range(len(sets)))]
    before, *afters = ([each for each in people if each != person] for people in lists)
    moved = _team_change if study.traits.forms_teams else _order_change
    return np.array([moved(before, after) for after in afters])


def _team_change(before: Sequence[int], after: Sequence[int]) -> float:
    """The Jaccard distance."""
    return len(set(before) ^ set(after)) / max(len({*before, *after}), 1)


def _order_change(before: Sequence[int], after: Sequence[int]) -> float:
    """At each depth that both lists reach, the share of one that the other lacks; their mean."""
    depth = min(len(before), len(after))
    places = {person: place for place, person in enumerate(after)}
    met = [max(place, places.get(person, depth)) for place, person in enumerate(before)]
    shared = np.cumsum(np.bincount(np.array(met, int), minlength=depth)[:depth])
    return float(1 - np.mean(shared / np.arange(1, depth + 1))) if depth else 0.0
