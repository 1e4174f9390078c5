"""Read files from a zip or 7z archive. Temp files are unnamed, so a crash leaves none."""

import os
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from exes_client.errors import BadInput, ExesError, TooLarge
from exes_core.interrupts import checkpoint
from exes_ingest.readers.files import MAX_STREAMED, File

EXTENSIONS = (".zip", ".7z")
MAX_FILES = 10_000

Chooser = Callable[[list[str]], list[str]]


def files_in(archive: File, choose: Chooser, closing: ExitStack) -> list[File]:
    """The files that `choose` picks by name. They can be read until `closing` exits."""
    unpack = _from_zip if archive.extension == ".zip" else _from_7z
    with _naming_faults(archive):
        return list(unpack(archive, closing.enter_context(archive.open()), choose, closing))


def _wanted(archive: File, sizes: dict[str, int], choose: Chooser) -> list[str]:
    if len(sizes) > MAX_FILES:
        raise TooLarge(f"{archive.name} holds over {MAX_FILES:,} files. Pack only those with data.")
    names = choose(sorted(name for name in sizes if not name.startswith("__MACOSX/")))
    # Declared sizes can be trusted: both libraries stop reading there.
    archive.check_size(sum(sizes[name] for name in names), MAX_STREAMED)
    return names


def _from_zip(archive: File, raw: IO[bytes], choose: Chooser, closing: ExitStack) -> Iterator[File]:
    opened = closing.enter_context(zipfile.ZipFile(raw))
    sizes = {each.filename: each.file_size for each in opened.infolist() if not each.is_dir()}
    for name in _wanted(archive, sizes, choose):
        opened.open(name).close()  # Raises if there is a password or an unknown method.
        yield File(name, partial(opened.open, name), sizes[name], _source(archive, name))


def _from_7z(archive: File, raw: Any, choose: Chooser, closing: ExitStack) -> Iterator[File]:
    import py7zr
    from py7zr.io import NullIO, WriterFactory

    unpacked: dict[str, IO[bytes]] = {}

    class Writer(NullIO):
        def __init__(self, name: str) -> None:
            self._file = unpacked[name] = closing.enter_context(tempfile.TemporaryFile())  # noqa: SIM115

        def write(self, data: bytes | bytearray) -> int:
            checkpoint()
            return self._file.write(data)

    class Writers(WriterFactory):
        def create(self, filename: str) -> Writer:
            return Writer(filename)

    with py7zr.SevenZipFile(raw) as opened:
        sizes = {each.filename: each.uncompressed for each in opened.list() if each.is_file}
        opened.extract(targets=_wanted(archive, sizes, choose), factory=Writers())
    for name, file in sorted(unpacked.items()):
        yield File(name, partial(_reopened, file), file.tell(), _source(archive, name))


def _reopened(file: IO[bytes]) -> IO[bytes]:
    file.seek(0)
    again = os.fdopen(os.dup(file.fileno()), "rb")
    again.seek(0)
    return again


def _source(archive: File, name: str) -> str:
    """The source name, without the part suffix in names such as stackoverflow.com-Posts.7z."""
    return Path(name).parent.name or archive.stem.removesuffix(f"-{Path(name).stem}")


@contextmanager
def _naming_faults(archive: File) -> Iterator[None]:
    try:
        yield
    except ExesError:
        raise
    # Each codec raises errors of its own.
    except Exception as error:
        if "password" in f"{error!r}".lower():
            raise BadInput(f"{archive.name} has a password. Unpack it first.") from None
        raise BadInput(
            f"{archive.name} is not a readable archive ({error}). Download it again, or unpack it "
            "first."
        ) from None
