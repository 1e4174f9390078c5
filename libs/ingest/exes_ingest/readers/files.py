"""A file's bytes or text, unpacked as they are read and within limits."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import webencodings

from exes_client.errors import BadInput, TooLarge
from exes_core.progress import SILENT, Progress

MB = 2**20
MAX_STREAMED = 64 * 1024 * MB
MAX_LOADED = 1024 * MB
MAX_EXPANSION = 200
"""Real data compresses 3 to 30 times. The limit applies only above `ALWAYS_ALLOWED` bytes."""
ALWAYS_ALLOWED = 32 * MB

_UNPACKERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}


@contextmanager
def naming_faults(name: str, remedy: str = "Copy or export it again.") -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        cause = getattr(error, "strerror", None) or error
        raise BadInput(f"{name} cannot be read: {cause}. {remedy}") from None


@dataclass(frozen=True)
class File:
    name: str
    """The name used in messages. It omits the path, which could reveal a server's folders."""
    open: Callable[[], IO[bytes]]
    size: int
    source: str = ""
    """The name of the folder or archive that holds it."""
    progress: Progress = SILENT

    @classmethod
    def at(cls, path: Path) -> File:
        with naming_faults(path.name, "Check the path."):
            return cls(
                path.name, lambda: path.open("rb"), path.stat().st_size, path.resolve().parent.name
            )

    @property
    def extension(self) -> str:
        return self._unpacked_name.suffix.lower()

    @property
    def stem(self) -> str:
        return self._unpacked_name.stem

    @property
    def _unpacked_name(self) -> Path:
        return Path(Path(self.name).stem if self._packing in _UNPACKERS else self.name)

    @property
    def _packing(self) -> str:
        return Path(self.name).suffix.lower()

    def chunks(self, limit: int = MAX_STREAMED) -> Iterator[bytes]:
        self.check_size(self.size, limit)
        with naming_faults(self.name), self.open() as raw:
            stream, unpacked = _UNPACKERS.get(self._packing, lambda same: same)(raw), 0
            while chunk := stream.read(MB):
                unpacked += len(chunk)
                self.check_size(unpacked, limit)
                self.progress.report(f"reading {self.name}", raw.tell() / max(self.size, 1))
                yield chunk

    def check_size(self, unpacked: int, limit: int) -> None:
        if unpacked > limit:
            raise TooLarge(
                f"{self.name} holds over {limit // MB:,} MB, the limit for its format. "
                "Split it into several files."
            )
        if unpacked > max(ALWAYS_ALLOWED, MAX_EXPANSION * self.size):
            raise TooLarge(
                f"{self.name} unpacks to over {MAX_EXPANSION} times its size. "
                "If it is real data, unpack it first."
            )

    def text(self, encoding: str, limit: int = MAX_STREAMED) -> Iterator[str]:
        """In `encoding`, unless a byte-order mark names another."""
        lines = 1
        try:
            for text in webencodings.iter_decode(self.chunks(limit), encoding, "strict")[0]:
                lines += text.count("\n")
                yield text
        except LookupError:
            raise BadInput(
                f"No encoding is named {encoding!r}. Give one such as utf-8 or windows-1252."
            ) from None
        except UnicodeDecodeError as error:
            lines += error.object.count(b"\n", 0, error.start)
            raise BadInput(
                f"{self.name}, line {lines}: the text is not in the expected encoding, {encoding}. "
                "Save the file as UTF-8, or name its encoding, as in --encoding windows-1252."
            ) from None
