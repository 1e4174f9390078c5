"""Run a user's code on a dedicated thread, and stop it if it hangs.

User code is rarely thread-safe. `ThreadPoolExecutor` is not used, since a process cannot exit while
one of its threads hangs.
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
from weakref import WeakValueDictionary

from exes_core.interrupts import POLL_SECONDS, interruptible, settle, wait_for

_Calls = SimpleQueue[Callable[[], None] | None]
_THREADS: WeakValueDictionary[int, OwnThread] = WeakValueDictionary()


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
    def of(cls, code: object, isolated: bool) -> OwnThread:
        """The thread for `code`, across network versions. Keep `code` alive: its id is the key."""
        return _THREADS.get(id(code)) or _THREADS.setdefault(id(code), cls(isolated))

    def run[T](self, call: Callable[[], T], timeout: float) -> Future[T] | None:
        """The finished call, or None if it did not finish in time."""
        future: Future[T] = Future()
        self._calls.put(partial(settle, future, partial(self._timed, call, timeout)))
        with interruptible(lambda waiting: self._interrupt_if_due()):
            in_time = wait_for(future, inf if self._isolated else timeout + 2 * POLL_SECONDS)
        return future if in_time and not isinstance(future.exception(), _Hung) else None

    def _timed[T](self, call: Callable[[], T], timeout: float) -> T:
        if self._isolated:
            # SIGALRM kills the process outside the interpreter, so it also stops code stuck in C.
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
        """Raise `_Hung` in an overdue thread, since the user's own process must not be killed.

        The exception arrives only when the thread next runs Python code.
        """
        if time.monotonic() > self._due:
            self._due, thread = inf, ctypes.c_ulong(self._thread.ident or 0)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(_Hung))


def _serve(calls: _Calls) -> None:
    while True:
        with suppress(_Hung):  # `_Hung` may arrive just after the call has ended.
            if (queued := calls.get()) is None:
                return
            queued()
        queued = None  # Drop the reference, so that the system can be garbage-collected.
