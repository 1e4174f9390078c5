"""Call the database from the event loop."""

import asyncio
from collections.abc import Callable

from exes_client.errors import Unavailable

_PATIENCE_SECONDS = 3
_BYTES_A_SECOND = 1_000_000


async def from_database[*Arguments, T](
    call: Callable[[*Arguments], T], *arguments: *Arguments, size: int = 0
) -> T:
    """Run a database call, with a timeout, in asyncio's thread pool.

    That pool is separate from FastAPI's, so slow searches never delay a poll. `size` is the number
    of bytes that the call may write, and extends the timeout.
    """
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS + size / _BYTES_A_SECOND):
            return await asyncio.to_thread(call, *arguments)
    except TimeoutError:
        raise Unavailable("The database is not answering. Try again shortly.") from None
