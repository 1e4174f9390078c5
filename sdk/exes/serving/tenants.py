"""Each tenant's operations, as a server uses them."""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

from exes.loading import Loader
from exes.operations import Operations
from exes_core.errors import ExesError
from exes_core.jobs.uploads import Uploads
from exes_core.progress import Progress
from exes_core.schemas.imports import ImportOptions, ImportResult
from exes_core.settings import Settings
from exes_core.store import Store

_TENANTS_KEPT_READY = 64

T = TypeVar("T")


def by_tenant(settings: Settings, build: Callable[[Store], T]) -> Callable[[str], T]:
    return lru_cache(_TENANTS_KEPT_READY)(lambda tenant: build(Store(settings.home, tenant)))


class ServedOperations(Operations):
    def import_upload(
        self, network: str, upload: str, options: ImportOptions, progress: Progress
    ) -> ImportResult:
        from exes.importing import import_network

        folder = Uploads(self.store.home).folder(self.store.tenant, upload)
        try:
            return import_network(self.store, network, sorted(folder.iterdir()), options, progress)
        except ExesError as error:
            raise type(error)(str(error).replace(f"{folder}/", "")) from error


def local_operations(settings: Settings) -> Callable[[str], ServedOperations]:
    """Operations that run every system and pruner in this process."""
    return by_tenant(settings, lambda store: ServedOperations(Loader(store)))
