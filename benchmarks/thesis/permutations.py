"""A reference for Shapley values: plain permutation sampling, less the probes that tell nothing.

Along one permutation the status changes a few times at most, so it is probed by bisection. A run
with the same status and a wide margin at both ends is bisected further only one time in five. What
it then shows counts five times, which keeps the mean unbiased. No model is fitted.
"""

import numpy as np
from pydantic import BaseModel

from exes_core.arrays import Floats, Ints
from exes_explainer.criteria import Readings
from exes_explainer.shapley.games import Game

_ORDERS_AT_ONCE = 250
_LOT = 0.2
_LEAST_ORDERS = 1000


class Reference(BaseModel):
    values: list[float]
    error: float
    """Its own relative L2 error, from the spread between orders."""
    orders: int
    probes: int


def permutation_reference(game: Game, target: float, most_orders: int, seed: int) -> Reference:
    """Adds orders until the error is under the target."""
    rng = np.random.default_rng(seed)
    steps, error = np.zeros((0, len(game))), np.inf
    while len(steps) < (most_orders if error > target else _LEAST_ORDERS):
        steps = np.concatenate([steps, _contributions(game, rng)])
        size = np.linalg.norm(steps.mean(axis=0))
        error = float(np.sqrt(steps.var(axis=0).sum() / len(steps)) / size) if size else np.inf
    values = steps.mean(axis=0).tolist()
    return Reference(
        values=values, error=min(error, 1e9), orders=len(steps), probes=game.prober.used
    )


def _contributions(game: Game, rng: np.random.Generator) -> Floats:
    """(orders, players), each row an unbiased draw of the marginal contributions."""
    n = len(game)
    orders = rng.permuted(np.tile(np.arange(n), (_ORDERS_AT_ONCE, 1)), axis=1)
    places = orders.argsort(axis=1)

    def play(order: Ints, size: Ints) -> Readings:
        return game.play(places[order] < size[:, None])

    steps = np.zeros(orders.shape)
    order, weight = np.arange(len(orders)), np.ones(len(orders))
    low, high = np.zeros_like(order), np.full_like(order, n)
    first, last = play(order, low), play(order, high)
    # Whole orders, to learn how far one player can move the margin.
    whole = play(np.repeat(order[:5], n + 1), np.tile(np.arange(n + 1), 5))["margin"].reshape(5, -1)
    moves = np.zeros((5, n))
    np.put_along_axis(moves, orders[:5], np.diff(whole) ** 2, axis=1)
    swing = np.pad(np.cumsum(moves.mean(axis=0)[orders], axis=1), ((0, 0), (1, 0)))
    while len(order):
        single = high - low == 1
        change = weight * (last["selected"].astype(int) - first["selected"])
        steps[order[single], orders[order[single], low[single]]] = change[single]
        room = np.abs(first["margin"]) + np.abs(last["margin"])
        quiet = (change == 0) & (room**2 > swing[order, high] - swing[order, low]) & (weight == 1)
        opened = ~single & (~quiet | (rng.random(len(order)) < _LOT))
        weight = np.where(quiet, 1 / _LOT, weight)
        order, weight, low, high, first, last = (
            column[opened] for column in (order, weight, low, high, first, last)
        )
        middle = (low + high) // 2
        between = play(order, middle)
        order, weight = np.tile(order, 2), np.tile(weight, 2)
        low, high = np.append(low, middle), np.append(middle, high)
        first, last = np.append(first, between), np.append(between, last)
    return steps
