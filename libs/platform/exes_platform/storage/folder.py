"""Objects as files on a local or shared disk."""

import errno
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

from exes_client.errors import StorageFull

_RESERVE_MARGIN = 4 * 2**20


class Folder:
    def __init__(self, home: Path) -> None:
        self._home = home

    def put(self, key: str, source: BinaryIO) -> None:
        path = self._home / key
        with refusing_when_full():
            make_private(path.parent)
            with path.open("wb") as file:
                shutil.copyfileobj(source, file)
                file.flush()
                os.fsync(file.fileno())
            sync_folder(path.parent)

    def read(self, key: str) -> bytes:
        return (self._home / key).read_bytes()

    def listed(self, prefix: str) -> dict[str, float]:
        found, start = {}, len(str(self._home)) + 1
        for folder, _, names in os.walk(self._home / prefix):
            for path in (Path(folder, name) for name in names):
                with suppress(FileNotFoundError):
                    found[path.as_posix()[start:]] = path.stat().st_mtime
        return found

    def delete(self, keys: Collection[str]) -> None:
        for key in keys:
            remove(self._home / key)
        # Remove empty folders, except the top two levels, which others may be about to write to.
        for folder in sorted({f for key in keys for f in Path(key).parents[:-3]}, reverse=True):
            with suppress(OSError):
                (self._home / folder).rmdir()

    def as_folder(self, prefix: str) -> nullcontext[Path]:
        return nullcontext(self._home / prefix)


class Reserve:
    """Disk space that is set aside, since an erasure writes new files before it deletes old."""

    def __init__(self, home: Path) -> None:
        self._path = home / "reserve"

    def exists(self) -> bool:
        return self._path.exists()

    def keep(self, size: int) -> None:
        """Grow the reserve to hold `size` bytes, as far as it can without filling the disk."""
        with suppress(OSError), self._path.open("ab") as file:
            room = shutil.disk_usage(self._path).free - _RESERVE_MARGIN
            file.write(bytes(max(min(size + _RESERVE_MARGIN - file.tell(), room), 0)))

    def release(self) -> None:
        remove(self._path)


def make_private(folder: Path) -> None:
    """Create a folder that only its owner can read: it holds personal data and credentials."""
    if not folder.is_dir():
        make_private(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
        sync_folder(folder.parent)


def sync_folder(folder: Path) -> None:
    """A new name survives a power cut only once its folder is on disk."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def remove(path: Path) -> None:
    """Delete a file. Skips the hidden names that NFS and FUSE give to deleted open files."""
    if not path.name.startswith((".nfs", ".fuse_hidden")):
        path.unlink(missing_ok=True)


@contextmanager
def refusing_when_full() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise StorageFull(
            "The disk of EXES_HOME is full, so this was not saved. Make room, as with "
            "`exes delete`, and try again."
        ) from error
