"""Routes that check role and size before reading the body, and parse JSON strictly."""

from collections.abc import Callable, Coroutine
from typing import Any

import orjson
from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute

from exes_client.errors import BadInput, TooLarge
from exes_client.schemas import common
from exes_platform.http.bodies import declared_size, limited_body
from exes_platform.http.turns import Allowance
from exes_platform.tenants import Tenant, Tenants

_DEEPEST = 100
_MOST_VALUES, _MOST_GROUPS, _MOST_FIELDS = 3_000_000, 1_000_000, 200_000


class _StrictRequest(Request):
    async def json(self) -> Any:
        """Parse with orjson: `json` accepts NaN and lone surrogates, which cannot be serialised."""
        body = await self.body()
        # Parsed values take far more memory than their bytes, so count them before parsing.
        if body.count(b",") > _MOST_VALUES or body.count(b"[") + body.count(b"{") > _MOST_GROUPS:
            raise TooLarge("The body's JSON has too many parts. Send less at a time.")
        _check_shape(parsed := orjson.loads(body))
        return parsed


def _check_shape(document: Any) -> None:
    groups = [[document]]
    for _ in range(_DEEPEST + 1):
        values = (group.values() if isinstance(group, dict) else group for group in groups)
        groups = [child for each in values for child in each if type(child) in (dict, list)]
        # Validation would build a separate error for each unknown field.
        if sum(len(g) for g in groups if len(g) > 100 and isinstance(g, dict)) > _MOST_FIELDS:
            raise TooLarge("The body's JSON has too many fields. Send less at a time.")
        if not groups:
            return
    raise BadInput(f"The body's JSON is nested over {_DEEPEST} levels deep. Flatten it.")


class GuardedRoute(APIRoute):
    """Checks limits before FastAPI parses the body. Dependencies run too late for that."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            allowance: Allowance = request.app.state.admission.allowance(self, request)
            receive = limited_body(request, allowance.body_bytes)
            chunked = "transfer-encoding" in request.headers
            size = allowance.body_bytes if chunked else declared_size(request)
            async with request.app.state.turns.take(self.name, allowance, size):
                return await handle(_StrictRequest(request.scope, receive))

        return guarded


def feature_router(tag: str) -> APIRouter:
    return APIRouter(prefix="/v1", tags=[tag], route_class=GuardedRoute)


def use_case_router(tenants: Tenants, *use_cases: Callable[[Tenant, str, Any], Any]) -> APIRouter:
    """An inner service's routes: one for each function of (tenant, network, request)."""
    router = feature_router("use cases")

    def add(use_case: Callable[[Tenant, str, Any], Any]) -> None:
        def route(tenant: str, network: str, request: Any) -> Any:
            return use_case(tenants(tenant), network, request)

        route.__annotations__ = use_case.__annotations__ | {"tenant": str}
        # When returning a request model, omit unset fields so that they stay unset.
        as_given = issubclass(use_case.__annotations__["return"], common.Request)
        path = f"/tenants/{{tenant}}/networks/{{network}}/{use_case.__name__}"
        router.post(path, name=use_case.__name__, response_model_exclude_unset=as_given)(route)

    for each in use_cases:
        add(each)
    return router
