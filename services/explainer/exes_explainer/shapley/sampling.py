"""Draw coalitions size by size, most of them at the sizes where the outcome is in doubt."""

from dataclasses import dataclass
from math import comb

import numpy as np

from exes_client.schemas.kinds.saliency import Measure
from exes_core.arrays import Bools, Floats, Ints
from exes_core.selection import nth_combinations
from exes_explainer.criteria import Readings
from exes_explainer.shapley.games import Game, Unfinished, measured, telling_measure

_COUNTABLE = 10**9
"""Past this many coalitions of one size, independent draws all but never repeat."""


@dataclass(frozen=True)
class Sample:
    """Distinct coalitions, uniform within each size. The empty and the full one come first."""

    present: Bools
    readings: Readings
    share: Floats
    """By size from 0 to n, the share of all coalitions of that size that were drawn."""
    measure: Measure
    first_stage: Sample | None = None


def draw(game: Game, wanted: Measure, budget: int, rng: np.random.Generator) -> Sample:
    """Needs a budget of at least three probes for each player. The first stage settles the
    measure, so it is the same for every seed."""
    n, fixed = len(game), np.random.default_rng(0)
    sizes = np.arange(1, n)
    totals = np.array([min(comb(n, size), _COUNTABLE) for size in range(1, n)])
    orders = {
        int(size): fixed.choice(total, min(total, budget), replace=False)
        for size, total in zip(sizes, totals, strict=True)
        if total < _COUNTABLE
    }
    # A size's part in the error is its spread squared, over its draws, times this squared.
    leverage = 1 / np.sqrt(sizes * (n - sizes))
    counts = _allot(np.ones(n - 1, np.int64), totals, leverage, max(budget // 3, n - 1))
    ends = np.repeat([[False], [True]], n, axis=1)
    present = np.concatenate([ends, _coalitions(0 * counts, counts, orders, fixed)])
    readings = game.play(present)
    worth = measured(readings, measure := telling_measure(readings, wanted, sampled=True))
    first = Sample(present, readings, _shares(counts, totals), measure)
    for size, order in orders.items():
        rng.shuffle(order[counts[size - 1] :])
    spread = _spread(present[2:].sum(axis=1), worth[2:], n)
    more = _allot(counts, totals, leverage * spread, budget - 2)
    extra = _coalitions(counts, more, orders, rng)
    try:
        readings = np.concatenate([readings, game.play(extra)])
    except Unfinished:
        return first  # It alone is a valid sample.
    return Sample(np.concatenate([present, extra]), readings, _shares(more, totals), measure, first)


def _shares(counts: Ints, totals: Ints) -> Floats:
    return np.concatenate([[1], counts / totals, [1]])


def _allot(least: Ints, most: Ints, weights: Floats, total: int) -> Ints:
    """Counts within the bounds, as near as can be in proportion to the weights."""
    low, high = 0.0, total / float(weights.min())
    for _ in range(50):
        scale = (low + high) / 2
        if np.clip(np.round(scale * weights), least, most).sum() <= total:
            low = scale
        else:
            high = scale
    return np.clip(np.round(low * weights), least, most).astype(np.int64)


def _spread(sizes: Ints, worth: Floats, n: int) -> Floats:
    """By size, the standard deviation of the worth near that size, kept clear of zero."""
    near = np.exp(-0.5 * ((np.arange(1, n)[:, None] - sizes) / max(0.7, n / 15)) ** 2)
    near /= near.sum(axis=1, keepdims=True)
    worth = worth - worth.mean()
    spread = np.sqrt(np.maximum(near @ worth**2 - (near @ worth) ** 2, 0))
    return np.asarray(spread + (0.15 * spread.max() or 1))


def _coalitions(
    starts: Ints, stops: Ints, orders: dict[int, Ints], rng: np.random.Generator
) -> Bools:
    """For each size from 1, the draws numbered from its start up to its stop."""
    n = len(starts) + 1
    sizes = np.repeat(np.arange(1, n), stops - starts)
    present = rng.permuted(np.arange(n) < sizes[:, None], axis=1)
    for size, order in orders.items():
        rows, few = np.flatnonzero(sizes == size), min(size, n - size)
        present[rows] = few != size
        members = nth_combinations(order[starts[size - 1] : stops[size - 1]], few, n)
        present[rows[:, None], members] = few == size
    return present
