"""A stored model, as the engine takes it."""

import zlib

import numpy as np

from exes_core.bundle import Bundle
from exes_core.definitions import SystemInputs
from exes_core.network import Network
from exes_core.systems import System
from exes_ranker.engine.active_units import Active, active_of
from exes_ranker.engine.encoding import Encoding, with_values
from exes_ranker.engine.ranker import BuiltInRanker
from exes_ranker.engine.weights import LEVEL_GRID, Parameters, Weights
from exes_ranker.rankers.gcn.skills import PER_SKILL

GRID = 2.0**36
FIRST_GRID = GRID / LEVEL_GRID
"""Levels and first-layer weights lie on grids whose product is GRID, so they multiply exactly."""
LEARNT = (*PER_SKILL, "bias", "second", "spread")
"""The float32 arrays that a `gcn` bundle holds, whatever the network."""
_ACTIVE = [f"active_{field}" for field in Active._fields]


def build(inputs: SystemInputs) -> System:
    encoding = gcn_encoding(inputs.network, inputs.model)
    if inputs.device is None:
        return BuiltInRanker(inputs.network, encoding)
    from exes_ranker.engine.batched import Batched

    return BuiltInRanker(inputs.network, encoding, Batched(inputs.device))


def gcn_encoding(network: Network, model: Bundle) -> Encoding:
    """From the bundle's own arrays, which workers share, if they were made for this network."""
    weights, links = _weights(model), network.collaborations
    if model.meta.get("fingerprint") != fingerprint(network):
        return Encoding.of(weights, network.skills, links)
    levels = with_values(network.skills, model.arrays["levels"])
    hidden, stored = model.arrays["hidden"], [model.arrays.get(name) for name in _ACTIVE]
    active = active_of(hidden) if stored[0] is None else Active._make(stored)
    return Encoding(weights, links, levels, hidden, active, model.arrays["embeddings"])


def with_encoding(model: Bundle, network: Network) -> Bundle:
    """A `gcn`'s parameters, together with what they compute for this network."""
    encoding = Encoding.of(_weights(model), network.skills, network.collaborations)
    arrays = {name: model.arrays[name] for name in LEARNT} | {
        "levels": encoding.levels.data,
        "hidden": encoding.hidden,
        "embeddings": encoding.embeddings,
        **dict(zip(_ACTIVE, encoding.active, strict=True)),
    }
    return Bundle(arrays, model.meta | {"fingerprint": fingerprint(network)})


def fingerprint(network: Network) -> int:
    skills, links = network.skills, network.collaborations
    checksum = 0
    for array in (skills.indptr, skills.indices, skills.data, links.indptr, links.indices):
        checksum = zlib.crc32(array.data, checksum)
    return checksum


def _weights(model: Bundle) -> Weights:
    named = {name: model.arrays[name].astype(np.float64) for name in LEARNT}
    parameters = Parameters(
        named["first"] * GRID,
        named["bias"] * GRID,
        named["second"],
        named["keywords"],
        named["gains"] * GRID,
        named["spread"].item(),
        crowding=1.0,
        settling=0.0,
    )
    return Weights(parameters, 1 / GRID, model.meta["usual_weight"])
