"""The ranker service."""

from fastapi import FastAPI

from exes_core.remote.systems import OpenSystem, probe_router
from exes_core.settings import Settings
from exes_core.web.apps import build_service


def create_app(open_system: OpenSystem, settings: Settings) -> FastAPI:
    return build_service("ranker", probe_router(open_system), settings)
