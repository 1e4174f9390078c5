"""The ranker service. It also checks customers' systems."""

from fastapi import FastAPI

from exes_connectors.service import check_system
from exes_platform.http.apps import build_service
from exes_platform.http.routing import use_case_router
from exes_ranker.service import search, warm_search


def create_app() -> FastAPI:
    return build_service(
        "ranker", lambda tenants: use_case_router(tenants, search, check_system), warm_search
    )
