"""Turn whole-network scores into a probe's outcome. This defines what a rank is."""

import numpy as np

from exes_core.arrays import Bools, Floats, Ints
from exes_core.edits import NOBODY
from exes_core.probes import UNRANKED, Outcomes

_SAMPLE_STEP = 64


def first_ranked(scores: Floats, eligible: Bools, count: int) -> Ints:
    """Up to `count` eligible people, by falling score and then by id."""
    sample = scores[::_SAMPLE_STEP][eligible[::_SAMPLE_STEP]]
    if 0 < count <= len(sample):
        # Whoever is behind that many of a sample is not among the first.
        eligible = eligible & (scores >= np.partition(sample, -count)[-count])
    people = np.flatnonzero(eligible)
    if 0 < count < len(people):
        people = people[scores[people] >= np.partition(scores[people], -count)[-count]]
    return people[np.argsort(-scores[people], kind="stable")[:count]] if count else people[:0]


def outcome_of_scores(scores: Floats, eligible: Bools, people: Ints, top: int) -> Outcomes:
    """The one-row outcome of `scores` (n_people,). For an empty query, let nobody be eligible."""
    ranks = np.full((1, len(people)), UNRANKED, np.int32)
    ties = np.zeros((1, len(people), 2), np.int32)
    for column, person in enumerate(people):
        if person != NOBODY and eligible[person]:
            equal = (scores == scores[person]) & eligible
            before = np.count_nonzero(equal[:person])
            ties[0, column] = before, np.count_nonzero(equal[person + 1 :])
            ranks[0, column] = 1 + before + np.count_nonzero((scores > scores[person]) & eligible)
    first = first_ranked(scores, eligible, top)
    listed, listed_scores = np.full((1, top), NOBODY, np.int32), np.zeros((1, top))
    listed[0, : len(first)], listed_scores[0, : len(first)] = first, scores[first]
    own = np.where(people == NOBODY, 0.0, scores[people]).astype(np.float64)
    return Outcomes(listed, ranks, own[None], ties, listed_scores)
