"""One tenant's store, with an in-memory cache of its networks and systems."""

import gc
import logging
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import product
from threading import RLock, Thread
from typing import Any, Literal, cast
from weakref import WeakValueDictionary, ref

from cachetools import LRUCache

from exes_client.errors import Damaged, ExesError
from exes_client.schemas.connections import Connection
from exes_core.bundle import Bundle
from exes_core.network import Network
from exes_platform.settings import Settings
from exes_platform.storage.installation import storage_at
from exes_platform.storage.names import DEFAULT_TENANT
from exes_platform.storage.store import NETWORK, Store

_TENANTS_KEPT_READY = 64
_VERSIONS_OF_A_NETWORK = 3
_VERSIONS_IN_A_PROCESS = 48
"""Each loaded version holds a file descriptor for its network and one for each model."""
_WATCH_SECONDS = 1
_WARMED_NETWORKS = 3

CodeRuns = Literal["here", "apart", "alone"]
"""Where a customer's Python runs. `here`: in the caller's process. `apart`: in a child process.
`alone`: in this process, which is that child.
"""
log = logging.getLogger(__name__)


@dataclass
class _Loaded:
    """One version, and what was built on it."""

    epoch: str
    used: float = 0
    ready: LRUCache[object, object] = field(default_factory=lambda: LRUCache(16))


class Tenant:
    def __init__(
        self,
        store: Store,
        device: str | None = None,
        hosts: Collection[str] | None = None,
        code_runs: CodeRuns = "here",
        routing: Any = None,
    ) -> None:
        self.name, self.store, self.device = store.tenant, store, device
        self.code_runs, self.hosts = code_runs, hosts
        """The hosts that its connected systems may use. None allows any host."""
        self.routing = routing
        """In a cluster, a `Routing`, which may send a customer's code to probe workers."""
        self.local_connections: dict[str, dict[str, tuple[Connection, object]]] = {}
        """By network and name: functions and modules handed over as objects, and so not stored."""
        self._loaded: dict[tuple[str, str], _Loaded] = {}
        self._lock = RLock()
        self._read: WeakValueDictionary[tuple[str, str, str], Network] = WeakValueDictionary()
        """Every network still in memory, cached or not, by name, epoch and version."""
        _EVERY[id(self)] = self

    def network(self, name: str, version: str | None = None) -> Network:
        """By default the current version."""
        exact = version or self.store.catalogue(name).entry().version

        def read() -> Network:
            seen = self.store.last_seen(name)
            network = self.store.read_network(name, exact).protecting(seen.protected)
            self._read[name, seen.epoch, exact] = network
            if network.origin:
                network.origin.computed.keep = partial(_on_disk, self.store, name, exact)
            return network

        return self.cached(name, exact, NETWORK, read)

    def cached[T](self, name: str, version: str, key: object, build: Callable[[], T]) -> T:
        """Cache `build()` for as long as this version of the network stays loaded."""
        with self._lock:
            epoch, loaded = self.store.last_seen(name).epoch, self._loaded.get((name, version))
            if loaded is None or loaded.epoch != epoch:
                self._make_room(name, epoch)
                loaded = self._loaded[name, version] = _Loaded(epoch)
            loaded.used = time.monotonic()
            if key not in loaded.ready:
                loaded.ready[key] = build()
            return cast(T, loaded.ready[key])

    def forget(self) -> None:
        self._loaded.clear()

    def forget_deleted(self) -> None:
        """Drop whatever was loaded before an erasure or a deletion."""
        names = {key[0] for key in (*self._loaded.copy(), *list(self._read))}
        epochs = {}
        for name in names:
            with suppress(Damaged):
                epochs[name] = self.store.recorded(name).epoch
        for key, loaded in self._loaded.copy().items():
            if loaded.epoch != epochs.get(key[0]):
                self._loaded.pop(key, None)
        if any(epoch != epochs.get(name) for name, epoch, _ in list(self._read)):
            gc.collect()  # A cycle, such as a cancelled job's traceback, may still hold a network.

    def _make_room(self, name: str, epoch: str) -> None:
        every = [(t, *each) for t in _tenants() for each in t._loaded.copy().items()]
        every.sort(key=lambda each: -each[2].used)
        kin = [each for each in every if each[0] is self and each[1][0] == name]
        void = [each for each in kin if each[2].epoch != epoch]
        surplus = kin[_VERSIONS_OF_A_NETWORK - 1 :] + every[_VERSIONS_IN_A_PROCESS - 1 :]
        for tenant, key, _ in void + surplus:
            tenant._loaded.pop(key, None)
        if sum(key[0] == name for key in list(self._read)) > _VERSIONS_OF_A_NETWORK + 1:
            gc.collect()  # A system in a reference cycle keeps its network alive until collected.


Tenants = Callable[[str], Tenant]
_EVERY: WeakValueDictionary[int, Tenant] = WeakValueDictionary()


def _on_disk(
    store: Store, name: str, version: str, part: str, make: Callable[[], Bundle]
) -> Bundle:
    return store.part(name, version, part, lambda *_: make())


def _tenants() -> list[Tenant]:
    return list(filter(None, [reference() for reference in _EVERY.valuerefs()]))


def open_tenants(settings: Settings, device: str | None = None, routing: Any = None) -> Tenants:
    @lru_cache(_TENANTS_KEPT_READY)
    def named(name: str) -> Tenant:
        # Admins of `default` are trusted. Other tenants are limited, to protect internal hosts.
        hosts = None if name == DEFAULT_TENANT else settings.system_hosts
        return Tenant(Store(settings.home, name), device, hosts, "apart", routing)

    return named


def keep_ready(settings: Settings, tenants: Tenants, *steps: Callable[[Tenant, str], None]) -> None:
    """Start background threads that warm up the newest networks with `steps`, and drop erased data.

    Call it once in each server or worker process, after any fork.
    """
    storage, in_use = storage_at(settings.home), ref(tenants)

    def watch() -> None:
        stores = lru_cache(_TENANTS_KEPT_READY)(lambda name: Store(storage.home, name, storage))
        while in_use():
            _forget_everywhere()
            for name, network in storage.cache.places():
                with _carrying_on():
                    stores(name).trim_cache(network)
            time.sleep(_WATCH_SECONDS)

    def warm() -> None:
        created = {}
        with _carrying_on():
            for name in {name for name, _ in storage.catalogues.places()}:
                for network, catalogue in tenants(name).store.catalogues().items():
                    created[name, network] = catalogue.entry().created
        newest = sorted(created, key=created.__getitem__, reverse=True)[:_WARMED_NETWORKS]
        for step, (name, network) in product(steps, newest):
            try:
                step(tenants(name), network)
            except ExesError as error:
                log.debug("Skipped a warm-up. %s", error)
        log.info("warm")

    Thread(target=watch, name="exes-forgetting", daemon=True).start()
    if settings.warm and steps:
        Thread(target=warm, name="exes-warm-up", daemon=True).start()


def _forget_everywhere() -> None:
    for tenant in _tenants():
        with _carrying_on():
            tenant.forget_deleted()


@contextmanager
def _carrying_on() -> Iterator[None]:
    """Swallow errors: if the watcher thread died, later erasures would not reach this process."""
    try:
        yield
    except OSError, ExesError:
        pass  # Storage may be briefly unavailable.
    except Exception:
        log.exception("looking for erasures hit an unexpected error")
