"""Catalogues as files, with compare-and-swap that a frozen process cannot block.

A writer stages its files in a folder and renames it to `catalogue.turn`, which fails while another
writer's files are there. It then checks the stamp and moves its files into place. If a turn lasts
too long, other writers delete its files, so its owner's move fails.
"""

import errno
import json
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from itertools import chain
from pathlib import Path

from xxhash import xxh3_128_hexdigest

from exes_client.errors import Damaged
from exes_platform.storage.catalogue import FORMAT
from exes_platform.storage.folder import Folder, remove, sync_folder
from exes_platform.storage.names import network_prefix

COPIES = ("catalogue.json", "catalogue.spare")
TURN = "catalogue.turn"
_TURN_SECONDS = 2
_OPENING = b'{"checksum":"'
_HEAD = len(_OPENING) + 32 + len('",')


class CatalogueFiles:
    """A file's first bytes hold the checksum of the rest, and serve as its stamp."""

    def __init__(self, home: Path) -> None:
        self._home = home

    def places(self, tenant: str | None = None) -> Iterator[tuple[str, str]]:
        found = (self._home.glob(f"tenants/{tenant or '*'}/[!.]*/{name}") for name in COPIES)
        return iter({(path.parent.parent.name, path.parent.name) for path in chain(*found)})

    def stamp(self, tenant: str, network: str) -> str:
        for name in COPIES:
            path = self._home / f"{network_prefix(tenant, network)}{name}"
            with suppress(FileNotFoundError), path.open("rb", buffering=0) as file:
                return _stamp(file.read(_HEAD))
        return ""

    def read(self, tenant: str, network: str) -> tuple[str, bytes]:
        prefix, stamp = network_prefix(tenant, network), None
        for name in COPIES:
            with suppress(FileNotFoundError):
                found = (self._home / prefix / name).read_bytes()
                stamp = stamp or _stamp(found)
                if found == _sealed(b"{" + found[_HEAD:]) or _of_another_format(found):
                    return stamp, found
        raise Damaged(
            f"The file {prefix}{COPIES[0]} is damaged. Restore it from a backup, or run "
            f"`exes delete {network}` and import again."
        )

    def swap(self, tenant: str, network: str, stamp: str, body: bytes) -> bool:
        folder, token = self._home / network_prefix(tenant, network), secrets.token_hex(8)
        staged, turn = folder / f"staged-{token}", folder / TURN
        try:
            for name in COPIES:
                Folder(staged).put(f"{token}.{name}", BytesIO(_sealed(body)))
            _take_turn(staged, turn)
            if self.stamp(tenant, network) != stamp:
                return False
            (turn / f"{token}.{COPIES[0]}").replace(folder / COPIES[0])
            with suppress(FileNotFoundError):
                (turn / f"{token}.{COPIES[1]}").replace(folder / COPIES[1])
            sync_folder(folder)
        except FileNotFoundError:  # Another writer ended this turn, or swept the staged files.
            return False
        finally:
            shutil.rmtree(staged, ignore_errors=True)
            for name in COPIES:
                remove(turn / f"{token}.{name}")
            with suppress(OSError):
                turn.rmdir()
        return True


def _take_turn(staged: Path, turn: Path) -> None:
    first_seen: dict[Path, float] = {}
    while True:
        try:
            staged.rename(turn)
            return
        except OSError as error:
            if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
                raise
        with suppress(FileNotFoundError):
            for path in turn.iterdir():
                if time.monotonic() - first_seen.setdefault(path, time.monotonic()) > _TURN_SECONDS:
                    remove(path)
        time.sleep(0.005)


def _sealed(body: bytes) -> bytes:
    return b'%s%s",%s' % (_OPENING, xxh3_128_hexdigest(body).encode(), body[1:])


def _of_another_format(content: bytes) -> bool:
    try:
        return bool(json.loads(content)["format"] != FORMAT)
    except ValueError, LookupError, TypeError:
        return False


def _stamp(content: bytes) -> str:
    return f"file:{content[:_HEAD].hex()}"
