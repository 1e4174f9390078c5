"""Spread a costly probe call over probe workers.

An outcome never depends on the rest of its batch, so how a call is split changes no result.
"""

import logging
import time
from contextlib import suppress
from dataclasses import dataclass
from math import ceil

import numpy as np
from redis import RedisError

from exes_client.errors import BadInput, Damaged, NotFound, Unavailable
from exes_core.inquiry import Inquiry
from exes_core.interrupts import checkpoint
from exes_core.probes import Outcomes, Probes
from exes_core.systems import System
from exes_platform.systems import SystemRef
from exes_platform.transport.broker import RUN_PROBES, Broker
from exes_platform.transport.chunks import Chunks
from exes_platform.transport.wire import ProbeCall

_CHEAP_SAMPLE = 32  # With fewer probes, call overhead dominates the timing.
_SAMPLE_SECONDS = 0.015
_CHUNK_SECONDS = 0.02
_CHEAP_CHUNK_SECONDS = 0.05  # Kernels, and above all GPUs, want large batches.
_CHEAP_PATIENCE = 3  # A worker must first redo the query's base scores.
_MOST_CHUNKS = 128
_MOST_WORKERS = 32
_MOST_BACKLOG = 8 * _MOST_WORKERS
_GRACE_SECONDS = 0.1
_LEAST_OVERDUE_SECONDS = 2

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class FanOut:
    broker: Broker
    queue: str
    least_seconds: float
    """A call that is expected to take less runs in the job's own process."""


class FannedOutSystem:
    def __init__(self, local: System, ref: SystemRef, fan_out: FanOut) -> None:
        self.traits = local.traits
        self._local, self._ref, self._fan_out = local, ref, fan_out
        self._seconds_each = 0.0

    def probe(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        """Time ever larger samples locally, then fan out the rest if it would be slow."""
        parts: list[Outcomes] = []
        rest, size = probes, _CHEAP_SAMPLE if self.traits.cheap else 1
        # A costly system takes about as long for any probe, so reuse the last timing if it was
        # slow.
        measured = not self.traits.cheap and self._seconds_each >= _SAMPLE_SECONDS
        while not measured and len(rest) > size + 1:
            parts.append(self._timed(inquiry, rest.take(np.arange(size))))
            rest = rest.take(np.arange(size, len(rest)))
            measured = size * self._seconds_each >= _SAMPLE_SECONDS or not self._pays(rest)
            measured |= not self._fan_out.least_seconds
            size *= 8
        if self._pays(rest) and (measured or parts):
            parts += self._spread(inquiry, rest, len(rest) * self._seconds_each)
        else:
            parts.append(self._timed(inquiry, rest))
        return Outcomes.join(parts) if len(parts) > 1 else parts[0]

    def _pays(self, probes: Probes) -> bool:
        least = self._fan_out.least_seconds * (_CHEAP_PATIENCE if self.traits.cheap else 1)
        return len(probes) > 1 and len(probes) * self._seconds_each >= least

    def _timed(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        started = time.perf_counter()
        outcomes = self._local.probe(inquiry, probes)
        self._seconds_each = (time.perf_counter() - started) / max(len(probes), 1)
        return outcomes

    def _spread(self, inquiry: Inquiry, probes: Probes, seconds: float) -> list[Outcomes]:
        each = _CHEAP_CHUNK_SECONDS if self.traits.cheap else _CHUNK_SECONDS
        count = min(max(ceil(seconds / each), 2), len(probes), _MOST_CHUNKS)
        spans = np.array_split(np.arange(len(probes)), count)
        calls = [ProbeCall(self._ref, inquiry, probes.take(span)) for span in spans]
        broker, queue = self._fan_out.broker, self._fan_out.queue
        chunks, answers = Chunks.new(broker.redis, self._ref.tenant), dict[int, Outcomes]()
        try:
            if broker.backlog(queue) < _MOST_BACKLOG:
                chunks.offer(dict(enumerate(calls)))
                broker.send(RUN_PROBES, queue, chunks.name, times=min(count, _MOST_WORKERS))
                overdue = max(4 * seconds / count, _LEAST_OVERDUE_SECONDS)
                self._gather(chunks, calls, answers, overdue)
        except (RedisError, Unavailable, BadInput, NotFound, Damaged) as error:
            log.warning("Probing without probe workers. %s", error)
        finally:
            with suppress(RedisError):
                chunks.withdraw()
        return [answers[n] if n in answers else self._run(call) for n, call in enumerate(calls)]

    def _gather(
        self, chunks: Chunks, calls: list[ProbeCall], answers: dict[int, Outcomes], overdue: float
    ) -> None:
        """Fill in `answers`, except for chunks that a worker took and that are overdue."""
        # For a cheap system, run chunks here too, or all of this worker's cores would sit idle.
        helping = self.traits.cheap
        wait, heard = 0 if helping else _GRACE_SECONDS, time.monotonic()
        while len(answers) < len(calls):
            checkpoint(waiting=True)
            if answer := chunks.next_answer(wait):
                answers[answer[0]], heard = answer[1], time.monotonic()
                continue
            late = time.monotonic() - heard > overdue
            alone = chunks.unclaimed() == len(calls) - len(answers)
            number = chunks.take_back() if helping or alone or late else None
            if number is not None:
                answers[number], wait = self._run(calls[number]), 0
            elif late:
                return
            else:
                wait = _GRACE_SECONDS

    def _run(self, call: ProbeCall) -> Outcomes:
        return self._timed(call.inquiry, call.probes)
