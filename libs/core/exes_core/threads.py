"""Spread `nogil` kernels over the cores.

Plain threads, not numba's `parallel`: that aborts when two requests enter it at once, and hangs
in a child that was forked after it ran.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from functools import cache
from threading import Lock
from time import perf_counter

from exes_core.interrupts import checkpoint

_SPANS_PER_THREAD = 4  # Probes differ widely in cost, so equal halves would leave a core idle.
_SPAN_SECONDS = 0.01  # A kernel cannot be interrupted.
_GROWTH = 16
WITHOUT_HELPERS = ContextVar("without_helpers", default=False)
"""Set by a thread that should leave the other cores to others."""


def thread_count() -> int:
    """`EXES_THREADS`, or else every core that this process may use."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(os.environ.get("EXES_THREADS") or usable or 1)


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """Keyed by process, since a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(threads, thread_name_prefix="exes-kernel")


class _Spans:
    """Hands out stretches of a range. Each thread sizes its next one by timing its last."""

    def __init__(self, count: int, first: int, largest: int) -> None:
        self._count, self._first, self._largest = count, first, largest
        self._next, self._lock = 0, Lock()

    def run(self, work: Callable[[int, int], object]) -> None:
        size = self._first
        while (start := self.take(size)) < self._count:
            with self._lock:  # If the caller is made to pause here, so are its helpers.
                checkpoint()
            began = perf_counter()
            work(start, min(start + size, self._count))
            growth = min(_SPAN_SECONDS / (perf_counter() - began + 1e-9), _GROWTH)
            size = max(self._first, min(int(size * growth), self._largest))

    def take(self, size: int) -> int:
        with self._lock:
            self._next += size
            return self._next - size


def for_spans(work: Callable[[int, int], object], count: int, least: int = 16) -> None:
    """Call `work(start, stop)` over `range(count)`, with a thread for every `least` at most.

    The caller works too, so it never waits for helpers that are busy with another's request.
    """
    threads, first = 1 if WITHOUT_HELPERS.get() else thread_count(), max(1, least // _GROWTH)
    if count <= 2 * first:
        checkpoint()
        work(0, count)
        return
    spans = _Spans(count, first, max(least, count // (threads * _SPANS_PER_THREAD)))
    pool = _pool(threads, os.getpid())
    helpers = [pool.submit(spans.run, work) for _ in range(min(threads, count // least) - 1)]
    try:
        spans.run(work)
    finally:
        spans.take(count)
        for helper in helpers:
            if not helper.cancel():
                helper.result()
