"""Upload files to import, and update a network. Both make a new version, so both are jobs."""

import shutil
from pathlib import Path, PureWindowsPath
from typing import Annotated

from fastapi import Form, UploadFile
from pydantic import BaseModel, Json

from exes_client.errors import BadInput, Overtaken, QueueFull
from exes_client.schemas.jobs import ImportJob, Job, UpdateJob
from exes_gateway.api.submitting import Submitter
from exes_gateway.callers import Admin
from exes_platform.http.routing import feature_router
from exes_platform.jobs.board import Lane, NewJob
from exes_platform.storage.store import check_name

_LONGEST_NAME_BYTES = 255

router = feature_router("imports")


class _Sent(BaseModel):
    """What an idempotency key is checked against."""

    options: ImportJob
    sizes: dict[str, int | None]


@router.post("/networks/{network}/imports", status_code=202)
async def import_files(
    network: str,
    files: list[UploadFile],
    admin: Admin,
    submit: Submitter,
    options: Annotated[Json[ImportJob] | None, Form()] = None,
) -> Job:
    """The files that `exes import` takes, and its options as JSON."""
    check_name(network, "network")
    named, job = _by_name(files), options or ImportJob()
    folder = admin.gateway.uploads.new_folder(admin.tenant)

    def prepare() -> NewJob:
        _save(named, folder)
        stored = job.model_dump(mode="json", exclude={"webhook"}, exclude_unset=True)
        return NewJob("import", network, {"upload": folder.name, "options": stored}, job.webhook)

    sent = _Sent(options=job, sizes={name: file.size for name, file in named.items()})
    try:
        return await submit.one(sent, prepare, Lane.BULK)
    except (BadInput, Overtaken, QueueFull):
        shutil.rmtree(folder, ignore_errors=True)
        raise


@router.post("/networks/{network}/updates", status_code=202)
async def update(network: str, request: UpdateJob, admin: Admin, submit: Submitter) -> Job:
    """Applies to the version that is current when the job runs."""

    def prepare() -> NewJob:
        admin.directory.versions(network)
        stored = request.model_dump(mode="json", exclude={"webhook"}, exclude_unset=True)
        return NewJob("update", network, stored, request.webhook)

    return await submit.one(request, prepare, Lane.BULK)


def _by_name(files: list[UploadFile]) -> dict[str, UploadFile]:
    named: dict[str, UploadFile] = {}
    for file in files:
        # The name tells the format. Any folders before it, with either slash, are dropped.
        name = PureWindowsPath(file.filename or "").name
        fits = name.isprintable() and 0 < len(name.encode()) <= _LONGEST_NAME_BYTES
        if not fits or name.startswith("."):
            raise BadInput(f"{name[:80]!r} cannot name a file. Use a name such as people.csv.")
        if named.setdefault(name, file) is not file:
            raise BadInput(f"Two files are named {name!r}. Rename one.")
    return named


def _save(named: dict[str, UploadFile], folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name, file in named.items():
        with (folder / name).open("wb") as saved:
            file.file.seek(0)
            shutil.copyfileobj(file.file, saved)
