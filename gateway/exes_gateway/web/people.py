"""Find people, show what is on record about one, and give them a way to sign in."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool

from exes_client.errors import BadInput, NotFound
from exes_client.schemas.catalogue import PageRequest
from exes_client.schemas.common import validated
from exes_client.schemas.jobs import JobFilter
from exes_gateway.api.keys import issue_for, revoke_token
from exes_gateway.callers import Analyst, Asker, Caller
from exes_gateway.keyring import LINK_SESSION_HOURS
from exes_gateway.reports.plain_words import system_title
from exes_gateway.web.forms import Fields, name_of, person_in
from exes_gateway.web.job_list import rows_of
from exes_gateway.web.rendering import page, page_router, redirect
from exes_gateway.web.search_form import SearchForm
from exes_gateway.web.searching import no_networks_page
from exes_gateway.web.sessions import WELCOME
from exes_gateway.web.signing_in import destination
from exes_platform.directory import Directory
from exes_platform.profiles import profile_of

_PEOPLE_A_PAGE = 50
_LATEST_JOBS, _JOBS_SEARCHED = 5, 100

router = page_router()


@router.get("/people")
def people_page(request: Request, caller: Analyst, fields: Fields) -> Response:
    if not (networks := [each.name for each in caller.directory.networks()]):
        return no_networks_page(request, caller)
    asked = validated(SearchForm, {"network": fields.get("network", networks[0])})
    wanted = {name: fields.get(name) for name in ("contains", "after")}
    listing = validated(PageRequest, wanted | {"limit": _PEOPLE_A_PAGE})
    found = caller.directory.people(asked.network, listing)
    namesakes = caller.directory.namesakes(asked.network, (each.person for each in found.people))
    context = {"asked": asked, "networks": networks, "found": found, "namesakes": namesakes}
    return page(request, "people", context | {"contains": listing.contains})


@router.get("/person")
def person_page(request: Request, caller: Analyst, fields: Fields) -> Response:
    """A person's page. It remembers the search that led to it, if any."""
    asked, person = _named(caller, fields)
    profile = profile_of(caller.data.network(asked.network), person)
    others = (each.person for each, _ in profile.collaborators)
    board = caller.gateway.board
    latest = sorted(board.mentioning(caller.tenant, asked.network, person))[-_JOBS_SEARCHED:]
    requests = board.requests(caller.tenant, latest)
    theirs = sorted(job for job, each in requests.items() if each.get("person") == person)
    jobs = [board.get(caller.tenant, job) for job in reversed(theirs[-_LATEST_JOBS:])]
    namesakes = caller.directory.namesakes(asked.network, [person, *others])
    context = {"asked": asked, "profile": profile, "namesakes": namesakes}
    return page(request, "person", context | {"rows": rows_of(caller, jobs)})


def _named(caller: Caller, fields: dict[str, str]) -> tuple[SearchForm, str]:
    asked = SearchForm.sent(caller, fields)
    caller.data.store.catalogue(asked.network)
    if (person := person_in(fields, "person", caller.directory, asked.network)) is None:
        raise BadInput("Nobody was named. Go back, and name someone.")
    return asked, person


@router.post("/links")
def issue_link(request: Request, caller: Analyst, fields: Fields) -> Response:
    """Issue a sign-in link. The code is in the URL fragment, which browsers never send."""
    asked, person = _named(caller, fields)
    issued = issue_for(caller, asked.network, person, caller.gateway.keyring.issue_link)
    onwards = f"?{urlencode({'next': path})}" if (path := destination(fields)) else ""
    context = {
        "name": name_of(caller.directory, asked.network, person),
        "link": f"{WELCOME}{onwards}#{issued.token}",
        "back": path or asked.person_link(person),
    }
    return page(request, "link", context | {"issued": issued, "hours": LINK_SESSION_HOURS})


@router.post("/links/{token_id}/withdraw")
async def withdraw_link(request: Request, token_id: str, caller: Analyst) -> Response:
    await revoke_token(token_id, caller)
    return page(request, "link", {"issued": None})


@router.get("/me")
async def own_page(request: Request, caller: Asker) -> Response:
    """The home page of someone who may ask only about themselves."""
    if (subject := caller.principal.subject) is None:
        return redirect(request, "/search")
    jobs = (await caller.jobs(JobFilter.model_validate({"limit": _LATEST_JOBS}))).jobs

    def context() -> dict[str, Any]:
        tenant, name, skills = caller.data_of(subject.network), "", {}
        with suppress(NotFound):  # If they have left, the error would suggest other people.
            profile = profile_of(tenant.network(subject.network), subject.person)
            name, skills = profile.person.name, profile.skills
        choices = _choices(Directory(tenant), subject.network)
        return {"name": name, "skills": skills, "systems": choices, "rows": rows_of(caller, jobs)}

    return page(request, "me", {"subject": subject} | await run_in_threadpool(context))


def _choices(directory: Directory, network: str) -> list[tuple[str, str]]:
    """Options for the system menu. The default's value is blank, since it depends on the query."""
    systems = [each for each in directory.systems(network) if each.ready]
    nouns = {"ranker": "A search", "team_former": "A team"}
    teams = [(each.name, "A team") for each in systems if each.default and each.kind != "ranker"]
    others = [
        (each.name, f"{nouns[each.kind]}: {system_title(each.name)}")
        for each in systems
        if not each.default
    ]
    return [("", "A search"), *teams, *sorted(others, key=lambda pair: pair[1])]
