"""What a kind of storage must offer: files that never change, and a catalogue for each network."""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import BinaryIO, Protocol


class Objects(Protocol):
    """A key is a relative path. A prefix ends with a slash."""

    def put(self, key: str, source: BinaryIO) -> None:
        """Durable once it returns."""

    def read(self, key: str) -> bytes:
        """Raises `FileNotFoundError` if the key does not exist."""

    def listed(self, prefix: str) -> dict[str, float]:
        """Each key under the prefix, with when it was written."""

    def delete(self, keys: Collection[str]) -> None:
        """Missing keys are ignored."""

    def as_folder(self, prefix: str) -> AbstractContextManager[Path]:
        """A local folder with the files under the prefix."""


class Catalogues(Protocol):
    """A catalogue's stamp differs after every change, and is '' while there is no catalogue."""

    def places(self, tenant: str | None = None) -> Iterator[tuple[str, str]]:
        """The (tenant, network) of each catalogue."""

    def stamp(self, tenant: str, network: str) -> str: ...

    def read(self, tenant: str, network: str) -> tuple[str, bytes]:
        """The stamp, and the JSON."""

    def swap(self, tenant: str, network: str, stamp: str, body: bytes) -> bool:
        """Store `body` durably, unless the stamp has changed."""
