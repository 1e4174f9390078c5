"""List networks and their parts, search them, form teams, and start training."""

from contextlib import nullcontext
from typing import Annotated

from fastapi import Query

from exes_client.schemas.catalogue import (
    NetworkList,
    PageRequest,
    PeoplePage,
    SkillPage,
    SystemList,
    TrainRequest,
    VersionList,
)
from exes_client.schemas.common import Provenance, QueryRequest
from exes_client.schemas.jobs import Job, TrainingJob
from exes_client.schemas.search import SearchRequest, SearchResult
from exes_client.schemas.teams import TeamRequest, TeamResult
from exes_connectors.opensearch.cleanup import delete_scratch
from exes_gateway.api.submitting import Submitter
from exes_gateway.callers import Admin, Analyst, Asker, Caller
from exes_platform.deleting import delete
from exes_platform.directory import Directory
from exes_platform.http.routing import feature_router
from exes_platform.jobs.board import Lane, NewJob
from exes_platform.privacy.audit import Event
from exes_platform.training import check_training

Page = Annotated[PageRequest, Query()]

router = feature_router("networks")


@router.get("/networks")
def list_networks(caller: Asker) -> NetworkList:
    return NetworkList(networks=caller.networks())


@router.get("/networks/{network}/versions")
def list_versions(network: str, caller: Analyst) -> VersionList:
    """List a network's versions, oldest first. The last is current."""
    return VersionList(versions=caller.directory.versions(network))


@router.delete("/networks/{network}", status_code=204)
def delete_network(network: str, admin: Admin) -> None:
    """Delete a network with its versions, models, connections and tokens, and cancel its jobs."""
    delete_scratch(admin.data, network)
    _delete(admin, network, None)


@router.delete("/networks/{network}/versions/{version}", status_code=204)
def delete_version(network: str, version: str, admin: Admin) -> None:
    """Delete a version. If it is the current one, the previous version becomes current."""
    _delete(admin, network, version)


def _delete(admin: Caller, network: str, version: str | None) -> None:
    gateway, opened = admin.gateway, nullcontext([admin.gateway.database])
    delete(admin.data, network, version, admin.principal, opened, gateway.watcher.changed)
    gateway.keyring.forget()


@router.get("/networks/{network}/systems")
def list_systems(network: str, caller: Asker) -> SystemList:
    return SystemList(systems=Directory(caller.data_of(network)).systems(network))


@router.get("/networks/{network}/skills")
def list_skills(network: str, page: Page, caller: Asker) -> SkillPage:
    return Directory(caller.data_of(network)).skills(network, page)


@router.get("/networks/{network}/people")
def list_people(network: str, page: Page, caller: Analyst) -> PeoplePage:
    return caller.directory.people(network, page)


@router.post("/networks/{network}/search")
def search(network: str, request: SearchRequest, caller: Analyst) -> SearchResult:
    """Rank the experts for a query. `edits` makes it a what-if."""
    result = caller.gateway.services.search(caller.data, network, request)
    _audit(caller, "search", network, request, result)
    return result


@router.post("/networks/{network}/teams")
def form_team(network: str, request: TeamRequest, caller: Analyst) -> TeamResult:
    """Form a team for a query. `edits` makes it a what-if."""
    result = caller.gateway.services.form_team(caller.data, network, request)
    _audit(caller, "team", network, request, result)
    return result


def _audit(caller: Caller, action: str, network: str, asked: QueryRequest, got: Provenance) -> None:
    """Audit a query, omitting whatever may name people.

    That is text, filters, edits and unknown skills, since users type names into search boxes.
    """
    skills = (item if isinstance(item, str) else item.skill for item in asked.query)
    known = [skill for skill in skills if skill.strip() not in got.unknown_skills]
    used = got.model_dump(include={"system", "ranker", "versions"}, exclude_none=True)
    caller.audit(Event(action, network, details={"query": known} | used))


@router.post("/networks/{network}/trainings", status_code=202)
async def train(network: str, request: TrainingJob, admin: Admin, submit: Submitter) -> Job:
    def prepare() -> NewJob:
        stored = request.model_dump(mode="json", exclude={"webhook"})
        check_training(admin.data, network, TrainRequest(**stored))
        return NewJob("training", network, stored, request.webhook)

    return await submit.one(request, prepare, Lane.BULK)
