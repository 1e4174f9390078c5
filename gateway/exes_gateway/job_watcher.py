"""Follow jobs by notification. Everyone who follows a job shares one read of each change."""

import asyncio
import random
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass, field

from exes_client.schemas.jobs import Job
from exes_gateway.async_database import from_database
from exes_platform.jobs.board import Board

_TRUSTED_SECONDS = 1, 3
"""How long a job read is cached, since a notification can be lost.

The time is jittered, or a batch's entries would expire together and flood the database.
"""


@dataclass
class _Watch:
    """Cached reads of one job since it last changed, by tenant. Only the owner's read succeeds."""

    loop: asyncio.AbstractEventLoop
    expiry: asyncio.TimerHandle
    readings: dict[str, asyncio.Task[Job]] = field(default_factory=dict)
    over: asyncio.Event = field(default_factory=asyncio.Event)


class Watcher:
    def __init__(self) -> None:
        self._watches: dict[str, _Watch] = {}
        self._closed = False

    def close(self) -> None:
        """End every long poll with the job's current state, so that clients try another replica."""
        self._closed = True
        for job_id in self._watches.copy():
            self.changed(job_id)

    def changed(self, job_id: str) -> None:
        """Any thread may call this, after the change is committed."""
        if watch := self._watches.pop(job_id, None):
            with suppress(RuntimeError):  # The loop has closed, so nobody is waiting.
                watch.loop.call_soon_threadsafe(_end, watch)

    async def follow(
        self, board: Board, tenant: str, job_id: str, seconds: float
    ) -> AsyncIterator[Job]:
        """The job now and after each change, until it ends or the time is up."""
        loop = asyncio.get_running_loop()
        until = loop.time() + seconds
        while True:
            watch = self._watch(loop, job_id)
            if tenant not in watch.readings:
                watch.readings[tenant] = loop.create_task(from_database(board.get, tenant, job_id))
            job = await asyncio.shield(watch.readings[tenant])
            yield job
            if not job.is_active or loop.time() >= until or self._closed:
                return
            with suppress(TimeoutError):
                async with asyncio.timeout_at(until):
                    await watch.over.wait()

    def _watch(self, loop: asyncio.AbstractEventLoop, job_id: str) -> _Watch:
        watch = self._watches.get(job_id)
        if watch is None:
            trusted = random.uniform(*_TRUSTED_SECONDS)
            watch = _Watch(loop, loop.call_later(trusted, self.changed, job_id))
            self._watches[job_id] = watch
        return watch


def _end(watch: _Watch) -> None:
    watch.expiry.cancel()
    watch.over.set()
