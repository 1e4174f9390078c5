"""Clients of an ExES server, with the same methods as a `Workspace`."""

import time
from contextlib import closing
from typing import Any, Self, TypeVar

import anyio
import httpx

from exes.api import access_calls, job_calls
from exes.api.call import Call, HttpCall
from exes.api.exchange import exchange
from exes.api.methods import AwaitableMethods, BlockingMethods, awaitable, blocking
from exes_client.schemas.jobs import MAX_WAIT

T = TypeVar("T")


def _http_settings(url: str, key: str) -> dict[str, Any]:
    timeout = httpx.Timeout(MAX_WAIT + 30, connect=10)
    return {"base_url": url, "headers": {"Authorization": f"Bearer {key}"}, "timeout": timeout}


class Client(BlockingMethods):
    """Methods that start a job wait for it and return its result; `submit` does not wait.

    A request is sent again up to `retries` times after a lost connection, a 429 or a 503.

    Example:
        with exes.Client("http://127.0.0.1:8000", key) as client:
            client.search("demo", ["spark", "kafka"])
    """

    def __init__(self, url: str, key: str, *, retries: int = 5) -> None:
        self._http = httpx.Client(**_http_settings(url, key))
        self._retries = retries

    submit = blocking(job_calls.submit)
    submit_many = blocking(job_calls.submit_many)
    job = blocking(job_calls.job)
    jobs = blocking(job_calls.jobs)
    cancel = blocking(job_calls.cancel)
    replay = blocking(job_calls.replay)
    issue_key = blocking(access_calls.issue_key)
    list_keys = blocking(access_calls.list_keys)
    revoke_key = blocking(access_calls.revoke_key)
    issue_token = blocking(access_calls.issue_token)
    revoke_token = blocking(access_calls.revoke_token)
    audit = blocking(access_calls.audit)

    def _run(self, call: Call[T] | HttpCall[T]) -> T:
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


class AsyncClient(AwaitableMethods):
    """`Client`, for asyncio: `async with exes.AsyncClient(url, key) as client: await ...`."""

    def __init__(self, url: str, key: str, *, retries: int = 5) -> None:
        self._http = httpx.AsyncClient(**_http_settings(url, key))
        self._retries = retries

    submit = awaitable(job_calls.submit)
    submit_many = awaitable(job_calls.submit_many)
    job = awaitable(job_calls.job)
    jobs = awaitable(job_calls.jobs)
    cancel = awaitable(job_calls.cancel)
    replay = awaitable(job_calls.replay)
    issue_key = awaitable(access_calls.issue_key)
    list_keys = awaitable(access_calls.list_keys)
    revoke_key = awaitable(access_calls.revoke_key)
    issue_token = awaitable(access_calls.issue_token)
    revoke_token = awaitable(access_calls.revoke_token)
    audit = awaitable(access_calls.audit)

    async def _run(self, call: Call[T] | HttpCall[T]) -> T:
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
