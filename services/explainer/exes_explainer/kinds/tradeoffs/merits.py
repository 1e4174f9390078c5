"""How robust, disruptive and general each counterfactual is."""

from collections.abc import Sequence

import numpy as np

from exes_core.arrays import Bools, Floats, Ints
from exes_core.edits import COLLABORATIONS, EditSets, EditTable
from exes_core.edits.dispatch import cell_keys
from exes_core.selection import best_first
from exes_explainer.counterfactuals.derived_edits import nudges, readdressed, some_of
from exes_explainer.study import Study

_MOST_TRIALS = 32
_RIVALS = 10
_LEAST_CONTENDERS = 50


def undominated(merits: Floats) -> Bools:
    """Which of the (options, merits) no other matches in all and betters in one."""
    leads = (merits[:, None] - merits).round(9)
    return np.asarray(~((leads >= 0).all(axis=2) & (leads > 0).any(axis=2)).any(axis=0))


def peers_of(study: Study, count: int) -> Ints:
    """Those with the same decision, and near the boundary, whose skills are most alike."""
    base, skills = study.main.base, study.network.skills
    reach = max(_LEAST_CONTENDERS, 2 * (int(base["rank"]) - study.case.k))
    people = study.movable if base["selected"] else study.contenders(reach)
    people = people[people != study.focus.person]
    theirs = skills[people].sign()
    likeness = theirs[:, study.focus.own_skills].sum(axis=1) / np.sqrt(theirs.sum(axis=1) + 1)
    return np.asarray(people[best_first(likeness, count)])


def generality_of(study: Study, sets: EditSets, peers: Ints) -> Floats:
    flips = np.zeros(len(sets))
    for peer in peers:
        prober = study.watch(study.selection(peer), 1)
        theirs = readdressed(study.network, sets, study.focus.person, peer)
        flips += study.read(prober, theirs)["selected"] != prober.base["selected"]
    return flips / max(len(peers), 1)


def robustness_of(study: Study, sets: EditSets) -> tuple[Floats, int]:
    """Every candidate faces the same changes, none of which touches the person or a candidate."""
    person = study.focus.person
    others = np.array([*study.picked, *study.contenders(_RIVALS)], np.int32)
    noise = nudges(study, others[others != person])
    own = noise.among(COLLABORATIONS.operations) & (noise.target == person)
    noise = noise.take(~own & ~np.isin(cell_keys(noise), cell_keys(sets.table)))
    if not len(noise):
        return np.ones(len(sets)), 0
    trials = int(np.clip(study.left // len(sets), 1, _MOST_TRIALS))
    changes = some_of(noise, trials, study.rng) + len(sets.table)
    both = [[*sets.rows(row), *change] for row in range(len(sets)) for change in changes]
    table = EditTable.join([sets.table, noise])
    readings = study.read(study.main, EditSets.from_lists(table, both))
    flipped = readings["selected"] != study.main.base["selected"]
    return flipped.reshape(len(sets), trials).mean(axis=1), trials


def disruption_of(study: Study, sets: EditSets) -> Floats:
    decision, person = study.main.criterion, study.focus.person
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
