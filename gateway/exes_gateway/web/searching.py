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
from exes_core.definitions import TEXT_RANKER
from exes_core.wording.typed import join_commas
from exes_gateway.api.networks import form_team, search
from exes_gateway.api.reports import download
from exes_gateway.callers import Analyst, Caller
from exes_gateway.reports.document import Document, Format
from exes_gateway.web.forms import Fields, SearchForm, name_of, person_in
from exes_gateway.web.menu import families_for
from exes_gateway.web.rendering import page, page_router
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


def _results(request: Request, caller: Caller, fields: dict[str, str], team: bool) -> Response:
    directory = caller.directory
    networks = directory.networks()
    if not networks:
        return page(request, "no_networks", {"is_default": caller.tenant == DEFAULT_TENANT})
    asked = validated(SearchForm, {"network": networks[0].name, **fields, "team": team})
    systems = directory.systems(asked.network)
    context: dict[str, Any] = {"asked": asked, "systems": systems}
    context["families"] = directory.families(asked.network)
    context["network_choices"] = [(each.name, each.name) for each in networks]
    context |= {"leader": fields.get("leader_typed", ""), "document": None, "error": None}
    try:
        context |= (
            _answer(caller, asked, fields)
            if asked.skills or asked.text
            else _examples(directory, asked)
        )
    except ExesError as error:
        return page(request, "search", context | {"error": error}, error.status)
    if document := context["document"]:
        context["why"] = (
            f"saliency-{'works' if document.result.system == TEXT_RANKER else 'skills'}"
        )
    if context["document"]:
        context["varied"] = families_for(context["families"], context["document"].result)
    if "format" in fields and context["document"]:
        return download(context["document"], validated(_Download, fields).format, None)
    return page(request, "search", context)


def _answer(caller: Caller, asked: SearchForm, fields: Mapping[str, str]) -> dict[str, Any]:
    directory, network = caller.directory, asked.network
    if asked.team:
        asked.leader = person_in(fields, "leader", directory, network)
        team = form_team(network, validated(TeamRequest, asked.question()), caller)
        leader = name_of(directory, network, asked.leader) if asked.leader else ""
        return {"document": Document(team), "leader": leader}
    request = validated(SearchRequest, asked.question())
    result = search(network, request, caller)
    pinned = request.model_copy(update={"versions": result.versions})
    further = caller.ranks.deeper(network, pinned, result.k + _RUNNERS_UP)
    return {"document": Document(result), "ranking": further.results}


def _examples(directory: Directory, asked: SearchForm) -> dict[str, Any]:
    skills = directory.skills(asked.network, PageRequest(limit=5000)).skills
    common = sorted(skills, key=lambda skill: -skill.people)[:_EXAMPLES]
    links = [asked.model_copy(update={"skills": join_commas([s.name])}).link() for s in common]
    return {"examples": list(zip(common, links, strict=True))}
