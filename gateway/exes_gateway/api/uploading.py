"""Submit a job that comes with files."""

import hashlib
import secrets
from collections.abc import Callable, Sequence
from pathlib import PureWindowsPath
from typing import Any, BinaryIO

from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, SerializeAsAny
from starlette.datastructures import UploadFile

from exes_client.errors import BadInput, Overtaken, QueueFull, StorageFull
from exes_client.schemas.jobs import Job
from exes_gateway.api.submitting import Submitter
from exes_gateway.callers import Caller
from exes_platform.jobs.board import Lane, NewJob

_LONGEST_NAME_BYTES = 255


class _Sent(BaseModel):
    """What an idempotency key is checked against."""

    options: SerializeAsAny[BaseModel]
    digests: dict[str, str]


async def submit_files(
    caller: Caller,
    submit: Submitter,
    files: dict[str, BinaryIO],
    options: BaseModel,
    new_job: Callable[[str], NewJob],
) -> Job:
    """Store the files and submit `new_job(upload_id)`. If `new_job` raises, nothing is stored."""
    uploads, upload = caller.gateway.uploads, secrets.token_hex(16)

    def prepare() -> NewJob:
        checked = new_job(upload)
        uploads.save(caller.tenant, upload, files)
        return checked

    sent = _Sent(options=options, digests=await run_in_threadpool(_digests, files))
    try:
        return await submit.one(sent, prepare, Lane.BULK)
    except BadInput, Overtaken, QueueFull, StorageFull:
        await run_in_threadpool(uploads.delete, caller.tenant, upload)
        raise


def by_name(files: Sequence[UploadFile]) -> dict[str, BinaryIO]:
    named: dict[str, BinaryIO] = {}
    for file in files:
        # Keep the file name, which gives the format, and drop any folders (with either slash).
        name = PureWindowsPath(file.filename or "").name
        fits = name.isprintable() and 0 < len(name.encode()) <= _LONGEST_NAME_BYTES
        if not fits or name.startswith("."):
            raise BadInput(f"{name[:80]!r} cannot name a file. Use a name such as people.csv.")
        if named.setdefault(name, file.file) is not file.file:
            raise BadInput(f"Two files are named {name!r}. Rename one.")
    return named


def _digests(files: dict[str, Any]) -> dict[str, str]:
    return {name: hashlib.file_digest(file, "sha256").hexdigest() for name, file in files.items()}
