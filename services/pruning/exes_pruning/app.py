"""The pruning service."""

from fastapi import FastAPI

from exes_platform.http.apps import build_service
from exes_platform.settings import Settings
from exes_platform.transport.pruners import OpenPruner, pruner_router


def create_app(open_pruner: OpenPruner, settings: Settings) -> FastAPI:
    return build_service("pruning", pruner_router(open_pruner), settings)
