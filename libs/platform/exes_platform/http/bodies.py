"""Limit how large a request's body is, and how slowly it may come."""

import asyncio

from fastapi import Request
from starlette.types import Message, Receive

from exes_client.errors import TooLarge, TooSlow

PATIENCE_SECONDS = 10
_LEAST_BYTES_A_SECOND = 10_000


def declared_size(request: Request) -> int:
    return int(request.headers.get("content-length", 0))


def limited_body(request: Request, limit: int) -> Receive:
    """Enforce size and speed limits: on the declared size at once, and then as the body arrives."""
    _check_size(declared_size(request), limit)
    received, more, began = 0, True, None

    async def receive() -> Message:
        nonlocal received, more, began
        if not more:
            return await request.receive()
        now = asyncio.get_running_loop().time()
        began = began or now
        earned = min(began + received / _LEAST_BYTES_A_SECOND, now + 5 * PATIENCE_SECONDS)
        try:
            async with asyncio.timeout_at(earned + PATIENCE_SECONDS):
                message = await request.receive()
        except TimeoutError:
            raise TooSlow("The request's body came too slowly. Send it again.") from None
        received, more = received + len(message.get("body", b"")), message.get("more_body", False)
        _check_size(received, limit)
        return message

    return receive


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise TooLarge(f"The request is over the limit of {limit:,} bytes. Send less at a time.")
