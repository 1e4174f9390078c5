"""The public HTTP API."""

from functools import partial

from fastapi import FastAPI

from exes_gateway.allowances import allowance_for
from exes_gateway.api import (
    audit,
    connections,
    erasure,
    explanations,
    imports,
    jobs,
    keys,
    metrics,
    networks,
    reports,
    reviews,
)
from exes_gateway.async_database import from_database
from exes_gateway.gateway import Gateway
from exes_gateway.housekeeping import housekeeping
from exes_gateway.web import (
    asking,
    card,
    explaining,
    importing,
    job_list,
    people,
    reviewing,
    searching,
    signing_in,
    what_if,
)
from exes_gateway.web.sessions import CARD, SIGN_IN, WELCOME, Sessions
from exes_platform.http.apps import build_app
from exes_platform.http.edge import HEALTH_PATHS, Admission

_API = (
    jobs,
    explanations,
    networks,
    imports,
    connections,
    keys,
    erasure,
    audit,
    metrics,
    reports,
    reviews,
)
_PAGES = (
    signing_in,
    searching,
    people,
    what_if,
    asking,
    explaining,
    job_list,
    importing,
    reviewing,
    card,
)


def create_app(gateway: Gateway) -> FastAPI:
    settings = gateway.settings
    allowance = partial(allowance_for, settings)
    public = HEALTH_PATHS | {SIGN_IN, WELCOME, CARD}
    admission = Admission(gateway.keyring.authenticate, allowance, public)
    routers = [module.router for module in (*_API, *_PAGES)]
    check_ready = partial(from_database, gateway.database.ping)
    app = build_app(
        "ExES", routers, admission, settings.home, check_ready, lambda app: housekeeping(gateway)
    )
    app.add_middleware(Sessions)
    app.state.gateway = gateway
    app.state.when_stopping = [gateway.watcher.close]
    return app
