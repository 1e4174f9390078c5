"""The team former service."""

from fastapi import FastAPI

from exes_client.schemas.teams import TeamRequest, TeamResult
from exes_core.backend import Backends
from exes_platform.http.apps import build_service
from exes_platform.settings import Settings
from exes_platform.transport.systems import OpenSystem, probe_router


def create_app(open_system: OpenSystem, backends: Backends, settings: Settings) -> FastAPI:
    router = probe_router(open_system)

    @router.post("/tenants/{tenant}/networks/{network}/teams")
    def form_team(tenant: str, network: str, request: TeamRequest) -> TeamResult:
        return backends(tenant).team(network, request)

    return build_service("team former", router, settings)
