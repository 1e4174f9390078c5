"""Shapley values from every coalition."""

from math import comb

import numpy as np

from exes_client.schemas.kinds.saliency import Measure
from exes_core.arrays import Bools, Floats
from exes_explainer.shapley.games import Estimate, Game, measured, telling_measure


def exact(game: Game, wanted: Measure) -> Estimate:
    """Takes `2 ** len(game)` probes."""
    present = every_coalition(len(game))
    readings = game.play(present)
    measure = telling_measure(readings, wanted)
    worth = measured(readings, measure)
    weights = joining_weights(len(game))[present.sum(axis=1)]
    values = np.zeros(len(game))
    for player in range(len(game)):
        without = np.flatnonzero(~present[:, player])
        values[player] = weights[without] @ (worth[without + (1 << player)] - worth[without])
    return Estimate(measure, values, np.zeros(len(game)), worth[0], worth[-1], exact=True)


def every_coalition(players: int) -> Bools:
    """Row i holds the players whose bits are set in i."""
    return np.asarray(np.arange(2**players)[:, None] >> np.arange(players) & 1, bool)


def joining_weights(players: int) -> Floats:
    """By size, the chance that a player in a random order finds just one given coalition there."""
    return np.array([*(1 / (players * comb(players - 1, size)) for size in range(players)), 0])
