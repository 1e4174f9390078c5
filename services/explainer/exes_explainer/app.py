"""The explainer service. It admits requests; job workers then answer them."""

from fastapi import FastAPI

from exes_client.schemas.explanations import ExplanationRequest
from exes_core.backend import Backends
from exes_platform.http.apps import build_service
from exes_platform.http.routing import feature_router
from exes_platform.settings import Settings


def create_app(backends: Backends, settings: Settings) -> FastAPI:
    router = feature_router("explanations")

    @router.post("/tenants/{tenant}/pin", response_model_exclude_unset=True)
    def pin(tenant: str, request: ExplanationRequest) -> ExplanationRequest:
        """Check a request without probing, and fix its system and versions for a later run."""
        return backends(tenant).pin(request)

    return build_service("explainer", router, settings)
