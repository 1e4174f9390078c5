"""Each tenant's operations, as a server uses them."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from threading import Thread
from typing import TypeVar

from exes.loading import Loader, forget_all_deleted
from exes.operations import Operations
from exes_client.errors import ExesError
from exes_client.schemas.imports import ImportOptions, ImportResult
from exes_core.progress import Progress
from exes_platform.settings import Settings
from exes_platform.storage.store import Store
from exes_platform.storage.uploads import Uploads

_TENANTS_KEPT_READY = 64
_WATCH_SECONDS = 1

T = TypeVar("T")


def by_tenant(settings: Settings, build: Callable[[Store], T]) -> Callable[[str], T]:
    @lru_cache(_TENANTS_KEPT_READY)
    def of_tenant(tenant: str) -> T:
        _watch_for_erasures(os.getpid())
        return build(Store(settings.home, tenant))

    return of_tenant


@cache
def _watch_for_erasures(process: int) -> None:
    """Once in each process, forked or not. Even an idle one must let go of an erased version."""

    def watch() -> None:
        while True:
            time.sleep(_WATCH_SECONDS)
            with suppress(OSError):  # A shared volume may be away for a moment.
                forget_all_deleted()

    Thread(target=watch, name="exes-forgetting", daemon=True).start()


class ServedOperations(Operations):
    def import_upload(
        self, network: str, upload: str, options: ImportOptions, progress: Progress, job: str
    ) -> ImportResult:
        from exes.importing import import_network

        folder = Uploads(self.store.home).folder(self.store.tenant, upload)
        try:
            files = sorted(folder.iterdir())
            return import_network(self.store, network, files, options, progress, job)
        except ExesError as error:
            raise type(error)(str(error).replace(f"{folder}/", "")) from error


def local_operations(settings: Settings) -> Callable[[str], ServedOperations]:
    """Operations that run every system and pruner in this process."""
    return by_tenant(settings, lambda store: ServedOperations(Loader(store)))
