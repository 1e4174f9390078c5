"""The authenticated caller, through which a route reaches networks and jobs.

`Admin` and `Analyst` reject a subject's token. A route that accepts one takes an `Asker`.
"""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Annotated

from anyio import from_thread
from fastapi import Depends, Request
from fastapi.dependencies.models import Dependant

from exes_client.errors import Forbidden, NotFound
from exes_client.schemas.catalogue import NetworkInfo
from exes_client.schemas.jobs import Job, JobFilter, JobPage, JobSummary
from exes_gateway.async_database import from_database
from exes_gateway.gateway import Gateway
from exes_gateway.keyring import Principal
from exes_gateway.reports.ranks import Ranks
from exes_gateway.subjects.view import subject_view
from exes_platform.directory import Directory
from exes_platform.jobs.board import NewJob, no_such_job
from exes_platform.privacy.audit import Event
from exes_platform.tenants import Tenant
from exes_reviewer.redacting import without_groups

_NOT_FOR_SUBJECTS = "This token is only for explanations about its own person. This needs a key."


@dataclass(frozen=True)
class Caller:
    principal: Principal
    gateway: Gateway

    @property
    def tenant(self) -> str:
        return self.principal.tenant

    @property
    def is_subject(self) -> bool:
        return self.principal.subject is not None

    @property
    def data(self) -> Tenant:
        if self.is_subject:
            raise Forbidden(_NOT_FOR_SUBJECTS)
        return self.gateway.tenants(self.tenant)

    def data_of(self, network: str) -> Tenant:
        """Like `data`, but allows a subject their own network. Never show them others' names."""
        if (subject := self.principal.subject) and subject.network != network:
            raise NotFound(f"No network is named {network[:80]!r}.")
        return self.gateway.tenants(self.tenant)

    @property
    def directory(self) -> Directory:
        return Directory(self.data)

    @property
    def ranks(self) -> Ranks:
        return Ranks(self.data, self.gateway.services.search)

    def networks(self) -> list[NetworkInfo]:
        subject = self.principal.subject
        stored = Directory(self.gateway.tenants(self.tenant)).networks()
        return [each for each in stored if subject is None or each.name == subject.network]

    def shown[Shown: JobSummary](self, job: Shown) -> Shown:
        """Filter a job down to what this caller may see. Every returned job goes through here."""
        if (subject := self.principal.subject) is None:
            if job.kind == "review" and self.principal.role != "admin" and isinstance(job, Job):
                return job.model_copy(update={"result": job.result and without_groups(job.result)})
            return job
        if (job.network, job.subject) != (subject.network, subject.person):
            raise no_such_job(job.id)
        return subject_view(job)

    async def follow(self, job_id: str, seconds: float) -> AsyncIterator[Job]:
        """The job now and after each change, until it ends or the time is up."""
        watcher, board = self.gateway.watcher, self.gateway.board
        async for job in watcher.follow(board, self.tenant, job_id, seconds):
            yield self.shown(job)

    async def job(self, job_id: str, wait: float = 0) -> Job:
        """The job once it has ended, or as it stands after `wait` seconds."""
        async for job in self.follow(job_id, wait):
            latest = job
        return latest

    async def jobs(self, wanted: JobFilter) -> JobPage:
        person = None
        if subject := self.principal.subject:
            if wanted.network not in (None, subject.network):
                return JobPage(jobs=[], next=None)
            wanted, person = wanted.model_copy(update={"network": subject.network}), subject.person
        page = await from_database(self.gateway.board.page, self.tenant, wanted, person)
        return JobPage(jobs=list(map(self.shown, page.jobs)), next=page.next)

    def submitted(self, job_id: str) -> NewJob:
        """The stored request of a job that the caller may read. Never show it to a subject."""
        board = self.gateway.board
        self.shown(board.get(self.tenant, job_id))
        return board.as_submitted(self.tenant, job_id)

    def audit(self, event: Event) -> None:
        """Write an audit entry from a sync route. If that fails, so does the request."""
        from_thread.run(from_database, self.gateway.audit.write, self.principal, event)


async def _asker(request: Request) -> Caller:
    return Caller(request.user, request.app.state.gateway)


Asker = Annotated[Caller, Depends(_asker)]


async def _analyst(caller: Asker) -> Caller:
    _require(_analyst, caller.principal)
    return caller


Analyst = Annotated[Caller, Depends(_analyst)]


async def _admin(caller: Analyst) -> Caller:
    _require(_admin, caller.principal)
    return caller


Admin = Annotated[Caller, Depends(_admin)]


def check_role(route: Dependant, principal: Principal) -> None:
    """Run the role checks of the route's dependencies early, before the body is read."""
    for dependency in route.dependencies:
        check_role(dependency, principal)
    _require(route.call, principal)


def _require(dependency: object, principal: Principal) -> None:
    if dependency is _analyst and principal.subject is not None:
        raise Forbidden(_NOT_FOR_SUBJECTS)
    if dependency is _admin and principal.role != "admin":
        raise Forbidden("This needs an admin key.")
