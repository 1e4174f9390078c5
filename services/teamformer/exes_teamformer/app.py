"""The team former service."""

from fastapi import FastAPI

from exes_platform.http.apps import build_service
from exes_platform.http.routing import use_case_router
from exes_teamformer.service import form_team, warm_team


def create_app() -> FastAPI:
    return build_service(
        "team former", lambda tenants: use_case_router(tenants, form_team), warm_team
    )
