"""Claim a job, hold its lease while its handler runs, and record how it ended."""

import logging
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from threading import Event, Lock, Thread
from typing import Any

from pydantic import BaseModel
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

from exes_client.errors import Cancelled, ExesError, Unavailable
from exes_client.schemas.jobs import Problem
from exes_core.progress import Progress
from exes_platform.jobs.board import PART, Lane
from exes_platform.jobs.leases import Claim, Leases
from exes_platform.jobs.shares import Shares
from exes_platform.logs import about_request
from exes_platform.time_sharing import TimeShare

_LOOK_SECONDS = 0.2
_MOST_ATTEMPTS = 60
_LONGEST_PAUSE = 30

log = logging.getLogger(__name__)


Handler = Callable[[Claim, Progress], BaseModel]
"""Runs one kind of job, and gives its result."""


RunnableJob = Callable[[], None]


class _RowProgress(Progress):
    """Looks at the job's row a few times a second, and so learns that it was cancelled."""

    def __init__(self, leases: Leases, claim: Claim, in_share: bool = True) -> None:
        self.lost, self.in_share = False, in_share
        self._leases, self._claim = leases, claim
        self._looked, self._reported = time.monotonic(), ("starting", 0.0)
        self._written: object = None
        self._share = TimeShare(claim.tenant, in_background=claim.kind in ("review", PART))

    def report(self, stage: str, fraction: float) -> None:
        self._reported = stage, min(max(float(fraction), 0), 1)
        self.check()

    def check(self) -> None:
        self._share.give_way()
        if time.monotonic() - self._looked >= _LOOK_SECONDS:
            with suppress(Unavailable):
                self.lost |= not self._look()
            self._looked = time.monotonic()
        if self.lost:
            raise Cancelled("The job was cancelled, or given to another worker.")

    def _look(self) -> bool:
        """Whether the claim holds. Writes block others, so it writes only visible progress."""
        shown = self._reported[0], round(self._reported[1], 2)
        if shown == self._written:
            return self._leases.holds(self._claim)
        self._written = shown
        return self._leases.report(self._claim, *self._reported)


class Runner:
    """Any number of threads may run jobs through one runner."""

    def __init__(self, leases: Leases, handlers: Mapping[str, Handler]) -> None:
        self._leases, self._handlers = leases, handlers
        self._held: dict[_RowProgress, Claim] = {}
        self._claiming, self._closed = Lock(), Event()
        Thread(target=self._keep_leases, name="exes-heartbeat", daemon=True).start()

    def claim(self, last_lane: Lane, shares: Shares, deferring: float = 0) -> RunnableJob | None:
        """Claim the first waiting job that the lanes and shares allow.

        While any job is running here, jobs under `deferring` seconds old are left for idle workers.
        """
        # The lock also avoids contention on SQLite's lock, which sleeps for milliseconds.
        with self._claiming, suppress(Unavailable):
            running = [claim for each, claim in self._held.copy().items() if each.in_share]
            barred = replace(shares.barred(running), younger_than=deferring * bool(running))
            if not self._closed.is_set() and (claim := self._leases.claim(last_lane, barred)):
                progress = _RowProgress(self._leases, claim)
                self._held[progress] = claim
                return partial(self._hold, claim, progress)
        return None

    def run_part_of(self, job: Claim) -> bool:
        """Run one of the job's parts on the calling thread. False if no part is waiting."""
        with self._claiming:
            if self._closed.is_set() or not (claim := self._leases.claim_part_of(job)):
                return False
            self._held[progress := _RowProgress(self._leases, claim, in_share=False)] = claim
        self._hold(claim, progress)
        return True

    def _hold(self, claim: Claim, progress: _RowProgress) -> None:
        try:
            with about_request(claim.request_id), suppress(Unavailable):
                self._run(claim, progress)
        finally:
            del self._held[progress]

    def close(self) -> None:
        """Requeue running jobs, without counting that as a crash."""
        self._closed.set()
        for progress, claim in self._held.copy().items():
            progress.lost = True
            with suppress(Unavailable):
                self._leases.postpone(claim, 0)

    def _run(self, claim: Claim, progress: Progress) -> None:
        started = time.monotonic()
        facts = {"job": claim.id, "kind": claim.kind, "attempt": claim.attempts}
        log.info("job started", extra={"facts": facts})
        ending = "abandoned"
        with suppress(Cancelled):
            ending = self._record(claim, self._outcome(claim, progress))
        seconds = round(time.monotonic() - started, 4)
        log.info("job %s", ending, extra={"facts": facts | {"seconds": seconds}})

    def _outcome(self, claim: Claim, progress: Progress) -> dict[str, Any] | ExesError:
        try:
            return self._handlers[claim.kind](claim, progress).model_dump(mode="json")
        except Cancelled:
            raise
        except ExesError as error:
            return error
        except Exception, SystemExit:  # Users' own code runs here, and may call `sys.exit`.
            log.exception("job hit an unexpected error")
            return ExesError(f"ExES failed unexpectedly. Its logs say why: {claim.request_id}.")

    # The work is done, so it is worth waiting for a database that is restarting.
    @retry(
        retry=retry_if_exception_type(Unavailable),
        wait=wait_fixed(0.5),
        stop=stop_after_delay(60),
        reraise=True,
    )
    def _record(self, claim: Claim, outcome: dict[str, Any] | ExesError) -> str:
        if isinstance(outcome, dict):
            ending, held = "succeeded", self._leases.succeed(claim, outcome)
        elif isinstance(outcome, Unavailable) and claim.attempts < _MOST_ATTEMPTS:
            pause = min(2**claim.attempts / 8, _LONGEST_PAUSE)
            ending, held = "postponed", self._leases.postpone(claim, pause)
        else:
            ending, held = "failed", self._leases.fail(claim, Problem.of(outcome))
        return ending if held else "abandoned"

    def _keep_leases(self) -> None:
        while not self._closed.wait(self._leases.seconds / 4):
            for progress, claim in self._held.copy().items():
                with suppress(Unavailable):
                    progress.lost |= not self._leases.renew(claim)
