"""A Celery worker. Nothing here connects or starts a thread until after the fork."""

import gc
import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from celery import signals

from exes_client.errors import Unavailable
from exes_platform.jobs.board import Lane
from exes_platform.jobs.runner import Runner
from exes_platform.logs import log_as_json
from exes_platform.settings import Settings
from exes_platform.transport.broker import LANE_QUEUES, RUN_JOBS, Broker

_ALIVE_SECONDS = 5
_SHIFT_SECONDS = 2
_NICENESS = 15


class WorkerOptions(NamedTuple):
    queue: str
    processes: int
    alive_file: Path | None


class Worker:
    def __init__(self, options: WorkerOptions) -> None:
        self._options, self.settings = options, Settings.from_environment()
        log_as_json(self.settings.log_level)
        # Where they share cores, a poll should never wait behind a job.
        os.nice(_NICENESS)
        self.broker = Broker(self.settings.required("redis_url"))

    def add_jobs(self, runner: Callable[[], Runner]) -> None:
        """`runner` gives this process's own, since connections and threads do not survive forks."""

        @self.broker.celery.task(name=RUN_JOBS, shared=False)
        def run_jobs(lane: int) -> None:
            until = time.monotonic() + _SHIFT_SECONDS
            while runner().run_next(Lane(lane)):
                if time.monotonic() > until:
                    # Celery stops a worker only between tasks, so pass on what may be left.
                    with suppress(Unavailable):
                        self.broker.send(RUN_JOBS, LANE_QUEUES[Lane(lane)], lane, times=1)
                    return

    def run(self, queues: list[str], after_fork: Callable[[], None]) -> int:
        """Serve until stopped, and return the exit status."""
        # With any receiver for this signal, Celery leaves logging as it is.
        signals.setup_logging.connect(lambda **_: None, weak=False)
        signals.worker_process_init.connect(lambda **_: after_fork(), weak=False)
        if alive_file := self._options.alive_file:
            signals.worker_ready.connect(partial(_keep_touching, alive_file), weak=False)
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


def _keep_touching(path: Path, sender: Any, **_: object) -> None:
    """The timer runs in the loop that takes messages, so it stops when that does."""
    path.touch()
    sender.timer.call_repeatedly(_ALIVE_SECONDS, path.touch)
