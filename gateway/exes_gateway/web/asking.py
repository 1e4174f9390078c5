"""Turn a posted form into a job. A follow-up reuses the previous job's options if they apply."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool

from exes_client.errors import BadInput
from exes_client.schemas.common import TeamQuery, validated
from exes_client.schemas.jobs import ExplanationJob
from exes_core.edits import REMOVE_COLLABORATION
from exes_explainer.kinds.registry import KINDS, kind_of
from exes_gateway.api.explanations import new_job
from exes_gateway.api.submitting import Submitter
from exes_gateway.callers import Asker, Caller
from exes_gateway.web.forms import Fields, person_in
from exes_gateway.web.menu import prompt_named
from exes_gateway.web.rendering import onwards, page_router
from exes_gateway.web.search_form import SearchForm
from exes_platform.jobs.board import Lane

OPTIONS = ("method", "measure", "max_edits", "answers", "radius", "budget")
_AGAIN = "again"
_WHAT_IS_ASKED = ("kind", "over", "person", "versus", "shared")
_NO_OPTION = {*TeamQuery.model_fields, *_WHAT_IS_ASKED, "network", "observed_rank"}

router = page_router()


@router.post("/explanations")
async def ask(request: Request, caller: Asker, submit: Submitter, fields: Fields) -> Response:
    whole, chosen = await run_in_threadpool(requested, caller, fields)
    job = await submit.once_on(fields.get("page")).one(
        whole, lambda: new_job(caller, whole, chosen), Lane.INTERACTIVE
    )
    return await onwards(request, caller, job)


def requested(caller: Caller, fields: Mapping[str, str]) -> tuple[ExplanationJob, ExplanationJob]:
    """The whole request, and the part of it that does not come from an earlier job."""
    asked = SearchForm.sent(caller, fields)
    earlier = options_in(asked.stored)
    typed = {n: fields[n] for n in OPTIONS if n in fields and fields[n] != str(earlier.get(n))}
    chosen = {"network": asked.network, **_what_is_asked(caller, asked, fields), **typed}
    whole = asked.question() | chosen
    for name, value in earlier.items():
        cleared = name in OPTIONS and "options" in fields and name not in fields
        if name not in typed and not cleared:
            with suppress(BadInput):  # This kind of question does not take that option.
                kind_of(validated(ExplanationJob, whole | {name: value}))
                whole[name] = value
    return validated(ExplanationJob, whole), validated(
        ExplanationJob, chosen if asked.job else whole
    )


def options_in(request: Mapping[str, Any]) -> dict[str, Any]:
    """The request's options, minus the limits that sharing added. Sharing again restores them."""
    options = {n: v for n, v in request.items() if n not in _NO_OPTION and v is not None}
    if request.get("shared"):
        options.pop("radius", None)
        if limits := options.get("constraints"):
            barred = set(limits.get("forbidden_operations", [])) - {REMOVE_COLLABORATION.label}
            options["constraints"] = limits | {
                "people": None,
                "forbidden_operations": sorted(barred),
            }
    return options


def _what_is_asked(caller: Caller, asked: SearchForm, fields: Mapping[str, str]) -> dict[str, Any]:
    def named(field: str) -> str | None:
        if caller.is_subject:
            return fields.get(field)
        return person_in(fields, field, caller.directory, asked.network)

    shared = {"shared": fields["shared"]} if "shared" in fields else {}
    if fields.get("ask") == _AGAIN and asked.job:
        same = {name: asked.stored[name] for name in _WHAT_IS_ASKED if name in asked.stored}
        if "options" not in fields:
            return same
        # Enter was pressed in the menu, so its fields say what is wanted.
        same |= {"shared": False, "versus": named("versus")} | shared
        if same["versus"] and not asked.stored.get("versus"):
            same |= {"kind": next(k.name for k in KINDS.values() if k.versus_prompt), "over": None}
        return same
    prompt = prompt_named(fields.get("ask", ""))
    what = {"kind": prompt.kind, "over": prompt.over, "person": named("person")} | shared
    if prompt.compares and (versus := named("versus")) is None:
        raise BadInput("Nobody was named to compare with. Go back, and name someone.")
    return what | ({"versus": versus} if prompt.compares else {})
