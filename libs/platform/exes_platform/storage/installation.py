"""The storage that the environment asks for: files in the home, or S3 beside the database."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from exes_client.errors import BadInput
from exes_platform.storage.cache import DiskCache
from exes_platform.storage.catalogue_files import CatalogueFiles
from exes_platform.storage.folder import Folder, Reserve
from exes_platform.storage.interfaces import Catalogues, Objects


@dataclass(frozen=True)
class Storage:
    home: Path
    objects: Objects
    catalogues: Catalogues
    cache: DiskCache
    reserve: Reserve | None = None

    @property
    def is_remote(self) -> bool:
        return not isinstance(self.objects, Folder)

    def make_room(self) -> None:
        if self.reserve:
            self.reserve.release()


def local_storage(home: Path) -> Storage:
    return Storage(home, Folder(home), CatalogueFiles(home), _cache_in(home), Reserve(home))


def storage_at(home: Path) -> Storage:
    if not (url := os.environ.get("EXES_STORAGE_URL")):
        return local_storage(home)
    if not (database := os.environ.get("EXES_DATABASE_URL")):
        raise BadInput("Set EXES_DATABASE_URL too: with EXES_STORAGE_URL, it holds the catalogue.")
    return Storage(home, *_remote(url, database), _cache_in(home))


def _cache_in(home: Path) -> DiskCache:
    return DiskCache(home / "cache")


@cache
def _remote(url: str, database_url: str) -> tuple[Objects, Catalogues]:
    from exes_platform.database.engine import Database
    from exes_platform.storage.bucket import Bucket
    from exes_platform.storage.catalogue_table import CatalogueTable

    return Bucket(url), CatalogueTable(Database.on_server(database_url))
