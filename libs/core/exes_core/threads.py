"""Spread `nogil` kernels over the cores.

Plain threads, not numba's `parallel`: that aborts when two requests enter it at once, and hangs
in a child that was forked after it ran.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

_SPANS_PER_THREAD = 4  # Probes differ widely in cost, so equal halves would leave a core idle.


def thread_count() -> int:
    """`EXES_THREADS`, or else every core that this process may use."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(os.environ.get("EXES_THREADS") or usable or 1)


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """Keyed by process, since a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(threads, thread_name_prefix="exes-kernel")


def for_spans(work: Callable[[int, int], object], count: int, least: int = 16) -> None:
    """Call `work(start, stop)` over `range(count)`, in spans of at least `least`. Do not nest."""
    threads = thread_count()
    spans = min(threads * _SPANS_PER_THREAD, count // least)
    if threads == 1 or spans < 2:
        work(0, count)
        return
    bounds = [count * span // spans for span in range(spans + 1)]
    list(_pool(threads, os.getpid()).map(work, bounds[:-1], bounds[1:]))
