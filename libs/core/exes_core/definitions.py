"""How a service offers its systems and models to the wiring, which alone knows of storage."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from exes_client.schemas.common import Request
from exes_core.bundle import Bundle
from exes_core.network import Network
from exes_core.progress import Progress
from exes_core.protocols import Ranker, System


@dataclass(frozen=True)
class Trainer:
    settings: type[Request]
    """Its options. Every field has a default."""
    lacks: Callable[[Network], str | None]
    """A sentence on why it cannot learn from this network, or None if it can."""
    train: Callable[[Network, Any, int, Progress], Bundle]
    """(network, settings, seed, progress). `meta["metrics"]` may hold what it measured."""
    carry: Callable[[Bundle, Network, Network], Bundle | None]
    """(model, old version, new version): the model refitted without training, or None if it
    cannot be. The result holds nothing of people whom the new version lacks."""


@dataclass(frozen=True)
class Blueprint:
    build: Callable[[Network, Bundle | None, Ranker | None], System]
    """(network, model if it has a trainer, ranker if it consults one). Must be quick."""
    trainer: Trainer | None = None
    forms_teams: bool = False
    consults_ranker: bool = False
    as_ranker: Callable[[Network, Bundle | None], Ranker] | None = None
    """For a team former that scores everyone, and so can also rank them."""
    reach: Callable[[Network, str, str], System] | None = None
    """(network, its name, its version). Replaces `build` for a system that runs elsewhere, and so
    can be asked only about stored versions."""
