"""The pruning service."""

from fastapi import FastAPI

from exes_core.remote.pruners import OpenPruner, pruner_router
from exes_core.settings import Settings
from exes_core.web.apps import build_service


def create_app(open_pruner: OpenPruner, settings: Settings) -> FastAPI:
    return build_service("pruning", pruner_router(open_pruner), settings)
