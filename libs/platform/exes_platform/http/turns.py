"""Limit concurrent requests to each route, per key and per tenant.

A request that waits for a customer's system holds a thread. With these limits, it can block only
the same caller's requests to the same route.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from weakref import WeakValueDictionary

from exes_client.errors import QueueFull

_FOR_A_KEY, _FOR_A_TENANT = 16, 24
_PATIENCE_SECONDS = 10
LARGE_BYTES = 2**20
_PARSED_A_SECOND = 10 * LARGE_BYTES
"""A tenant's rate limit for large JSON bodies, in bytes, since parsing blocks the event loop."""


@dataclass(frozen=True)
class Allowance:
    """What one request may use."""

    body_bytes: int
    tenant: str | None = None
    """The tenant whose concurrency limit the request counts against, if any."""
    key: str | None = None
    paced: bool = False


class Turns:
    def __init__(self) -> None:
        self._turns: WeakValueDictionary[object, asyncio.Semaphore] = WeakValueDictionary()
        self._parsed_by: dict[str | None, float] = {}

    @asynccontextmanager
    async def take(self, route: str, allowance: Allowance, size: int) -> AsyncIterator[None]:
        owners = [((allowance.tenant, allowance.key), _FOR_A_KEY)] if allowance.key else []
        async with AsyncExitStack() as taken:
            try:
                async with asyncio.timeout(_PATIENCE_SECONDS):
                    for owner, most in [*owners, (allowance.tenant, _FOR_A_TENANT)] * bool(
                        allowance.tenant
                    ):
                        turns = self._turns.setdefault((route, owner), asyncio.Semaphore(most))
                        await taken.enter_async_context(turns)
                    if allowance.paced and size > LARGE_BYTES:
                        await self._pace(allowance.tenant, size)
            except TimeoutError:
                raise QueueFull("Too many of your requests are under way. Try again.") from None
            yield

    async def _pace(self, tenant: str | None, size: int) -> None:
        while (wait := self._parsed_by.get(tenant, 0) - time.monotonic()) > 0:
            await asyncio.sleep(wait)
        self._parsed_by[tenant] = time.monotonic() + size / _PARSED_A_SECOND
