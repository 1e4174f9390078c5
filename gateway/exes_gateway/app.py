"""The public HTTP API."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI

from exes_gateway.audit import endpoints as audit
from exes_gateway.connections import endpoints as connections
from exes_gateway.erasure import endpoints as erasure
from exes_gateway.explanations import endpoints as explanations
from exes_gateway.exports import endpoints as exports
from exes_gateway.imports import endpoints as imports
from exes_gateway.jobs import endpoints as jobs
from exes_gateway.jobs.housekeeping import housekeeping
from exes_gateway.keys import endpoints as keys
from exes_gateway.monitoring import endpoints as monitoring
from exes_gateway.networks import endpoints as networks
from exes_gateway.parts import Gateway
from exes_gateway.waiting import from_database
from exes_gateway.web.routers import PAGE_ROUTERS
from exes_gateway.web.sessions import SIGN_IN, SIGN_IN_BYTES, Sessions
from exes_platform.http.apps import build_app
from exes_platform.http.edge import HEALTH_PATHS, Admission

ROUTERS = (
    jobs.router,
    explanations.router,
    networks.router,
    imports.router,
    connections.router,
    keys.router,
    erasure.router,
    audit.router,
    monitoring.router,
    exports.router,
    *PAGE_ROUTERS,
)


def create_app(gateway: Gateway) -> FastAPI:
    settings = gateway.settings

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with housekeeping(gateway):
            yield

    def body_limit(path: str) -> int:
        if path == SIGN_IN:
            return SIGN_IN_BYTES
        return settings.max_upload_bytes if path.endswith("/imports") else settings.max_body_bytes

    admission = Admission(gateway.keyring.authenticate, body_limit, HEALTH_PATHS | {SIGN_IN})
    app = build_app(
        "ExES", ROUTERS, admission, lambda: from_database(gateway.database.ping), lifespan
    )
    app.add_middleware(Sessions)
    app.state.gateway = gateway
    return app
