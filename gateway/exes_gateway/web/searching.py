"""The pages that show a ranking or a team."""

from collections.abc import Mapping
from typing import Any

from fastapi import Request, Response
from pydantic import BaseModel

from exes_client.errors import ExesError
from exes_client.schemas.catalogue import PageRequest
from exes_client.schemas.common import validated
from exes_client.schemas.search import SearchRequest
from exes_client.schemas.teams import TeamRequest
from exes_core.wording.typed import join_commas
from exes_gateway.api.networks import form_team, search
from exes_gateway.api.reports import download
from exes_gateway.callers import Analyst, Caller
from exes_gateway.reports.document import Document, Format
from exes_gateway.web.changes import changed_since
from exes_gateway.web.forms import Fields, name_of, person_in
from exes_gateway.web.menu import families_for
from exes_gateway.web.rendering import page, page_router
from exes_gateway.web.search_form import SearchForm
from exes_platform.directory import Directory
from exes_platform.storage.names import DEFAULT_TENANT

_RUNNERS_UP = 10
_EXAMPLES = 8

router = page_router()


class _Download(BaseModel):
    format: Format


@router.get("/search")
def search_page(request: Request, caller: Analyst, fields: Fields) -> Response:
    return _results(request, caller, fields, team=False)


@router.get("/team")
def team_page(request: Request, caller: Analyst, fields: Fields) -> Response:
    return _results(request, caller, fields, team=True)


def no_networks_page(request: Request, caller: Caller) -> Response:
    return page(request, "no_networks", {"is_default": caller.tenant == DEFAULT_TENANT})


def _results(request: Request, caller: Caller, fields: dict[str, str], team: bool) -> Response:
    directory = caller.directory
    if not (networks := [each.name for each in directory.networks()]):
        return no_networks_page(request, caller)
    asked = SearchForm.sent(caller, {"network": networks[0], **fields, "team": team})
    context: dict[str, Any] = {
        "asked": asked,
        "networks": networks,
        "systems": directory.systems(asked.network),
        "families": directory.families(asked.network),
        "leader": fields.get("leader_typed", ""),
        "document": None,
        "error": None,
    }
    if not (asked.skills or asked.text):
        return page(request, "search", context | _examples(directory, asked))
    try:
        context |= _answer(caller, asked, fields)
    except ExesError as error:
        return page(request, "search", context | {"error": error}, error.status)
    if "format" in fields:
        return download(context["document"], validated(_Download, fields).format, None)
    result = context["document"].result
    context |= {
        "pinned": asked.pinned(result),
        "changed": changed_since(caller.data, result),
        "varied": families_for(context["families"], result),
        "namesakes": directory.namesakes(asked.network, (p.person for p in context["people"])),
    }
    return page(request, "search", context)


def _answer(caller: Caller, asked: SearchForm, fields: Mapping[str, str]) -> dict[str, Any]:
    directory, network = caller.directory, asked.network
    if asked.team:
        asked.leader = person_in(fields, "leader", directory, network) or asked.leader
        team = form_team(network, validated(TeamRequest, asked.question()), caller)
        leader = name_of(directory, network, asked.leader) if asked.leader else ""
        return {"document": Document(team), "leader": leader, "people": team.members}
    request = validated(SearchRequest, asked.question())
    result = search(network, request, caller)
    pinned = request.model_copy(update={"system": result.system, "versions": result.versions})
    further = caller.ranks.deeper(network, pinned, result.k + _RUNNERS_UP)
    return {"document": Document(result), "people": further.results}


def _examples(directory: Directory, asked: SearchForm) -> dict[str, Any]:
    skills = directory.skills(asked.network, PageRequest(limit=5000)).skills
    common = sorted(skills, key=lambda skill: -skill.people)[:_EXAMPLES]
    links = [asked.model_copy(update={"skills": join_commas([s.name])}).link() for s in common]
    return {"examples": list(zip(common, links, strict=True))}
