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

from exes_core.errors import Unavailable
from exes_core.inquiry import Inquiry
from exes_core.probes import Outcomes, Probes
from exes_core.protocols import System
from exes_core.remote.broker import RUN_PROBES, Broker
from exes_core.remote.chunks import Chunks
from exes_core.remote.wire import ProbeCall, Target

_CHEAP_SAMPLE = 32  # Fewer would measure the call, not its probes.
_SAMPLE_SECONDS = 0.015
_CHUNK_SECONDS = 0.05  # A task's round trip is about 2 ms.
_MOST_CHUNKS = 128
_MOST_BACKLOG = 4 * _MOST_CHUNKS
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
    def __init__(self, local: System, target: Target, fan_out: FanOut) -> None:
        self.traits = local.traits
        self._local, self._target, self._fan_out = local, target, fan_out

    def probe(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        """Time growing samples, until the rest is known to be quick or known to be slow."""
        parts, done, size = [], 0, _CHEAP_SAMPLE if self.traits.cheap else 1
        if len(probes) < size + 2:
            return self._local.probe(inquiry, probes)
        while done < len(probes):
            sample = probes.take(np.arange(done, min(done + size, len(probes))))
            started = time.perf_counter()
            parts.append(self._local.probe(inquiry, sample))
            seconds = time.perf_counter() - started
            done += len(sample)
            left = len(probes) - done
            expected = left * seconds / len(sample)
            if left < 2 or expected < self._fan_out.least_seconds:
                size = left
            elif seconds < _SAMPLE_SECONDS and self._fan_out.least_seconds:
                size *= 8
            else:
                parts += self._spread(inquiry, probes.take(np.arange(done, len(probes))), expected)
                break
        return Outcomes.join(parts)

    def _spread(self, inquiry: Inquiry, probes: Probes, seconds: float) -> list[Outcomes]:
        count = min(max(ceil(seconds / _CHUNK_SECONDS), 2), len(probes), _MOST_CHUNKS)
        spans = np.array_split(np.arange(len(probes)), count)
        calls = [ProbeCall(self._target, inquiry, probes.take(span)) for span in spans]
        broker, queue = self._fan_out.broker, self._fan_out.queue
        chunks, answers = Chunks.new(broker.redis, self._target.tenant), dict[int, Outcomes]()
        try:
            if broker.backlog(queue) < _MOST_BACKLOG:
                chunks.offer(calls)
                broker.send(RUN_PROBES, queue, chunks.name, times=count)
                overdue = max(4 * seconds / count, _LEAST_OVERDUE_SECONDS)
                self._gather(chunks, calls, answers, overdue)
        except (RedisError, Unavailable) as error:
            log.warning("Probing without probe workers. %s", error)
        finally:
            with suppress(RedisError):
                chunks.withdraw()
        return [answers[n] if n in answers else self._run(call) for n, call in enumerate(calls)]

    def _gather(
        self, chunks: Chunks, calls: list[ProbeCall], answers: dict[int, Outcomes], overdue: float
    ) -> None:
        """Fill `answers`, but for chunks that a worker took and has sat on for too long."""
        # A cheap system's kernels use all of this worker's cores, which is too much to leave idle.
        helping = self.traits.cheap
        wait, heard = 0 if helping else _GRACE_SECONDS, time.monotonic()
        while len(answers) < len(calls):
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
        return self._local.probe(call.inquiry, call.probes)
