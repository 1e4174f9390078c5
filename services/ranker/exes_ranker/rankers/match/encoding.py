"""The engine's formula with no hidden units, equal gains and no crowding."""

import numpy as np

from exes_core.definitions import SystemInputs
from exes_core.network import Network
from exes_core.systems import System
from exes_ranker.engine.encoding import Encoding
from exes_ranker.engine.formulas import power_of_two_above, reach_of
from exes_ranker.engine.ranker import BuiltInRanker
from exes_ranker.engine.weights import Parameters, Weights

MATCH_SPREAD = 0.5
_MATCH_STEPS = 2.0**49  # For the largest possible sum. Edits may raise it 16-fold and stay exact.
_MATCH_SETTLING = 1.5 * 2.0**60
"""Rounds to 256 steps. With small whole levels, unlike people are often equal by arithmetic (one
collaborator at level 2, or two at level 1), and the rounding of terms must not part them."""


def build(inputs: SystemInputs) -> System:
    return BuiltInRanker(inputs.network, match_encoding(inputs.network))


def match_encoding(network: Network) -> Encoding:
    return Encoding.of(_weights(network), network.skills, network.collaborations)


def _weights(network: Network) -> Weights:
    degrees = np.diff(network.collaborations.indptr)
    totals = network.skills.sum(axis=1, dtype=np.float64)
    largest = (totals + network.collaborations @ (totals * reach_of(degrees))).max(initial=1.0)
    step = power_of_two_above(largest) / _MATCH_STEPS
    no_units = np.zeros((network.n_skills, 0))
    gains = np.full(network.n_skills, 1 / step)
    parameters = Parameters(
        no_units,
        np.zeros(0),
        np.zeros((0, 0)),
        no_units,
        gains,
        MATCH_SPREAD,
        0.0,
        _MATCH_SETTLING,
    )
    return Weights(parameters, step)
