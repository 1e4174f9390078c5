"""How a package offers systems and models to the platform, which alone knows of storage."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from exes_client.schemas.common import Request
from exes_client.schemas.connections import Connection
from exes_core.bundle import Bundle
from exes_core.network import Network
from exes_core.progress import Progress
from exes_core.systems import System

TEXT_RANKER = "votes"
"""The default for a question with only text, where there are works."""


@dataclass(frozen=True)
class Trainer:
    name: str
    settings: type[Request]
    """Its options. Every field has a default."""
    lacks: Callable[[Network], str | None]
    """A sentence on why it cannot learn from this network, or None if it can."""
    train: Callable[[Network, Any, int, Progress], Bundle]
    """(network, settings, seed, progress). `meta["metrics"]` may hold what it measured."""
    carry: Callable[[Bundle, Network, Network], Bundle | None]
    """(model, old version, new version): the model refitted without training, or None if it
    cannot be. Of the old version, only ids and skill names are known. The result holds nothing of
    people whom the new version lacks."""
    by_default: bool = False
    """Whether it is trained when no model is named."""
    leads: Callable[[Bundle], bool] | None = None
    """For a ranker that may become the default: whether this model should."""
    prepare: Callable[[Bundle, Network], Bundle] = lambda model, network: model
    """Adds what is computed from the model and a version. That is cached, and never stored."""


@dataclass(frozen=True)
class SystemInputs:
    network: Network
    model: Bundle = field(default_factory=Bundle)
    """Empty without a trainer."""
    ranker: System | None = None
    as_ranker: bool = False
    stored_as: tuple[str, str] | None = None
    """The network's name and version, which a system that runs elsewhere needs."""
    device: str | None = None
    """Where a GPU worker would have it run."""
    isolated: bool = False
    """Whether this process is for that system alone, and so may be ended if it hangs."""
    retriever: System | None = None
    """The ranker whose first people it re-ranks."""


@dataclass(frozen=True)
class SystemDefinition:
    name: str
    build: Callable[[SystemInputs], System]
    """Must be quick."""
    trainer: Trainer | None = None
    forms_teams: bool = False
    also_ranks: bool = False
    """For a team former that scores everyone."""
    also_forms_teams: bool = False
    """For a ranker whose top k can be asked for as a team."""
    consults_ranker: bool = False
    reads_text: bool = False
    """It is sent text and unknown skills as they are, and not the skills that they name."""
    needs_works: bool = False
    suits: Callable[[Network], bool] = lambda network: False
    """For a team former: whether it is this network's default."""
    connection: Connection | None = None
    """For a customer's own system."""
    remote: bool = False
    """It runs elsewhere, within its owner's limits, and knows only stored versions."""
    importable: bool = False
    """It is a customer's Python, which another process can load too."""
    title: str | None = None
    """What readers are told in place of its name."""

    @property
    def reranks(self) -> str | None:
        return self.connection.rerank if self.connection else None


def lazy(path: str) -> Callable[..., Any]:
    """Imports `module:name` when it is called, so that listing systems loads no numba or torch."""
    return lambda *arguments: pkgutil.resolve_name(path)(*arguments)
