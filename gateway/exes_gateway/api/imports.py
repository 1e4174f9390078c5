"""Upload files to import, and update a network. Both make a new version, so both are jobs."""

from collections.abc import Sequence
from io import BytesIO
from typing import Annotated

from fastapi import File, Form, UploadFile
from pydantic import Json
from starlette.datastructures import UploadFile as StarletteFile

from exes_client.errors import BadInput
from exes_client.schemas.jobs import ImportJob, Job, UpdateJob
from exes_connectors.opensearch.reading import endpoint_of
from exes_gateway.api.submitting import Submitter
from exes_gateway.api.uploading import by_name, submit_files
from exes_gateway.callers import Admin, Caller
from exes_platform.http.routing import feature_router
from exes_platform.jobs.board import Lane, NewJob
from exes_platform.privacy.redacting import redacted
from exes_platform.storage.names import check_name
from exes_platform.storage.uploads import SECRET_OPTIONS
from exes_platform.systems import check_reach

_SECRET = {"opensearch", "auth_header"}

router = feature_router("imports")


@router.post("/networks/{network}/imports", status_code=202)
async def import_files(
    network: str,
    admin: Admin,
    submit: Submitter,
    files: Annotated[list[UploadFile], File(default_factory=list)],
    options: Annotated[Json[ImportJob] | None, Form()] = None,
) -> Job:
    """Import uploaded files, with options as JSON. An OpenSearch import needs no files."""
    return await submit_upload(admin, submit, network, files, options or ImportJob())


async def submit_upload(
    admin: Caller,
    submit: Submitter,
    network: str,
    files: Sequence[StarletteFile],
    job: ImportJob,
    held: bool = False,
) -> Job:
    """Submit an import. `held` files are kept a while after the job, for a later job to read."""
    check_name(network, "network")
    named = by_name(files)
    if job.opensearch:
        check_reach(admin.data, endpoint_of(job))
        named[SECRET_OPTIONS] = BytesIO(job.model_dump_json(include=_SECRET).encode())
    elif not named:
        raise BadInput("There is nothing to import. Send `files`, or name an OpenSearch index.")
    return await submit_files(
        admin, submit, named, job, lambda upload: import_job(network, upload, job, held)
    )


def import_job(network: str, upload: str, job: ImportJob, held: bool) -> NewJob:
    options = job.model_dump(mode="json", exclude={"webhook", *_SECRET}, exclude_unset=True)
    request = {"upload": upload, "options": options} | ({"held": True} if held else {})
    return NewJob("import", network, request, job.webhook)


@router.post("/networks/{network}/updates", status_code=202)
async def update(network: str, request: UpdateJob, admin: Admin, submit: Submitter) -> Job:
    """Update a network, after any of its imports and updates that were accepted earlier."""

    def prepare() -> NewJob:
        catalogue = admin.data.store.catalogue(network)
        stored = request.model_dump(mode="json", exclude={"webhook"}, exclude_unset=True)
        if catalogue.erased:
            stored = redacted(stored, catalogue.is_erased)
        return NewJob("update", network, stored, request.webhook)

    return await submit.one(request, prepare, Lane.BULK)
