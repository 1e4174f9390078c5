"""A file's bytes or text, unpacked as they are read and within limits."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import webencodings

from exes_client.errors import BadInput, TooLarge
from exes_core.progress import SILENT, Progress

MB = 2**20
MAX_STREAMED = 64 * 1024 * MB
MAX_LOADED = 1024 * MB
MAX_EXPANSION = 200
"""Real data packs 3 to 30 times. This binds only past `ALWAYS_ALLOWED` bytes."""
ALWAYS_ALLOWED = 32 * MB

_UNPACKERS: dict[str, Callable[[BinaryIO], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}


@dataclass(frozen=True)
class File:
    path: Path
    progress: Progress = SILENT

    @property
    def name(self) -> str:
        """What messages call it. Its folder may be a server's, so that is never shown."""
        return self.path.name

    @property
    def extension(self) -> str:
        return self._unpacked_name.suffix.lower()

    @property
    def stem(self) -> str:
        return self._unpacked_name.stem

    @property
    def _unpacked_name(self) -> Path:
        return Path(self.path.stem if self.path.suffix.lower() in _UNPACKERS else self.name)

    def chunks(self, limit: int = MAX_STREAMED) -> Iterator[bytes]:
        try:
            size, unpacked = self.path.stat().st_size, 0
            self.check_size(size, limit)
            with self.path.open("rb") as raw:
                stream = _UNPACKERS.get(self.path.suffix.lower(), lambda same: same)(raw)
                while chunk := stream.read(MB):
                    unpacked += len(chunk)
                    self.check_size(unpacked, limit)
                    self.progress.report(f"reading {self.name}", raw.tell() / max(size, 1))
                    yield chunk
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            cause = getattr(error, "strerror", None) or error
            raise BadInput(
                f"{self.name} cannot be read: {cause}. Copy or export it again."
            ) from None

    def check_size(self, unpacked: int, limit: int) -> None:
        if unpacked > limit:
            raise TooLarge(
                f"{self.name} holds over {limit // MB:,} MB, the limit for its format. "
                "Split it into several files."
            )
        if unpacked > max(ALWAYS_ALLOWED, MAX_EXPANSION * self.path.stat().st_size):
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
