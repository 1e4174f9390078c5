"""The cluster's four inner services."""

from fastapi import FastAPI

from exes.serving.targets import opener
from exes.serving.tenants import local_operations
from exes.serving.warming import warm_searches
from exes_core.protocols import Pruner
from exes_explainer import app as explainer
from exes_platform.settings import Settings
from exes_platform.transport.pruners import PrunerRef
from exes_pruning import app as pruning
from exes_ranker import app as ranker
from exes_teamformer import app as teamformer


def service_app(name: str, settings: Settings) -> FastAPI:
    operations = local_operations(settings)

    def open_pruner(ref: PrunerRef) -> Pruner:
        return operations(ref.tenant).loader.pruner(ref.network, ref.network_version, ref.version)

    if name == "pruning":
        return pruning.create_app(open_pruner, settings)
    if name == "explainer":
        return explainer.create_app(operations, settings)
    warm_searches(settings, operations)
    if name == "ranker":
        return ranker.create_app(opener(operations), settings)
    return teamformer.create_app(opener(operations), operations, settings)
