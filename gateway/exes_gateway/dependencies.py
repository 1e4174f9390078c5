"""How a route learns who is asking. It reaches networks and jobs only through that caller."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from exes_core.backend import Backend
from exes_core.errors import Forbidden
from exes_core.schemas.jobs import Job
from exes_gateway.keys.keyring import Principal
from exes_gateway.parts import Gateway


@dataclass(frozen=True)
class Caller:
    principal: Principal
    gateway: Gateway

    @property
    def tenant(self) -> str:
        return self.principal.tenant

    @property
    def backend(self) -> Backend:
        return self.gateway.backends(self.tenant)

    async def job(self, job_id: str, wait: float = 0) -> Job:
        """The job once it has ended, or as it stands after `wait` seconds."""
        async for job in self.gateway.watcher.follow(self.gateway.board, self.tenant, job_id, wait):
            latest = job
        return latest


async def _analyst(request: Request) -> Caller:
    return Caller(request.user, request.app.state.gateway)


Analyst = Annotated[Caller, Depends(_analyst)]


async def _admin(caller: Analyst) -> Caller:
    if caller.principal.role != "admin":
        raise Forbidden("This needs an admin key.")
    return caller


Admin = Annotated[Caller, Depends(_admin)]
