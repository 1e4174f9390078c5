"""The pruning service, and a pruner that asks it. Each method of `Pruner` is one route."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Body, FastAPI, Response

from exes_client.errors import NotFound, quoted
from exes_core.arrays import Array
from exes_core.bundle import Bundle
from exes_core.pruner import Pruner
from exes_platform.http.apps import build_service
from exes_platform.http.routing import feature_router
from exes_platform.tenants import Tenants
from exes_platform.transport import wire
from exes_platform.transport.client import ServiceClient
from exes_pruning.loading import PrunerRef, open_pruner

_METHODS = [name for name in vars(Pruner) if not name.startswith("_")]


def create_app() -> FastAPI:
    return build_service("pruning", _router)


def _router(tenants: Tenants) -> APIRouter:
    router = feature_router("pruning")

    @router.post("/pruner/{method}", response_class=Response)
    def ask(method: str, message: Annotated[bytes, Body(media_type=wire.MEDIA_TYPE)]) -> Response:
        if method not in _METHODS:
            raise NotFound(f"A pruner has only {quoted(_METHODS)}.")
        asked = wire.unpack(message)
        ref = PrunerRef(**asked.meta["pruner"])
        answer = getattr(open_pruner(tenants(ref.tenant), ref), method)(*_values(asked))
        reply = _bundle(answer if isinstance(answer, tuple) else [answer])
        return Response(wire.pack(reply), media_type=wire.MEDIA_TYPE)

    return router


class RemotePruner:
    def __init__(self, service: ServiceClient, ref: PrunerRef) -> None:
        self._service, self._ref = service, ref

    def __getattr__(self, method: str) -> Callable[..., Any]:
        def ask(*arguments: Array | int) -> Any:
            message = wire.pack(_bundle(arguments, pruner=asdict(self._ref)))
            values = _values(wire.unpack(self._service.post(f"/v1/pruner/{method}", message)))
            return values if len(values) > 1 else values[0]

        return ask


def _bundle(values: Sequence[Array | int], **meta: Any) -> Bundle:
    """The arrays must come before the numbers."""
    arrays = {str(n): value for n, value in enumerate(values) if isinstance(value, np.ndarray)}
    return Bundle(arrays, meta | {"numbers": values[len(arrays) :]})


def _values(bundle: Bundle) -> tuple[Any, ...]:
    return *(array for _, array in sorted(bundle.arrays.items())), *bundle.meta["numbers"]
