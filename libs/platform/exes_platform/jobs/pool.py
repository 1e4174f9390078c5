"""Wake workers, and the embedded server's own: threads."""

import logging
from threading import Condition, Thread
from typing import Protocol

from exes_platform.jobs.board import Lane
from exes_platform.jobs.runner import Runner

log = logging.getLogger(__name__)


class Waker(Protocol):
    def wake(self, lane: Lane, jobs: int) -> None:
        """Say that this many jobs wait. Returns at once, and may have no effect."""


class ThreadPool:
    """`threads` run any job. One more is kept for interactive ones, so none waits for a batch."""

    def __init__(self, runner: Runner, threads: int) -> None:
        self._runner = runner
        self._alarm = Condition()
        self._rings = 0
        self._closed = False
        for last_lane in [Lane.INTERACTIVE] + [Lane.BULK] * threads:
            Thread(target=self._work, args=[last_lane], name="exes-job", daemon=True).start()

    def wake(self, lane: Lane, jobs: int) -> None:
        with self._alarm:
            self._rings += 1
            self._alarm.notify_all()

    def close(self) -> None:
        self._closed = True
        self._runner.close()
        self.wake(Lane.BULK, 0)

    def _work(self, last_lane: Lane) -> None:
        heard = 0
        while not self._closed:
            with self._alarm:
                while self._rings == heard:
                    self._alarm.wait()
                heard = self._rings
            try:
                while self._runner.run_next(last_lane):
                    pass
            except Exception:
                log.exception("worker hit an unexpected error")
