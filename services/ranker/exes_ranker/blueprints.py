"""The built-in rankers, as the wiring sees them. Imports neither numba nor torch until asked."""

from typing import Literal

from pydantic import Field

from exes_core.blueprints import Blueprint, Trainer
from exes_core.bundle import Bundle
from exes_core.network import Network
from exes_core.progress import Progress
from exes_core.protocols import Ranker, System
from exes_core.schemas.common import Request


def _build_match(network: Network, model: Bundle | None, ranker: Ranker | None) -> System:
    from exes_ranker.engine.encoding import Encoding
    from exes_ranker.engine.ranker import BuiltInRanker

    return BuiltInRanker(network, Encoding.of_match(network))


BLUEPRINTS = {"match": Blueprint(_build_match)}


def better_ranker(gcn_model: Bundle) -> str:
    return "gcn"
