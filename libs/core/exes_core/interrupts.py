"""Stop work from outside, however deep in a system it is.

Whoever starts the work installs a check, which raises to stop it. Every long loop and every wait
passes a checkpoint, which runs the checks of its thread.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from math import inf
from threading import Thread
from time import monotonic
from typing import Any

POLL_SECONDS = 0.1
Check = Callable[[bool], None]
"""Is told whether the work is waiting for another process, and so would lose nothing."""
_CHECKS: ContextVar[tuple[Check, ...]] = ContextVar("checks", default=())


@contextmanager
def interruptible(check: Check) -> Iterator[None]:
    token = _CHECKS.set((*_CHECKS.get(), check))
    try:
        yield
    finally:
        _CHECKS.reset(token)


def checkpoint(*, waiting: bool = False) -> None:
    for check in _CHECKS.get():
        check(waiting)


def wait_for(future: Future[Any], seconds: float = inf) -> bool:
    """Whether it finished in time. If the wait ends first, the future is cancelled."""
    until = monotonic() + seconds
    try:
        while not wait([future], min(POLL_SECONDS, until - monotonic())).done:
            checkpoint(waiting=True)
            if monotonic() >= until:
                return False
        return True
    finally:
        future.cancel()


def settle[T](future: Future[T], call: Callable[[], T]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)


def interruptibly[T](call: Callable[[], T]) -> T:
    """For a blocking call that ends by itself, and is harmless to leave running."""
    if not _CHECKS.get():
        return call()
    future: Future[T] = Future()
    Thread(target=copy_context().run, args=[settle, future, call], daemon=True).start()
    wait_for(future)
    return future.result()
