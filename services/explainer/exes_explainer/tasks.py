"""The job worker's task."""

import time
from collections.abc import Callable
from contextlib import suppress

from exes_client.errors import Unavailable
from exes_platform.jobs.board import Lane
from exes_platform.jobs.runner import Runner
from exes_platform.transport.broker import LANE_QUEUES, RUN_JOBS, Broker

_SHIFT_SECONDS = 2


def add_tasks(broker: Broker, runner: Callable[[], Runner]) -> None:
    """`runner` gives this process's own, since connections and threads do not survive a fork."""

    @broker.celery.task(name=RUN_JOBS, shared=False)
    def run_jobs(lane: int) -> None:
        until = time.monotonic() + _SHIFT_SECONDS
        while runner().run_next(Lane(lane)):
            if time.monotonic() > until:
                # Celery stops a worker only between tasks, so pass on what may be left.
                with suppress(Unavailable):
                    broker.send(RUN_JOBS, LANE_QUEUES[Lane(lane)], lane, times=1)
                return
