"""Open stored networks, systems and pruners, and keep the recent ones ready."""

import gc
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from threading import RLock
from typing import TypeVar, cast
from weakref import WeakValueDictionary

from cachetools import LRUCache

from exes.builtin import BLUEPRINTS
from exes_client.errors import BadInput, NotFound, did_you_mean, quoted
from exes_client.schemas.connections import Connection
from exes_connectors.definitions import blueprint_of, connections_in_settings
from exes_core.bundle import Bundle
from exes_core.definitions import Blueprint
from exes_core.network import Network
from exes_core.protocols import Pruner, System
from exes_platform.storage.catalogue import Catalogue, VersionEntry
from exes_platform.storage.store import Store
from exes_pruning.loading import TRAINERS as PRUNER_TRAINERS
from exes_pruning.pruner import VectorPruner

UNTRAINED = "none"
"""The version of a built-in system that has no model, and of a pruner's missing half."""

T = TypeVar("T")


@dataclass(frozen=True)
class SystemRef:
    """Names one exact system, so that any process can load it."""

    network: str
    network_version: str
    name: str
    version: str
    forms_teams: bool
    ranker: "SystemRef | None" = None
    """The ranker that a team former consults, or that chooses its leader."""


def pruner_version(entry: VersionEntry) -> str:
    models = (entry.models.get(name) for name in PRUNER_TRAINERS)
    return "-".join(model.version if model else UNTRAINED for model in models)


_LOADERS: WeakValueDictionary[int, "Loader"] = WeakValueDictionary()


def forget_all_deleted() -> None:
    """In every loader of this process."""
    for loader in filter(None, [reference() for reference in _LOADERS.valuerefs()]):
        loader.forget_deleted()


class Loader:
    """To run systems or pruners elsewhere, override `build_system` or `build_pruner`."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.local_connections: dict[str, dict[str, tuple[Connection, object]]] = {}
        """By network and name: functions and modules handed over as objects, and so not stored."""
        self._ready: LRUCache[Hashable, object] = LRUCache(32)
        self._lock = RLock()
        self._opened: set[tuple[str, str]] = set()
        self._read: WeakValueDictionary[tuple[str, str], Network] = WeakValueDictionary()
        _LOADERS[id(self)] = self

    def network(self, name: str, version: str) -> Network:
        def read() -> Network:
            self.forget_deleted()
            network = self._read[name, version] = self.store.read_network(name, version)
            self._opened.add((name, version))
            return network

        return self._cached((name, version), read)

    def system(self, ref: SystemRef) -> System:
        self._opened.add((ref.network, ref.network_version))
        # A change of credentials or limits keeps a connection's version, yet must take effect.
        return self._cached((ref, self._connection_settings(ref)), lambda: self.build_system(ref))

    def pruner(self, name: str, network_version: str, version: str) -> Pruner:
        key = (name, network_version, version)
        return self._cached(key, lambda: self.build_pruner(*key))

    def forget(self) -> None:
        with self._lock:
            self._ready.clear()
            self._opened.clear()

    def forget_deleted(self) -> None:
        """Let go of everything if a version that was opened is gone, as after an erasure."""
        with self._lock:
            if not all(self.store.has_version(*each) for each in self._opened.copy()):
                self.forget()
            lingering = not all(self.store.has_version(*each) for each in list(self._read))
        if lingering:
            gc.collect()  # It may be held only by a cycle, such as a cancelled job's traceback.

    def connections(self, name: str, catalogue: Catalogue) -> dict[str, Connection]:
        local = {system: pair[0] for system, pair in self.local_connections.get(name, {}).items()}
        return connections_in_settings() | catalogue.connections | local

    def blueprints(self, name: str, catalogue: Catalogue) -> dict[str, Blueprint]:
        local = {system: pair[1] for system, pair in self.local_connections.get(name, {}).items()}
        return BLUEPRINTS | {
            system: blueprint_of(system, connection, local.get(system))
            for system, connection in self.connections(name, catalogue).items()
        }

    def blueprint(self, name: str, system: str) -> Blueprint:
        blueprints = self.blueprints(name, self.store.catalogue(name))
        if system not in blueprints:
            hint = did_you_mean(system, blueprints) or f" There are {quoted(blueprints)}."
            raise NotFound(f"No system is named {system!r}.{hint}")
        return blueprints[system]

    def model(self, ref: SystemRef) -> Bundle | None:
        if self.blueprint(ref.network, ref.name).trainer is None:
            return None
        return self.store.read_model(ref.network, ref.network_version, ref.name, ref.version)

    def build_system(self, ref: SystemRef) -> System:
        blueprint = self.blueprint(ref.network, ref.name)
        network = self.network(ref.network, ref.network_version)
        if blueprint.reach is not None:
            return blueprint.reach(network, ref.network, ref.network_version)
        if blueprint.as_ranker is not None and not ref.forms_teams:
            return blueprint.as_ranker(network, self.model(ref))
        ranker = self.system(ref.ranker) if ref.ranker and blueprint.consults_ranker else None
        return blueprint.build(network, self.model(ref), ranker)

    def build_pruner(self, name: str, network_version: str, version: str) -> Pruner:
        parts = version.split("-")
        if len(parts) != len(PRUNER_TRAINERS):
            raise BadInput(f"{version!r} is not a pruner's version. Copy it from an explanation.")
        embedding, links = (
            None if part == UNTRAINED else self.store.read_model(name, network_version, model, part)
            for model, part in zip(PRUNER_TRAINERS, parts, strict=True)
        )
        return VectorPruner(self.network(name, network_version), embedding, links)

    def _connection_settings(self, ref: SystemRef) -> tuple[str, ...]:
        names = [part.name for part in (ref, ref.ranker) if part and part.name not in BLUEPRINTS]
        if not names:
            return ()
        known = self.connections(ref.network, self.store.catalogue(ref.network))
        return tuple(known[name].model_dump_json() for name in names if name in known)

    def _cached(self, key: Hashable, build: Callable[[], T]) -> T:
        with self._lock:
            if key not in self._ready:
                self._ready[key] = build()
            return cast(T, self._ready[key])
