"""A disk cache of current versions and their models, which processes share through mmap.

Everything here can be rebuilt, so a file that is damaged or does not fit is skipped.
"""

import mmap
import os
import secrets
import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import numpy as np
from xxhash import xxh3_128, xxh3_128_digest

from exes_client.errors import BadInput
from exes_core.bundle import Bundle
from exes_platform.storage.folder import make_private, remove
from exes_platform.storage.packing import packed, unpacked

_DEFAULT_BYTES = 20 * 2**30
_LEFT_FREE = 256 * 2**20
_CHECKSUM_BYTES = 16
_PARTS = 3
"""A file is named TENANT~NETWORK~ITEM, with a further part while it is being written."""

Key = tuple[str, str, str]


class DiskCache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        limit = os.environ.get("EXES_CACHE_BYTES") or str(_DEFAULT_BYTES)
        if not limit.isdecimal():
            raise BadInput("EXES_CACHE_BYTES must be a whole number of bytes.")
        self._limit = int(limit)

    def get(self, key: Key) -> Bundle | None:
        path = self._folder / "~".join(key)
        try:
            with path.open("rb") as file:
                # Copy-on-write maps share pages, yet look writable to numba, which would
                # otherwise compile each kernel a second time for read-only arrays.
                mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        except OSError, ValueError:
            return None
        content = np.frombuffer(mapped, np.uint8)[:-_CHECKSUM_BYTES]
        intact = xxh3_128_digest(content.data) == mapped[-_CHECKSUM_BYTES:]
        return unpacked(content) if intact else None

    def put(self, key: Key, bundle: Bundle) -> None:
        parts, checksum = list(packed(bundle)), xxh3_128()
        staged = self._folder / "~".join([*key, secrets.token_hex(4)])
        with suppress(OSError):
            try:
                make_private(self._folder)
                if self._make_room(sum(map(len, parts)) + _CHECKSUM_BYTES):
                    with staged.open("wb") as file:
                        for part in parts:
                            checksum.update(part)
                            file.write(part)
                        file.write(checksum.digest())
                    staged.replace(self._folder / "~".join(key))
            finally:
                remove(staged)

    def places(self) -> set[tuple[str, str]]:
        """The tenant and network of each file."""
        return {(key[0], key[1]) for key in self._files().values()}

    def keep_only(self, tenant: str, network: str, items: Collection[str]) -> None:
        for path, key in self._files().items():
            if key[:2] == [tenant, network] and key[2] not in items:
                remove(path)

    def _files(self) -> dict[Path, list[str]]:
        return {path: path.name.split("~")[:_PARTS] for path in self._folder.glob("*~*~*")}

    def _make_room(self, size: int) -> bool:
        """Evict the oldest files to fit `size` bytes. False if there is still no room."""
        if size > self._limit:
            return False
        facts = {path: path.stat() for path in self._files()}
        excess = sum(each.st_size for each in facts.values()) + size - self._limit
        for path in sorted(facts, key=lambda path: facts[path].st_mtime):
            if excess > 0:
                remove(path)
                excess -= facts[path].st_size
        return shutil.disk_usage(self._folder).free > size + _LEFT_FREE
