"""Upload files to import, and update a network. Both make a new version, so both are jobs."""

import hashlib
import secrets
from collections.abc import Sequence
from io import BytesIO
from pathlib import PureWindowsPath
from typing import Annotated, Any, BinaryIO

from fastapi import File, Form, UploadFile
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Json
from starlette.datastructures import UploadFile as StarletteFile

from exes_client.errors import BadInput, Overtaken, QueueFull, StorageFull
from exes_client.schemas.jobs import ImportJob, Job, UpdateJob
from exes_connectors.opensearch.reading import endpoint_of
from exes_gateway.api.submitting import Submitter
from exes_gateway.callers import Admin, Caller
from exes_platform.http.routing import feature_router
from exes_platform.jobs.board import Lane, NewJob
from exes_platform.privacy.redacting import redacted
from exes_platform.storage.names import check_name
from exes_platform.storage.uploads import SECRET_OPTIONS
from exes_platform.systems import check_reach

_LONGEST_NAME_BYTES = 255
_SECRET = {"opensearch", "auth_header"}

router = feature_router("imports")


class _Sent(BaseModel):
    """What an idempotency key is checked against."""

    options: ImportJob
    digests: dict[str, str]


@router.post("/networks/{network}/imports", status_code=202)
async def import_files(
    network: str,
    admin: Admin,
    submit: Submitter,
    files: Annotated[list[UploadFile], File(default_factory=list)],
    options: Annotated[Json[ImportJob] | None, Form()] = None,
) -> Job:
    """The files that `exes import` takes, and its options as JSON. An index needs no files."""
    return await submit_upload(admin, submit, network, files, options or ImportJob())


async def submit_upload(
    admin: Caller,
    submit: Submitter,
    network: str,
    files: Sequence[StarletteFile],
    job: ImportJob,
    held: bool = False,
) -> Job:
    """Files that are `held` outlast their job for a while, so that another can read them."""
    check_name(network, "network")
    named = _by_name(files)
    if job.opensearch:
        check_reach(admin.data, endpoint_of(job))
        named[SECRET_OPTIONS] = BytesIO(job.model_dump_json(include=_SECRET).encode())
    elif not named:
        raise BadInput("There is nothing to import. Send `files`, or name an OpenSearch index.")
    uploads, upload = admin.gateway.uploads, secrets.token_hex(16)

    def prepare() -> NewJob:
        uploads.save(admin.tenant, upload, named)
        return import_job(network, upload, job, held)

    sent = _Sent(options=job, digests=await run_in_threadpool(_digests, named))
    try:
        return await submit.one(sent, prepare, Lane.BULK)
    except (BadInput, Overtaken, QueueFull, StorageFull):
        await run_in_threadpool(uploads.delete, admin.tenant, upload)
        raise


def import_job(network: str, upload: str, job: ImportJob, held: bool) -> NewJob:
    options = job.model_dump(mode="json", exclude={"webhook", *_SECRET}, exclude_unset=True)
    request = {"upload": upload, "options": options} | ({"held": True} if held else {})
    return NewJob("import", network, request, job.webhook)


@router.post("/networks/{network}/updates", status_code=202)
async def update(network: str, request: UpdateJob, admin: Admin, submit: Submitter) -> Job:
    """Applies after the network's imports and updates that were accepted before it."""

    def prepare() -> NewJob:
        catalogue = admin.data.store.catalogue(network)
        stored = request.model_dump(mode="json", exclude={"webhook"}, exclude_unset=True)
        if catalogue.erased:
            stored = redacted(stored, catalogue.is_erased)
        return NewJob("update", network, stored, request.webhook)

    return await submit.one(request, prepare, Lane.BULK)


def _by_name(files: Sequence[StarletteFile]) -> dict[str, BinaryIO]:
    named: dict[str, BinaryIO] = {}
    for file in files:
        # The name tells the format. Any folders before it, with either slash, are dropped.
        name = PureWindowsPath(file.filename or "").name
        fits = name.isprintable() and 0 < len(name.encode()) <= _LONGEST_NAME_BYTES
        if not fits or name.startswith("."):
            raise BadInput(f"{name[:80]!r} cannot name a file. Use a name such as people.csv.")
        if named.setdefault(name, file.file) is not file.file:
            raise BadInput(f"Two files are named {name!r}. Rename one.")
    return named


def _digests(files: dict[str, Any]) -> dict[str, str]:
    return {name: hashlib.file_digest(file, "sha256").hexdigest() for name, file in files.items()}
