"""One tenant's store, with what was loaded from it and is kept ready."""

import gc
import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from itertools import product
from threading import RLock, Thread
from typing import TypeVar, cast
from weakref import WeakValueDictionary

from cachetools import LRUCache

from exes_client.errors import ExesError
from exes_client.schemas.connections import Connection
from exes_core.network import Network
from exes_platform.settings import Settings
from exes_platform.storage.store import Store

_TENANTS_KEPT_READY = 64
_WATCH_SECONDS = 1
_WARMED_NETWORKS = 3

T = TypeVar("T")
log = logging.getLogger(__name__)


class Tenant:
    def __init__(self, store: Store, device: str | None = None) -> None:
        self.name, self.store, self.device = store.tenant, store, device
        self.local_connections: dict[str, dict[str, tuple[Connection, object]]] = {}
        """By network and name: functions and modules handed over as objects, and so not stored."""
        self._ready: LRUCache[object, object] = LRUCache(32)
        self._lock = RLock()
        self._opened: set[tuple[str, str]] = set()
        self._read: WeakValueDictionary[tuple[str, str], Network] = WeakValueDictionary()
        _EVERY[id(self)] = self

    def network(self, name: str, version: str | None = None) -> Network:
        """By default the current version."""
        key = name, version or self.store.catalogue(name).entry().version

        def read() -> Network:
            self.forget_deleted()
            network = self._read[key] = self.store.read_network(*key)
            self._opened.add(key)
            return network

        return self.cached(key, read)

    def cached(self, key: object, build: Callable[[], T]) -> T:
        with self._lock:
            if key not in self._ready:
                self._ready[key] = build()
            return cast(T, self._ready[key])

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


Tenants = Callable[[str], Tenant]
_EVERY: WeakValueDictionary[int, Tenant] = WeakValueDictionary()


def open_tenants(settings: Settings, device: str | None = None) -> Tenants:
    @lru_cache(_TENANTS_KEPT_READY)
    def named(name: str) -> Tenant:
        _watch_for_erasures(os.getpid())
        return Tenant(Store(settings.home, name), device)

    return named


@cache
def _watch_for_erasures(process: int) -> None:
    """Once in each process, forked or not. Even an idle one must let go of an erased version."""

    def watch() -> None:
        while True:
            time.sleep(_WATCH_SECONDS)
            with suppress(OSError):  # A shared volume may be away for a moment.
                for tenant in filter(None, [reference() for reference in _EVERY.valuerefs()]):
                    tenant.forget_deleted()

    Thread(target=watch, name="exes-forgetting", daemon=True).start()


def warm(settings: Settings, tenants: Tenants, *steps: Callable[[Tenant, str], None]) -> None:
    """Load the newest networks and their kernels in the background, before anyone waits."""

    def run() -> None:
        catalogues = settings.home.glob("tenants/*/*/catalogue.json")
        newest = sorted(catalogues, key=lambda path: -path.stat().st_mtime)[:_WARMED_NETWORKS]
        for step, path in product(steps, newest):
            try:
                step(tenants(path.parent.parent.name), path.parent.name)
            except ExesError as error:
                log.debug("Skipped a warm-up. %s", error)
        log.info("warm")

    if settings.warm and steps:
        Thread(target=run, name="exes-warm-up", daemon=True).start()
