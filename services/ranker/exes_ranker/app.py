"""The ranker service."""

from fastapi import FastAPI

from exes_platform.http.apps import build_service
from exes_platform.settings import Settings
from exes_platform.transport.systems import OpenSystem, probe_router


def create_app(open_system: OpenSystem, settings: Settings) -> FastAPI:
    return build_service("ranker", probe_router(open_system), settings)
