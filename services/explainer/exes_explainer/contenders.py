"""Who is nearest to joining a team. A team has no order, so they are guessed."""

from collections.abc import Sequence

import numpy as np

from exes_core.arrays import Ints
from exes_core.case import Case
from exes_core.selection import best_first


def team_contenders(case: Case, asked: Ints, team: Sequence[int], count: int) -> Ints:
    """Holders of the query's skills, above all those who work with a member."""
    network, members = case.network, np.array(team, int)
    holders = network.holders[asked]
    match = np.bincount(holders.indices, 1 + np.log1p(holders.data) / 10, network.n_people)
    beside, outside = np.zeros(network.n_people), case.inquiry.eligible(network.n_people).copy()
    beside[network.collaborations[members].indices], outside[members] = 1, False
    people = np.flatnonzero(outside)
    return people[best_first((match * (1 + 2 * beside) + beside / 2)[people], count)]
