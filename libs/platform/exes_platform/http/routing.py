"""Routers that read JSON strictly."""

from collections.abc import Callable, Coroutine
from typing import Any

import orjson
from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute

from exes_client.errors import BadInput
from exes_client.schemas import common
from exes_platform.tenants import Tenant, Tenants


class _StrictRequest(Request):
    async def json(self) -> Any:
        """Python's own parser lets in NaN and lone surrogates, which cannot be written out."""
        parsed = orjson.loads(await self.body())
        if _is_deeper(parsed, 100):
            raise BadInput("The body's JSON is nested over 100 levels deep. Flatten it.")
        return parsed


def _is_deeper(document: Any, levels: int) -> bool:
    nodes = [document]
    for _ in range(levels):
        groups = (
            n.values() if isinstance(n, dict) else n for n in nodes if isinstance(n, dict | list)
        )
        if not (nodes := [child for group in groups for child in group]):
            return False
    return True


class _StrictRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def strictly(request: Request) -> Response:
            return await handle(_StrictRequest(request.scope, request.receive))

        return strictly


def feature_router(tag: str) -> APIRouter:
    return APIRouter(prefix="/v1", tags=[tag], route_class=_StrictRoute)


def use_case_router(tenants: Tenants, *use_cases: Callable[[Tenant, str, Any], Any]) -> APIRouter:
    """An inner service's routes: one for each function of (tenant, network, request)."""
    router = feature_router("use cases")

    def add(use_case: Callable[[Tenant, str, Any], Any]) -> None:
        def route(tenant: str, network: str, request: Any) -> Any:
            return use_case(tenants(tenant), network, request)

        route.__annotations__ = use_case.__annotations__ | {"tenant": str}
        # A request that comes back must still tell what was given from what was not.
        as_given = issubclass(use_case.__annotations__["return"], common.Request)
        path = f"/tenants/{{tenant}}/networks/{{network}}/{use_case.__name__}"
        router.post(path, name=use_case.__name__, response_model_exclude_unset=as_given)(route)

    for each in use_cases:
        add(each)
    return router
