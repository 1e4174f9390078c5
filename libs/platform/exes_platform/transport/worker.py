"""A Celery worker. Nothing here connects or starts a thread until after the fork."""

import gc
import mmap
import os
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from threading import Thread
from typing import Any, NamedTuple

from celery import signals

from exes_platform.jobs.board import Lane
from exes_platform.jobs.pool import ThreadPool
from exes_platform.jobs.runner import RunnableJob, Runner
from exes_platform.jobs.shares import Shares
from exes_platform.logs import log_as_json
from exes_platform.settings import Settings, check_writable
from exes_platform.transport.broker import PROBE_QUEUES, RUN_JOBS, Broker

_ALIVE_SECONDS = 5
_SHARES = Shares(jobs=1, bulk_jobs=1)
_DEFERRING_SECONDS = 0.02
_NICENESS = 7


class WorkerOptions(NamedTuple):
    queue: str
    processes: int
    alive_file: Path | None


class Worker:
    def __init__(self, options: WorkerOptions) -> None:
        self._options, self.settings = options, Settings.from_environment()
        log_as_json(self.settings.log_level)
        # Lower the priority, so that a gateway on the same cores never waits behind a job.
        os.nice(_NICENESS)
        check_writable(self.settings.home)
        self.broker = Broker(self.settings.required("redis_url"))

    def add_jobs(self, runner: Callable[[], Runner], last_lane: Lane) -> None:
        """Register the task that runs jobs. `runner` is a factory, since threads do not survive a
        fork.

        A message wakes an idle process. While busy, the process also claims other callers' jobs
        that no idle process took, so that nobody waits behind someone else's long job.
        """
        stopping = mmap.mmap(-1, 1)  # Shared with the forks.
        signals.worker_shutting_down.connect(lambda **_: stopping.write_byte(1), weak=False)

        def claim() -> RunnableJob | None:
            return None if stopping[0] else runner().claim(last_lane, _SHARES, _DEFERRING_SECONDS)

        @cache
        def pool() -> ThreadPool:
            runner()
            threads = ThreadPool(claim)
            Thread(target=self._take_in, args=[threads], name="exes-listener", daemon=True).start()
            return threads

        @self.broker.celery.task(name=RUN_JOBS, shared=False)
        def run_jobs(lane: int) -> None:
            pool().wake()
            pool().wait_until_idle()

    def _take_in(self, pool: ThreadPool) -> None:
        for _ in self.broker.announcements():
            time.sleep(1.2 * _DEFERRING_SECONDS)
            pool.wake_if_busy()

    def run(self, queues: list[str], after_fork: Callable[[], None]) -> int:
        """Serve until stopped, and return the exit status."""
        # With any receiver for this signal, Celery leaves logging as it is.
        signals.setup_logging.connect(lambda **_: None, weak=False)
        signals.worker_process_init.connect(lambda **_: after_fork(), weak=False)
        signals.worker_ready.connect(self._keep_showing_life, weak=False)
        gc.freeze()
        worker = self.broker.celery.Worker(
            queues=queues,
            concurrency=self._options.processes,
            quiet=True,
            redirect_stdouts=False,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        )
        worker.start()
        return int(worker.exitcode or 0)

    def _keep_showing_life(self, sender: Any, **_: object) -> None:
        """Send heartbeats from the consumer loop's timer, so that they stop if that loop does."""

        def show() -> None:
            if self._options.queue in PROBE_QUEUES:
                self.broker.serve(self._options.queue, 3 * _ALIVE_SECONDS)
            if self._options.alive_file:
                self._options.alive_file.touch()

        show()
        sender.timer.call_repeatedly(_ALIVE_SECONDS, show)
