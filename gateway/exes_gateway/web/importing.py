"""Upload files, see how they would be read, and only then save them."""

import re
import shlex
from collections.abc import Mapping
from typing import Any

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from exes_client.errors import BadInput, Conflict
from exes_client.schemas.common import validated
from exes_client.schemas.imports import ImportResult
from exes_client.schemas.jobs import ImportJob, Job
from exes_core.wording.typed import join_commas, split_commas
from exes_gateway.api.imports import import_job, submit_upload
from exes_gateway.api.submitting import Submitter
from exes_gateway.callers import Admin, Caller
from exes_gateway.web.forms import Fields, filled_in
from exes_gateway.web.rendering import onwards, page, page_router, redirect
from exes_platform.jobs.board import Lane, NewJob

_LISTS = (
    "attributes",
    "protected",
    "ignore_columns",
    "skill_columns",
    "sheets",
    "drop_people",
    "people_in_columns",
    "fill_down",
    "accept",
)
_PAIRS = {"columns": "person=Employee ID", "levels": "Expert=4"}
_TEXTS = ("date_format", "encoding", "aliases", "decimal_mark", "separator", "names")
_FIELDS = {
    "attributes": ("Columns to keep for filters", "site, grade"),
    "protected": ("Columns to protect", "gender"),
    "columns": ("What columns hold", "person=Employee ID, skill=Competency"),
    "levels": ("What levels are worth", "Basic=1, Expert=4"),
    "skill_columns": ("Columns that are skills", "SQL, Python"),
    "ignore_columns": ("Columns to ignore", ""),
    "sheets": ("Sheets to read", "All"),
    "drop_people": ("Ids to leave out", ""),
    "aliases": ("File of other names for skills", "aliases.csv"),
    "date_format": ("How dates are written", "%d/%m/%Y"),
    "people_in_columns": ("Files or sheets with people in columns", "matrix.csv"),
    "fill_down": ("Columns where a blank repeats the cell above", ""),
    "decimal_mark": ("Decimal mark", ". or ,"),
    "separator": ("Separator of lists in a cell", ";"),
    "names": ("Names in lists", "whole or surname_first"),
    "accept": ("Checks to skip", "lost_rows, odd_values"),
    "encoding": ("Encoding of text", "utf-8"),
}
"""The label and the hint of each option that the form has."""
_FLAG = re.compile(r"--[a-z-]+")
_CHOICES = " Add the options that fit:\n"

router = page_router()


@router.get("/import")
def upload_page(request: Request, admin: Admin) -> Response:
    return page(request, "upload", {"networks": admin.networks(), "typed": {}, "fields": _FIELDS})


@router.post("/import")
async def preview_files(request: Request, admin: Admin, submit: Submitter) -> Response:
    async with request.form() as form:
        fields = filled_in(form)
        sent = form.getlist("files")
        if not (files := [each for each in sent if isinstance(each, UploadFile) and each.filename]):
            raise BadInput("No file was chosen. Go back, and choose at least one.")
        network, options = fields.get("network", "").strip(), _preview_options(fields)
        job = await submit_upload(
            admin, submit.once_on(fields.get("page")), network, files, options, held=True
        )
    return await onwards(request, admin, job)


@router.post("/jobs/{job_id}/import")
async def import_previewed(
    request: Request, job_id: str, admin: Admin, submit: Submitter, fields: Fields
) -> Response:
    """Save the files exactly as they were previewed, or else preview them with other options."""
    preview = await run_in_threadpool(_preview, admin, job_id)
    options = _preview_options(fields)
    if saving := "save" in fields:
        options = ImportJob(**preview.request["options"] | {"dry_run": False})

    def prepare() -> NewJob:
        if not admin.gateway.uploads.names(admin.tenant, preview.request["upload"]):
            raise Conflict("These files are no longer kept. Upload them again.")
        return import_job(preview.network, preview.request["upload"], options, held=not saving)

    job = await submit.once_on(fields.get("page")).one(options, prepare, Lane.BULK)
    return await onwards(request, admin, job)


@router.post("/jobs/{job_id}/discard")
def discard(request: Request, job_id: str, admin: Admin) -> Response:
    admin.gateway.uploads.delete(admin.tenant, _preview(admin, job_id).request["upload"])
    return redirect(request, "/import")


def import_page(request: Request, caller: Caller, job: Job) -> Response:
    """The page of a finished import."""
    asked, uploads = caller.submitted(job.id).request, caller.gateway.uploads
    typed = _typed(asked["options"]) if "held" in asked else {}
    problem, _, lines = (job.error.detail if job.error else "").partition(_CHOICES)
    context = {
        "job": job,
        "summary": job.result and ImportResult.model_validate(job.result),
        "previews": asked["options"].get("dry_run", False),
        "fields": _FIELDS,
        "error": job.error and BadInput(_naming_fields(problem)),
        "choices": [_choice(line, typed) for line in lines.splitlines()],
        "notes": [_naming_fields(note) for note in (job.result or {}).get("notes", [])],
        "typed": typed,
        "files": uploads.names(caller.tenant, asked["upload"]) if "held" in asked else [],
        "current": caller.data.store.recorded(job.network).find(None),
    }
    return page(request, "import", context)


def _choice(line: str, typed: Mapping[str, str]) -> tuple[str, dict[str, str]]:
    """Parse a suggested reading into its description, and the form with its options added."""
    arguments, _, meaning = line.strip().partition("  # ")
    words, fields = shlex.split(arguments), dict(typed)
    for flag, value in zip(words[::2], words[1::2], strict=True):
        name = _field_of(flag)
        value = join_commas([value]) if name in _PAIRS else value
        earlier = fields.get(name) if name not in _TEXTS else None
        fields[name] = f"{earlier}, {value}" if earlier else value
    return meaning, fields


def _field_of(flag: str) -> str:
    name = flag.removeprefix("--").replace("-", "_")
    return name if name in _FIELDS else f"{name}s"


def _naming_fields(message: str) -> str:
    """Replace the command-line flags in an import message with the form's labels."""

    def field(flag: re.Match[str]) -> str:
        label, _ = _FIELDS.get(_field_of(flag[0]), ("", ""))
        return f"“{label}”" if label else flag[0]

    return _FLAG.sub(field, message)


def _preview(admin: Caller, job_id: str) -> NewJob:
    if "held" not in (submitted := admin.submitted(job_id)).request:
        raise Conflict("This job is no preview of an upload. Upload the files to get one.")
    return submitted


def _preview_options(fields: Mapping[str, str]) -> ImportJob:
    options: dict[str, Any] = {name: fields[name].strip() for name in _TEXTS if name in fields}
    options |= {name: split_commas(fields[name]) for name in _LISTS if name in fields}
    for name in _PAIRS.keys() & fields.keys():
        pairs = options[name] = {}
        for item in split_commas(fields[name]):
            key, equals, value = (part.strip() for part in item.partition("="))
            if not equals:
                raise BadInput(f"{item[:80]!r} has no “=”. Write it like {_PAIRS[name]}.")
            pairs[key] = [*pairs.get(key, []), value] if name == "columns" else value
    return validated(ImportJob, options | {"dry_run": True})


def _typed(options: Mapping[str, Any]) -> dict[str, str]:
    """The inverse of `_preview_options`."""
    read = ImportJob(**options)
    lists = {name: getattr(read, name) for name in _LISTS}
    lists["columns"] = [f"{role}={header}" for role, header in read.named_columns()]
    lists["levels"] = [f"{name}={weight:g}" for name, weight in read.levels.items()]
    texts = {name: options[name] for name in _TEXTS if isinstance(options.get(name), str)}
    return texts | {name: join_commas(items) for name, items in lists.items()}
