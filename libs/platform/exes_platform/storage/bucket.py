"""Objects in an S3 bucket. The usual `AWS_…` variables give the endpoint and credentials."""

import logging
import os
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import BinaryIO

from obstore.exceptions import BaseError, GenericError
from obstore.store import S3Store

from exes_client.errors import BadInput, Unavailable

_PATIENCE = timedelta(seconds=3)

log = logging.getLogger(__name__)


class Bucket:
    def __init__(self, url: str) -> None:
        if not url.startswith("s3://"):
            raise BadInput("EXES_STORAGE_URL must look like s3://BUCKET or s3://BUCKET/PREFIX.")
        self._url = url
        self._in_process = cache(self._connect)

    def put(self, key: str, source: BinaryIO) -> None:
        with self._store() as store:
            # No multipart: an interrupted upload's parts are unlisted, so an erasure would miss
            # them.
            store.put(key, source.read(), use_multipart=False)

    def read(self, key: str) -> bytes:
        with self._store() as store:
            return bytes(store.get(key).bytes())

    def listed(self, prefix: str) -> dict[str, float]:
        with self._store() as store:
            found = store.list(prefix).collect()
        return {each["path"]: each["last_modified"].timestamp() for each in found}

    def delete(self, keys: Collection[str]) -> None:
        if keys:
            with self._store() as store:
                store.delete(list(keys))

    @contextmanager
    def as_folder(self, prefix: str) -> Iterator[Path]:
        """Download to unlinked temp files, with symlinks, so a crash leaves no data on disk."""
        with ExitStack() as stack:
            folder = Path(stack.enter_context(TemporaryDirectory(prefix="exes-")))
            for key in self.listed(prefix):
                file = stack.enter_context(TemporaryFile())
                with self._store() as store:
                    file.writelines(store.get(key))
                file.flush()
                (folder / key.removeprefix(prefix)).symlink_to(f"/dev/fd/{file.fileno()}")
            yield folder

    def _connect(self, process: int) -> S3Store:
        return S3Store.from_url(
            self._url,
            client_options={
                "allow_http": True,  # Applies only if the endpoint's URL is http://.
                "connect_timeout": _PATIENCE,
                "read_timeout": timedelta(seconds=60),
                "timeout": timedelta(minutes=10),
            },
            retry_config={"max_retries": 3, "retry_timeout": _PATIENCE},
        )

    @contextmanager
    def _store(self) -> Iterator[S3Store]:
        try:
            yield self._in_process(os.getpid())
        except BaseError as error:
            log.warning("Object storage failed: %s", str(error).partition("\n")[0])
            if isinstance(error, GenericError):
                raise Unavailable("Object storage is not answering. Try again shortly.") from error
            raise Unavailable(
                "Object storage refused. Check EXES_STORAGE_URL and the AWS_… settings."
            ) from error
