"""Run a user's code on one thread of its own, and stop it if it hangs.

Such code was rarely written to be entered by several threads. A `ThreadPoolExecutor` will not do,
since a process cannot exit while one of its threads hangs.
"""

import ctypes
import signal
import time
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from math import inf
from queue import SimpleQueue
from threading import Thread
from typing import TypeVar
from weakref import WeakValueDictionary

from exes_core.interrupts import POLL_SECONDS, interruptible, settle, wait_for

T = TypeVar("T")
_Calls = SimpleQueue[Callable[[], None] | None]
_THREADS: WeakValueDictionary[int, "OwnThread"] = WeakValueDictionary()


class _Hung(BaseException):
    """Not an `Exception`, which the code might catch."""


class OwnThread:
    def __init__(self, isolated: bool) -> None:
        self._isolated, self._due = isolated, inf
        self._calls: _Calls = SimpleQueue()
        self._thread = Thread(target=_serve, args=[self._calls], name="exes-users-code")
        self._thread.daemon = True
        self._thread.start()
        weakref.finalize(self, self._calls.put, None)

    @classmethod
    def of(cls, code: object, isolated: bool) -> "OwnThread":
        """The same for every version of a network. Keep `code` for as long as its thread."""
        return _THREADS.get(id(code)) or _THREADS.setdefault(id(code), cls(isolated))

    def run(self, call: Callable[[], T], timeout: float) -> Future[T] | None:
        """The finished call, or None if it did not finish in time."""
        future: Future[T] = Future()
        self._calls.put(partial(settle, future, partial(self._timed, call, timeout)))
        with interruptible(lambda waiting: self._interrupt_if_due()):
            in_time = wait_for(future, inf if self._isolated else timeout + 2 * POLL_SECONDS)
        return future if in_time and not isinstance(future.exception(), _Hung) else None

    def _timed(self, call: Callable[[], T], timeout: float) -> T:
        if self._isolated:
            # The signal ends the process without Python's help, so also code that is stuck in C.
            signal.setitimer(signal.ITIMER_REAL, timeout)
        else:
            self._due = time.monotonic() + timeout
        try:
            return call()
        finally:
            self._due = inf
            if self._isolated:
                signal.setitimer(signal.ITIMER_REAL, 0)

    def _interrupt_if_due(self) -> None:
        """A user's own process must live on. This takes effect at the next line of Python."""
        if time.monotonic() > self._due:
            self._due, thread = inf, ctypes.c_ulong(self._thread.ident or 0)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(_Hung))


def _serve(calls: _Calls) -> None:
    while True:
        with suppress(_Hung):  # It may arrive just after the call has ended.
            if (queued := calls.get()) is None:
                return
            queued()
        queued = None  # It refers to the system, which must be free to be collected.
