"""The explainer service. It admits requests; job workers then answer them."""

from fastapi import FastAPI

from exes_explainer.service import pin
from exes_platform.http.apps import build_service
from exes_platform.http.routing import use_case_router


def create_app() -> FastAPI:
    return build_service("explainer", lambda tenants: use_case_router(tenants, pin))
