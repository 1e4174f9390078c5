"""Wake workers, and run a process's jobs on a thread pool."""

import logging
from collections.abc import Callable
from threading import Condition, Thread
from typing import Protocol

from exes_platform.jobs.board import Lane
from exes_platform.jobs.runner import RunnableJob

_MOST_THREADS = 256
"""A backstop for claims that hang on the database. Shares normally allow far fewer threads."""

log = logging.getLogger(__name__)


class Waker(Protocol):
    def wake(self, lane: Lane, jobs: int) -> None:
        """Say that this many jobs wait. Returns at once, and may have no effect."""


class ThreadPool:
    """Runs each job from `claim` on a thread. The pool grows on demand and never shrinks."""

    def __init__(self, claim: Callable[[], RunnableJob | None]) -> None:
        self._claim, self._changed = claim, Condition()
        self._rung, self._closed = False, False
        self._threads = self._busy = 0

    def wake(self, lane: Lane = Lane.BULK, jobs: int = 1) -> None:
        with self._changed:
            self._rung = True
            if self._busy == self._threads <= _MOST_THREADS:
                self._threads += 1
                Thread(target=self._work, name="exes-job", daemon=True).start()
            self._changed.notify_all()

    def wake_if_busy(self) -> None:
        with self._changed:
            if self._busy:
                self.wake()

    def wait_until_idle(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not (self._rung or self._busy))

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _work(self) -> None:
        while self._woken():
            try:
                while job := self._claim():
                    self.wake()  # There may be more.
                    job()
            except Exception:
                log.exception("worker hit an unexpected error")
            with self._changed:
                self._busy -= 1
                self._changed.notify_all()

    def _woken(self) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._rung or self._closed)
            self._rung, self._busy = False, self._busy + 1
            return not self._closed
