"""Call the database from the event loop."""

import asyncio
from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

from exes_client.errors import Unavailable

_PATIENCE_SECONDS = 3
_BYTES_A_SECOND = 1_000_000

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


async def from_database(
    call: Callable[[*Arguments], T], *arguments: *Arguments, size: int = 0
) -> T:
    """Runs on the loop's own threads, so that slow searches on FastAPI's never delay a poll.

    `size` is how many bytes the call may have to write.
    """
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS + size / _BYTES_A_SECOND):
            return await asyncio.to_thread(call, *arguments)
    except TimeoutError:
        raise Unavailable("The database is not answering. Try again shortly.") from None
