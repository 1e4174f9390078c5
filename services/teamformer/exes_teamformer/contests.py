"""Let a ranker choose among equally good candidates, in one call for a whole batch of teams."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from exes_core.arrays import Floats, Ints, offsets_of
from exes_core.edits import NOBODY
from exes_core.inquiry import Inquiry
from exes_core.kernels import kernel
from exes_core.probes import Probes
from exes_core.ranking.teams import HAIR
from exes_core.systems import System
from exes_teamformer.batching import padded
from exes_teamformer.overlay import exactly


class Contests(NamedTuple):
    """Contest c is among the next `sizes[c]` of `people`, under the edit set `sets[c]`."""

    sets: Ints
    sizes: Ints
    people: Ints


class Verdicts(NamedTuple):
    winners: Ints
    """(contests,): `NOBODY` where there was no candidate."""
    ranks: Ints
    """(contests,): orders the winners of one set; 0 for the unopposed."""
    leads: Floats
    """(contests, P) in [-1, 1]: how far each person of interest is ahead of their best rival.
    1 if unopposed, and 0 if they did not take part."""
    ties: Ints
    """(contests, P, 2): for someone level with the best score, the equals before and after."""


def settle(
    ranker: System, inquiry: Inquiry, probes: Probes, contests: Contests, ranked: Ints
) -> Verdicts:
    """`ranked` numbers the contests whose candidates the ranker must put in order."""
    chosen = np.zeros(len(contests.sizes), bool)
    chosen[ranked] = True
    entries = np.flatnonzero(np.repeat(chosen, contests.sizes))
    ranks, scores = np.zeros(len(contests.people), np.int32), np.full(len(contests.people), np.nan)
    if len(entries):
        sets = np.repeat(contests.sets[chosen], contests.sizes[chosen]).astype(np.int64)
        pairs, pair_of = np.unique(sets << 32 | contests.people[entries], return_inverse=True)
        numbers, rows = np.unique(pairs >> 32, return_inverse=True)
        people, columns = padded(rows, pairs & 0xFFFFFFFF, len(numbers))
        outcomes = ranker.probe(
            replace(inquiry, leader=None, team_size=None),
            Probes(probes.sets.take(numbers), people, reference=probes.reference, order_only=True),
        )
        assert outcomes.ranks is not None
        ranks[entries] = outcomes.ranks[rows, columns][pair_of]
        if outcomes.scores is not None:
            scores[entries] = outcomes.scores[rows, columns][pair_of]
    subjects = exactly(probes.people[contests.sets], np.int32)
    return Verdicts(*_judge(offsets_of(contests.sizes), contests.people, ranks, scores, subjects))


@kernel
def _judge(
    offsets: Ints, people: Ints, ranks: Ints, scores: Floats, subjects: Ints
) -> tuple[Ints, Ints, Floats, Ints]:
    count, width = subjects.shape
    winners, winning = np.full(count, NOBODY, np.int32), np.zeros(count, np.int32)
    leads, ties = np.zeros((count, width)), np.zeros((count, width, 2), np.int32)
    # Ids order those whom a user's ranker left unranked.
    order = np.empty(len(people), np.int64)
    for entry in range(len(people)):
        order[entry] = np.int64(ranks[entry]) << 32 | people[entry]
    for contest in range(count):
        start, stop = offsets[contest], offsets[contest + 1]
        first = second = -1
        for entry in range(start, stop):
            if first < 0 or order[entry] < order[first]:
                first, second = entry, first
            elif second < 0 or order[entry] < order[second]:
                second = entry
        if first >= 0:
            winners[contest], winning[contest] = people[first], ranks[first]
        for column in range(width):
            for own in range(start, stop):
                if people[own] != subjects[contest, column]:
                    continue
                ahead = 0
                for entry in range(start, stop):
                    ahead += order[entry] < order[own]
                    if entry != own and scores[entry] == scores[own] == scores[first]:
                        ties[contest, column, int(order[entry] > order[own])] += 1
                if second < 0:
                    leads[contest, column] = 1.0
                elif own == first:
                    leads[contest, column] = _gap(scores[own], scores[second], 1 / (stop - start))
                else:
                    leads[contest, column] = -_gap(scores[first], scores[own], ahead / (ahead + 1))
    return winners, winning, leads, ties


@kernel
def _gap(higher: float, lower: float, without_scores: float) -> float:
    """In (0, 1], whatever the scale of the scores."""
    if np.isnan(higher) or np.isnan(lower):
        return without_scores
    return max(HAIR, (higher - lower) / (abs(higher) + abs(lower))) if higher > lower else HAIR
