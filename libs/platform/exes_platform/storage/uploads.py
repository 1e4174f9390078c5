"""Uploaded files, kept only until the job that imports them has ended."""

import secrets
import shutil
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from exes_platform.storage.store import check_name

_UNCLAIMED_SECONDS = 3600


class Uploads:
    def __init__(self, home: Path) -> None:
        self._root = home / "uploads"

    def folder(self, tenant: str, upload: str) -> Path:
        return self._root / check_name(tenant, "tenant") / check_name(upload, "upload")

    def new_folder(self, tenant: str) -> Path:
        return self.folder(tenant, secrets.token_hex(16))

    def sweep(self, in_use: Callable[[], Mapping[str, bool]]) -> None:
        """Delete those whose job has ended, and those that never got a job."""
        folders = list(self._root.glob("*/*"))
        wanted = in_use() if folders else {}
        for folder in folders:
            with suppress(FileNotFoundError):  # Another replica got there first.
                recent = time.time() - folder.stat().st_mtime < _UNCLAIMED_SECONDS
                if not wanted.get(folder.name, recent):
                    shutil.rmtree(folder)
