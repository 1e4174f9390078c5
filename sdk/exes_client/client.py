"""Clients of an ExES server, with the same methods as a `Workspace`."""

import inspect
import time
from collections.abc import Callable
from contextlib import closing
from functools import wraps
from typing import Any, Self

import anyio
import httpx

from exes_client.call import Call
from exes_client.exchange import exchange
from exes_client.methods.networks import Networks
from exes_client.methods.questions import Questions
from exes_client.methods.server import ServerMethods
from exes_client.schemas.jobs import MAX_WAIT


def _http_settings(url: str, key: str) -> dict[str, Any]:
    timeout = httpx.Timeout(MAX_WAIT + 30, connect=10)
    return {"base_url": url, "headers": {"Authorization": f"Bearer {key}"}, "timeout": timeout}


class Client(Questions, Networks, ServerMethods):
    """Methods that start a job wait for it and return its result; `submit` does not wait.

    A request is sent again up to `retries` times after a lost connection, a 429, a 503, or a
    proxy's 502 or 504.

    Example:
        with exes.Client("http://127.0.0.1:8000", key) as client:
            client.search("demo", ["spark", "kafka"])
    """

    def __init__(self, url: str, key: str, *, retries: int = 5) -> None:
        self._http = httpx.Client(**_http_settings(url, key))
        self._retries = retries

    def _run[T](self, call: Call[T]) -> T:
        with closing(exchange(self._http, call, self._retries)) as steps:
            try:
                step = next(steps)
                while True:
                    step = steps.send(self._take(step))
            except StopIteration as end:
                answer: T = end.value
                return answer

    def _take(self, step: httpx.Request | float) -> httpx.Response | httpx.TransportError | None:
        if not isinstance(step, httpx.Request):
            time.sleep(step)
            return None
        try:
            return self._http.send(step)
        except httpx.TransportError as error:
            return error

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class AsyncClient(Questions, Networks, ServerMethods):
    """`Client`, for asyncio: `async with exes.AsyncClient(url, key) as client: await ...`."""

    def __init__(self, url: str, key: str, *, retries: int = 5) -> None:
        self._http = httpx.AsyncClient(**_http_settings(url, key))
        self._retries = retries

    async def _run[T](self, call: Call[T]) -> T:
        with closing(exchange(self._http, call, self._retries)) as steps:
            try:
                step = next(steps)
                while True:
                    step = steps.send(await self._take(step))
            except StopIteration as end:
                answer: T = end.value
                return answer

    async def _take(
        self, step: httpx.Request | float
    ) -> httpx.Response | httpx.TransportError | None:
        if not isinstance(step, httpx.Request):
            await anyio.sleep(step)
            return None
        try:
            return await self._http.send(step)
        except httpx.TransportError as error:
            return error

    async def aclose(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.aclose()


def _coroutine(method: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a method in `async def`, which frameworks and mocks check for before they await."""

    @wraps(method)
    async def awaited(*args: Any, **kwargs: Any) -> Any:
        return await method(*args, **kwargs)

    return awaited


for _name, _method in inspect.getmembers(AsyncClient, lambda each: hasattr(each, "__signature__")):
    setattr(AsyncClient, _name, _coroutine(_method))
