"""Calls from one part of the cluster to a service."""

from collections.abc import Callable
from functools import partial
from typing import Any

import httpx
from pydantic import BaseModel
from tenacity import retry, retry_if_exception_type, stop_after_attempt

from exes_client.errors import Unavailable, error_for
from exes_core.interrupts import interruptibly
from exes_platform.http.problems import MEDIA_TYPE as PROBLEM
from exes_platform.logs import request_id
from exes_platform.settings import Settings
from exes_platform.storage.names import check_name
from exes_platform.tenants import Tenant
from exes_platform.transport import wire

_TIMEOUT = httpx.Timeout(120, connect=2)


class ServiceClient:
    def __init__(self, name: str, settings: Settings) -> None:
        self._name = name
        self._http = httpx.Client(
            base_url=settings.required(f"{name}_url"),
            headers={"authorization": f"Bearer {settings.required('service_token')}"},
            timeout=_TIMEOUT,
            limits=httpx.Limits(max_connections=None),  # Or one tenant could exhaust the pool.
            trust_env=False,
        )

    def use_case[Model: BaseModel](
        self, name: str, answer: type[Model]
    ) -> Callable[[Tenant, str, Any], Model]:
        """A function that calls one of the service's `use_case_router` routes."""

        def call(tenant: Tenant, network: str, request: BaseModel) -> Model:
            path = f"/v1/tenants/{tenant.name}/networks/{check_name(network, 'network')}/{name}"
            body = request.model_dump_json(exclude_unset=True).encode()
            return answer.model_validate_json(self.post(path, body, "application/json"))

        return call

    def post(self, path: str, body: bytes, media_type: str = wire.MEDIA_TYPE) -> bytes:
        """Post to the service, re-raising its errors as the same classes."""
        try:
            reply = interruptibly(partial(self._send, path, body, media_type))
        except httpx.TransportError as error:
            raise Unavailable(f"The {self._name} service is not answering. Try again.") from error
        if reply.is_success:
            return reply.content
        # A 401 means a wrong service token. Passing it on would blame the user's key.
        if reply.headers.get("content-type") != PROBLEM or reply.status_code == 401:
            raise Unavailable(f"The {self._name} service answered {reply.status_code}.")
        raise error_for(reply.json()["code"], reply.json()["detail"])

    # Calls are read-only, so retrying is safe, and a retry may reach another replica.
    @retry(
        retry=retry_if_exception_type((httpx.NetworkError, httpx.RemoteProtocolError)),
        stop=stop_after_attempt(2),
        reraise=True,
    )
    def _send(self, path: str, body: bytes, media_type: str) -> httpx.Response:
        headers = {"content-type": media_type, "x-request-id": request_id.get()}
        return self._http.post(path, content=body, headers=headers)
