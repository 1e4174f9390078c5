"""Send requests to a user's endpoint within its rate limits, retrying transient failures."""

import asyncio
import os
import time
import weakref
import zlib
from collections.abc import Sequence
from functools import cache
from threading import Thread
from typing import NamedTuple

import httpx
import tenacity

from exes_client.exchange import retry_after
from exes_client.schemas.connections import Endpoint
from exes_core.interrupts import wait_for

_MAY_PASS = frozenset({408, 429, 500, 502, 503, 504})
_LONGEST_WAIT = 120.0
LARGEST_REPLY = 64 * 2**20
_PIECE_BYTES = 2**18


class ReplyTooLarge(Exception):
    pass


class Request(NamedTuple):
    body: bytes
    method: str = "POST"
    path: str = ""
    """Relative to the endpoint's address."""
    content_type: str = "application/json"
    reads_refusals: bool = False
    """Return the body of a 400 or 404, which gives the reason, instead of raising."""


@cache
def _event_loop(process: int) -> asyncio.AbstractEventLoop:
    """A background event loop, since async requests can be cancelled at any moment.

    Cached by process id, because a forked child does not inherit the loop's thread.
    """
    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, name="exes-endpoints", daemon=True).start()
    return loop


class Transport:
    """An HTTP client whose concurrency and rate limits are shared by all jobs in this process."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        headers = {"Accept-Encoding": "gzip"}
        if endpoint.auth_header is not None:
            name, _, value = endpoint.auth_header.partition(":")
            headers[name] = value.strip()
        self._client = httpx.AsyncClient(headers=headers, timeout=None)
        self._slots, self._next_start = asyncio.Semaphore(endpoint.concurrency), 0.0
        self._loop = _event_loop(os.getpid())
        weakref.finalize(self, _close, self._client, self._loop).atexit = False

    def post_all(self, bodies: Sequence[bytes]) -> list[bytes]:
        return self.send_all([Request(body) for body in bodies])

    def send_all(self, requests: Sequence[Request]) -> list[bytes]:
        """The replies, in order. Once retries are spent, raises `httpx.HTTPError` or
        `TimeoutError`."""
        replies = asyncio.run_coroutine_threadsafe(self._send_all(requests), self._loop)
        wait_for(replies)
        return replies.result()

    async def _send_all(self, requests: Sequence[Request]) -> list[bytes]:
        try:
            async with asyncio.TaskGroup() as group:
                sent = [group.create_task(self._send_with_retries(each)) for each in requests]
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        return [each.result() for each in sent]

    async def _send_with_retries(self, request: Request) -> bytes:
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception(_may_pass),
            stop=tenacity.stop_after_attempt(self._endpoint.retries + 1),
            wait=tenacity.wait_exponential_jitter(multiplier=0.1, max=10, jitter=0.1),
            reraise=True,
        )
        async with self._slots:
            return await retrying(self._send, request)

    async def _send(self, request: Request) -> bytes:
        await self._wait_for_turn()
        address, headers = self._endpoint.address, {"Content-Type": request.content_type}
        url = address.rstrip("/") + request.path if request.path else address
        # Time out on the whole reply. httpx's timeout applies only to each read.
        async with (
            asyncio.timeout(self._endpoint.timeout),
            self._client.stream(
                request.method, url, content=request.body, headers=headers
            ) as response,
        ):
            self._heed_retry_after(response)
            if not (request.reads_refusals and response.status_code in (400, 404)):
                response.raise_for_status()
            return await _content(response)

    def _heed_retry_after(self, response: httpx.Response) -> None:
        if (
            response.status_code in _MAY_PASS
            and 0 < (delay := retry_after(response)) <= _LONGEST_WAIT
        ):
            # Retry-After applies to the endpoint, so delay every request, not just this one.
            self._next_start = max(self._next_start, time.monotonic() + delay)

    async def _wait_for_turn(self) -> None:
        while (wait := self._next_start - time.monotonic()) > 0:
            await asyncio.sleep(wait)
        rate = self._endpoint.requests_per_second
        self._next_start = time.monotonic() + (1 / rate if rate else 0)


def _close(client: httpx.AsyncClient, loop: asyncio.AbstractEventLoop) -> None:
    asyncio.run_coroutine_threadsafe(client.aclose(), loop)


async def _content(response: httpx.Response) -> bytes:
    """Read the body, decompressing it in chunks.

    httpx would decompress it all at once with no size limit, and a large copy holds the GIL.
    """
    unpacker = zlib.decompressobj(wbits=16 + zlib.MAX_WBITS)
    packed = response.headers.get("Content-Encoding", "").lower() == "gzip"
    pieces, size, received = [], 0, 0
    async for raw in response.aiter_raw():
        received, rest = received + len(raw), raw
        while True:
            try:
                pieces.append(unpacker.decompress(rest, _PIECE_BYTES) if packed else rest)
            except zlib.error as error:
                raise httpx.DecodingError(str(error)) from error
            size, rest = size + len(pieces[-1]), unpacker.unconsumed_tail
            if max(received, size) > LARGEST_REPLY:
                raise ReplyTooLarge
            if not packed or len(pieces[-1]) < _PIECE_BYTES:
                break
    return b"".join(pieces)


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, httpx.HTTPStatusError):
        response = error.response
        return response.status_code in _MAY_PASS and retry_after(response) <= _LONGEST_WAIT
    return isinstance(error, httpx.TransportError | TimeoutError)
