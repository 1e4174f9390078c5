"""What one work's vote is worth.

A vote is the work's match, as a share of the best match, to a power. It fades with age, and is
divided by the root of the number of members. It is a whole number of steps, so sums of votes are
exact, and taking one away gives just what adding up the rest would.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from exes_core.arrays import Array, Floats, Ints
from exes_core.kernels import kernel
from exes_ranker.engine.prefetch import prefetch_rows

STEP = 2.0**-36
_AHEAD = 12


@dataclass(frozen=True)
class Voting:
    power: int = 6
    """3 or 6. The higher, the more that a few close matches count beside many loose ones."""
    half_life_days: float | None = None

    def factors(self, ages: Floats, sizes: Ints) -> Floats:
        """In steps, for entries this many days old in works of these sizes."""
        fading = np.maximum(0.5 ** (ages / (self.half_life_days or np.inf)), 1e-6)
        return np.asarray(fading / np.sqrt(np.maximum(sizes, 1)) / STEP)


def ages_of(dates: Array, newest: int | None) -> Floats:
    """In days. A work without a date is taken to be of the median age."""
    dated = ~np.isnat(dates)
    ages = np.where(dated, (newest or 0) - dates.view(np.int64) * dated, 0).astype(np.float64)
    ages[~dated] = np.median(ages[dated]) if dated.any() else 0
    return ages


@njit(inline="always")
def _vote(score: float, scale: float, power: int, factor: float) -> float:
    share = np.float64(score) * scale
    cube = share * share * share
    return float(np.ceil((cube * cube if power == 6 else cube) * factor))


@kernel
def votes_of(scores: Floats, scale: float, power: int, factors: Floats) -> Floats:
    votes = np.empty(len(scores))
    for at in range(len(scores)):
        votes[at] = _vote(scores[at], scale, power, factors[at])
    return votes


@kernel
def scales_of(scores: Floats) -> Floats:
    """For each query, one over its best document's score."""
    best = np.zeros(scores.shape[1], np.float32)
    for document in range(len(scores)):
        for lane in range(len(best)):
            best[lane] = max(best[lane], scores[document, lane])
    return np.asarray(1 / np.maximum(best.astype(np.float64), 1e-30))


@kernel
def add_votes(
    entry_offsets: Ints,
    people: Ints,
    own_documents: Ints,
    factors: Floats,
    scores: Floats,
    scales: Floats,
    power: int,
    totals: Floats,
) -> None:
    """To `totals` (people, queries), from the documents' `scores` (documents, queries)."""
    for work in range(len(entry_offsets) - 1):
        shared = scores[work]
        for entry in range(entry_offsets[work], entry_offsets[work + 1]):
            coming = people[min(entry + _AHEAD, len(people) - 1)]
            prefetch_rows(totals, coming, coming + 1)
            own, total, factor = scores[own_documents[entry]], totals[people[entry]], factors[entry]
            for lane in range(len(scales)):
                total[lane] += _vote(shared[lane] + own[lane], scales[lane], power, factor)
