"""Probe single edits, choosing each round by what the earlier rounds showed."""

import numpy as np

from exes_core.arrays import Floats, Ints
from exes_core.selection import best_first
from exes_explainer.counterfactuals.allotment import Allotment
from exes_explainer.counterfactuals.search import Search


def screen(search: Search, allotment: Allotment, while_blind: int) -> None:
    """Stops when there are enough answers, when rounds stop turning up strong edits, or after
    `while_blind` edits that all did nothing."""
    size, spent, idle = allotment.first_round, int((~np.isnan(search.single_gain)).sum()), 0
    while spent < allotment.screening and idle < allotment.patience and not search.settled(1):
        if spent >= while_blind and search.blind and not search.flips:
            return
        rows = _next_round(search, min(size, allotment.screening - spent))
        known = search.single_gain[~np.isnan(search.single_gain) & ~search.single_flips]
        tried = search.probe(rows[:, None])
        if not len(tried):
            return
        strong = known[best_first(known, allotment.strong_edits)]
        blind = not (strong > 0).any()
        paid = blind or tried.flipped.any() or tried.gain.max() > max(strong[-1], strong[0] / 50)
        idle = 0 if paid else idle + 1
        spent, size = spent + len(rows), min(2 * size, allotment.largest_round)


def prefer_plausible(search: Search, limit: int) -> None:
    """With single edits enough, try those that are more plausible than the ones in hand."""
    space = search.space
    found = search.irreducible()[0].sets[:, 0]
    bar = np.sort(space.plausibility[found])[-search.goal.answers :][0]
    rows = np.flatnonzero(np.isnan(search.single_gain) & (space.plausibility > bar))
    if len(rows) > limit:
        predicted = _predicted(search)[rows]
        hopeful = predicted > search.single_gain[found].min() / 2
        # Half go to those predicted to flip, and the rest to whatever is most plausible.
        search.probe(rows[hopeful][best_first(space.plausibility[rows[hopeful]], limit // 2), None])
        rows, limit = rows[~hopeful], limit // 2
    search.probe(rows[best_first(space.plausibility[rows], limit), None])


def _next_round(search: Search, size: int) -> Ints:
    """Edits predicted to be strong, and promising edits on topics that have been tried least."""
    space, untried = search.space, np.isnan(search.single_gain)
    # Another level of a skill that already flips would be no new answer.
    rows = np.flatnonzero(untried & ~np.isin(space.cells, space.cells[search.single_flips]))
    if len(rows) <= size:
        return rows[best_first(space.promise[rows], size)]
    predicted = _predicted(search)[rows]
    strong = best_first(predicted, 4 * size)
    chosen = rows[strong[predicted[strong] > 0]]
    chosen = chosen[_repeats(space.cells[chosen]) == 0][: size // 2]
    seen = np.bincount(space.topics[~untried], minlength=space.topics.max() + 1)
    promise = space.promise / space.cost / (1 + 3 * seen[space.topics])
    rows = np.setdiff1d(rows, chosen, assume_unique=True)
    shortlist = rows[best_first(promise[rows], 8 * size)]
    # Within one round too, each repeat of a topic counts for less.
    merit = promise[shortlist] / (1 + 3 * _repeats(space.topics[shortlist]))
    merit /= 1 + 9 * _repeats(space.cells[shortlist])
    return np.concatenate([chosen, shortlist[best_first(merit, size - len(chosen))]])


def _repeats(values: Ints) -> Ints:
    """How many times each value has come before."""
    order = np.argsort(values, kind="stable")
    repeats = np.empty(len(values), np.int64)
    repeats[order] = np.arange(len(values)) - np.searchsorted(values[order], values[order])
    return repeats


def _predicted(search: Search) -> Floats:
    """Each edit's gain, modelled as its person's factor times its topic's, plus a person's own
    offset. A collaboration needs the offset: any new one dilutes all that the person has."""
    space, people = search.space, search.space.actors
    tried = np.flatnonzero(~np.isnan(search.single_gain))
    gain, person, topic = search.single_gain[tried], people[tried], space.topics[tried]
    force, n_people, n_topics = space.force[tried], people.max() + 1, space.topics.max() + 1
    if not gain.any():
        return np.zeros(len(space))
    factor, offset = np.ones(n_people), np.zeros(n_people)
    for _ in range(3):
        pull, rest = force * factor[person], gain - offset[person]
        effect = np.bincount(topic, pull * rest, n_topics) / (
            np.bincount(topic, pull**2, n_topics) + 1e-3
        )
        push = force * effect[topic]
        trust = np.mean(push**2) / 10 + 1e-300
        factor = (np.bincount(person, push * rest, n_people) + trust) / (
            np.bincount(person, push**2, n_people) + trust
        )
        offset = np.bincount(person, gain - push * factor[person], n_people) / (
            np.bincount(person, minlength=n_people) + 1
        )
    return np.asarray(space.force * factor[people] * effect[space.topics] + offset[people])
