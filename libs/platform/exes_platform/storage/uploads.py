"""Uploaded files, kept only until they are imported, or for an hour after a preview."""

import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import BinaryIO

from exes_platform.storage.interfaces import Objects
from exes_platform.storage.names import check_name

SECRET_OPTIONS = ".options.json"
"""A file for options that may hold credentials. Uploads are deleted soon; jobs stay for days."""
_UNCLAIMED_SECONDS = 3600


class Uploads:
    def __init__(self, objects: Objects) -> None:
        self._objects = objects

    def save(self, tenant: str, upload: str, files: Mapping[str, BinaryIO]) -> None:
        for name, file in files.items():
            file.seek(0)
            self._objects.put(_prefix(tenant, upload) + name, file)

    def as_folder(self, tenant: str, upload: str) -> AbstractContextManager[Path]:
        return self._objects.as_folder(_prefix(tenant, upload))

    def names(self, tenant: str, upload: str) -> list[str]:
        """The upload's file names. Empty once it has been deleted."""
        prefix = _prefix(tenant, upload)
        return sorted(key.removeprefix(prefix) for key in self._objects.listed(prefix))

    def delete(self, tenant: str, upload: str) -> None:
        self._objects.delete(self._objects.listed(_prefix(tenant, upload)))

    def sweep(self, in_use: Callable[[], Mapping[str, bool]]) -> None:
        """Delete uploads whose job has ended, and old uploads that never got a job."""
        if files := self._objects.listed("uploads/"):
            wanted, recent = in_use(), time.time() - _UNCLAIMED_SECONDS
            self._objects.delete(
                [key for key, at in files.items() if not wanted.get(key.split("/")[2], at > recent)]
            )


def _prefix(tenant: str, upload: str) -> str:
    return f"uploads/{check_name(tenant, 'tenant')}/{check_name(upload, 'upload')}/"
