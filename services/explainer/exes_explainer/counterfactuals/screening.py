"""Probe single edits, choosing each round by what the earlier rounds showed."""

import numpy as np

from exes_core.arrays import Floats, Ints
from exes_explainer.counterfactuals.effort import Effort
from exes_explainer.counterfactuals.search import Search
from exes_explainer.picking import best_first


def screen(search: Search, effort: Effort) -> None:
    """Stops when there are enough answers, or when rounds stop turning up strong edits."""
    people = np.unique(search.space.edits.person, return_inverse=True)[1]
    size, spent, idle = effort.first_round, 0, 0
    while spent < effort.screening and idle < effort.patience and not search.settled(1):
        rows = _next_round(search, people, min(size, effort.screening - spent))
        known = search.single_gain[~np.isnan(search.single_gain)]
        tried = search.probe(rows[:, None])
        if not len(tried):
            return
        strong = known[best_first(known, effort.strong_edits)]
        blind = not (strong > 0).any()
        advanced = blind or tried.flipped.any() or tried.gain.max() > max(strong[-1], 0)
        idle = 0 if advanced else idle + 1
        spent, size = spent + len(rows), min(2 * size, effort.largest_round)


def prefer_plausible(search: Search, limit: int) -> None:
    """With single edits enough, try those that are more plausible than the ones in hand."""
    space = search.space
    found = np.flatnonzero(search.single_flips)
    bar = np.sort(space.plausibility[found])[-search.goal.answers :][0]
    rows = np.flatnonzero(np.isnan(search.single_gain) & (space.plausibility > bar))
    if len(rows) > limit:
        people = np.unique(space.edits.person, return_inverse=True)[1]
        hopeful = _predicted(search, people)[rows] > search.single_gain[found].min() / 2
        rows = rows[hopeful]
    search.probe(rows[best_first(space.plausibility[rows], limit), None])


def _next_round(search: Search, people: Ints, size: int) -> Ints:
    """Edits predicted to be strong, edits on topics not yet tried, and the merely promising."""
    space, untried = search.space, np.isnan(search.single_gain)
    rows = np.flatnonzero(untried)
    if len(rows) <= size:
        return rows[best_first(space.promise[rows], size)]
    predicted = _predicted(search, people)[rows]
    strong = best_first(predicted, size // 2)
    chosen = rows[strong[predicted[strong] > 0]]
    seen = np.bincount(space.topics[~untried], minlength=space.topics.max() + 1)
    promise = space.promise / space.cost / (1 + 3 * seen[space.topics])
    promise[chosen] = -np.inf
    # Within one round too, each repeat of a topic counts for less.
    shortlist = rows[best_first(promise[rows], 4 * size)]
    repeats = _repeats(space.topics[shortlist])
    fresh = best_first(promise[shortlist] / (1 + 3 * repeats), size - len(chosen))
    return np.concatenate([chosen, shortlist[fresh]])


def _repeats(topics: Ints) -> Ints:
    """How many times each value has come before."""
    order = np.argsort(topics, kind="stable")
    repeats = np.empty(len(topics), np.int64)
    repeats[order] = np.arange(len(topics)) - np.searchsorted(topics[order], topics[order])
    return repeats


def _predicted(search: Search, people: Ints) -> Floats:
    """Each edit's gain, modelled as its person's factor times its topic's, plus a person's own
    offset. A collaboration needs the offset: any new one dilutes all that the person has."""
    space = search.space
    tried = np.flatnonzero(~np.isnan(search.single_gain))
    gain, person, topic = search.single_gain[tried], people[tried], space.topics[tried]
    reach, n_people, n_topics = space.reach[tried], people.max() + 1, space.topics.max() + 1
    if not gain.any():
        return np.zeros(len(space))
    factor, offset = np.ones(n_people), np.zeros(n_people)
    for _ in range(3):
        pull, rest = reach * factor[person], gain - offset[person]
        effect = np.bincount(topic, pull * rest, n_topics) / (
            np.bincount(topic, pull**2, n_topics) + 1e-3
        )
        push = reach * effect[topic]
        trust = np.mean(push**2) / 10 + 1e-300
        factor = (np.bincount(person, push * rest, n_people) + trust) / (
            np.bincount(person, push**2, n_people) + trust
        )
        offset = np.bincount(person, gain - push * factor[person], n_people) / (
            np.bincount(person, minlength=n_people) + 1
        )
    return np.asarray(space.reach * factor[people] * effect[space.topics] + offset[people])
