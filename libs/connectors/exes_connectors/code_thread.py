"""Run a user's code on one thread of its own, and stop waiting if it hangs.

Such code was rarely written to be entered by several threads. A `ThreadPoolExecutor` will not do,
since a process cannot exit while one of its threads hangs.
"""

import weakref
from collections.abc import Callable
from concurrent.futures import Future, wait
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

T = TypeVar("T")
_Calls = SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None]


class OwnThread:
    def __init__(self) -> None:
        self._calls: _Calls = SimpleQueue()
        Thread(target=_serve, args=[self._calls], name="exes-users-code", daemon=True).start()
        weakref.finalize(self, self._calls.put, None)

    def run(self, call: Callable[[], T], timeout: float) -> Future[T] | None:
        """The finished call, or None if it did not finish in time."""
        future: Future[T] = Future()
        self._calls.put((call, future))
        if wait([future], timeout).done:
            return future
        future.cancel()
        return None


def _serve(calls: _Calls) -> None:
    while queued := calls.get():
        _answer(*queued)
        del queued  # It refers to the system, which must be free to be collected.


def _answer(call: Callable[[], T], future: Future[T]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)
