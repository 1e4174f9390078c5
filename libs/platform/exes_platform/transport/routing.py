"""Run a customer's code on probe workers, when only they have its device or can load it."""

from contextlib import suppress
from functools import cached_property
from math import ceil, inf
from time import monotonic
from typing import Protocol
from weakref import WeakKeyDictionary

import numpy as np
from redis import RedisError

from exes_client.errors import BadInput, ExesError, SystemFault, Unavailable
from exes_core.inquiry import Inquiry
from exes_core.interrupts import POLL_SECONDS, checkpoint
from exes_core.probes import Outcomes, Probes
from exes_core.systems import System, Traits
from exes_platform.settings import Settings
from exes_platform.systems import SystemRef
from exes_platform.transport.broker import GPU_PROBES, RUN_PROBES, Broker
from exes_platform.transport.chunks import Chunks
from exes_platform.transport.wire import ProbeCall

_CHUNK_SECONDS = 0.25
_MOST_CHUNKS = 32
_LEAST_OVERDUE_SECONDS = 15
_ABSENT_SECONDS = 60
"""How long to wait while a queue has no worker. One may be starting."""
_REMEMBERED_SECONDS = 60


class Loadable(System, Protocol):
    def load(self) -> None: ...


class Routing:
    def __init__(self, settings: Settings) -> None:
        self._url, self._queue = settings.required("redis_url"), settings.probe_queue
        self._failures: WeakKeyDictionary[Loadable, tuple[float, ExesError]] = WeakKeyDictionary()

    @cached_property
    def _broker(self) -> Broker:
        """Created lazily, so that it connects after any fork."""
        return Broker(self._url)

    def place(self, local: Loadable, ref: SystemRef, needs_device: bool) -> System:
        if needs_device and self._broker.is_served(GPU_PROBES):
            return RoutedSystem(local.traits, ref, self._broker, GPU_PROBES)
        if (failure := self._failure_of(local)) is None:
            return local
        queue = self._queue if self._broker.is_served(self._queue) else GPU_PROBES
        if not needs_device and not self._broker.is_served(queue):
            raise failure
        return RoutedSystem(local.traits, ref, self._broker, queue)

    def _failure_of(self, local: Loadable) -> ExesError | None:
        """Try to load the system. Failures are cached, since a model may be slow to fail."""
        when, failure = self._failures.get(local, (-inf, None))
        if monotonic() < when + _REMEMBERED_SECONDS:
            return failure
        try:
            local.load()
        except (BadInput, SystemFault) as error:
            self._failures[local] = monotonic(), type(error)(str(error))
            return error
        return None


class RoutedSystem:
    """Every call goes to the queue's workers."""

    def __init__(self, traits: Traits, ref: SystemRef, broker: Broker, queue: str) -> None:
        self.traits, self._ref, self._broker, self._queue = traits, ref, broker, queue
        self._seconds_each = 0.0

    def probe(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        wanted = ceil(len(probes) * self._seconds_each / _CHUNK_SECONDS)
        count = max(1, min(wanted, len(probes), _MOST_CHUNKS))
        spans = np.array_split(np.arange(len(probes)), count)
        calls = [ProbeCall(self._ref, inquiry, probes.take(span)) for span in spans]
        chunks, began = Chunks.new(self._broker.redis, self._ref.tenant), monotonic()
        try:
            answers = self._gather(chunks, dict(enumerate(calls)))
        except RedisError as error:
            raise Unavailable(f"Redis is not answering: {error}") from error
        finally:
            with suppress(RedisError):
                chunks.withdraw()
        self._seconds_each = (monotonic() - began) / max(len(spans[0]), 1)
        return Outcomes.join([answers[number] for number in range(count)])

    def _gather(self, chunks: Chunks, waiting: dict[int, ProbeCall]) -> dict[int, Outcomes]:
        """Collect the answers. A worker may die, so overdue chunks are re-offered, with backoff."""
        answers: dict[int, Outcomes] = {}
        size = max(len(call.probes) for call in waiting.values())
        patience = max(_LEAST_OVERDUE_SECONDS, 4 * size * self._seconds_each)
        due, served = 0.0, monotonic()
        while waiting:
            checkpoint(waiting=True)
            if monotonic() > due:
                if not chunks.unclaimed():
                    chunks.offer(waiting)
                self._broker.send(RUN_PROBES, self._queue, chunks.name, times=len(waiting))
                due, patience = monotonic() + patience, 2 * patience
            if answer := chunks.next_answer(POLL_SECONDS):
                answers[answer[0]] = answer[1]
                waiting.pop(answer[0], None)
            elif self._broker.is_served(self._queue):
                served = monotonic()
            elif monotonic() > served + _ABSENT_SECONDS:
                raise Unavailable(
                    f"The system {self._ref.name!r} cannot run here, and no worker has served "
                    f"`{self._queue}` for {_ABSENT_SECONDS} s. Start `exes worker {self._queue}` "
                    "where it can."
                )
        return answers
