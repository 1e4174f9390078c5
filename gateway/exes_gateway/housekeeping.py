"""Chores that keep jobs moving when a worker, a message or a server has been lost."""

import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from threading import Event, Thread

from exes_client.errors import Unavailable
from exes_gateway.gateway import Gateway
from exes_platform.jobs.upkeep import uploads_in_use

_SECONDS_A_DAY = 86_400
_INTERVAL_SECONDS = 0.5
_SWEEP_SECONDS = 3
"""Longer than the other chores' interval, since object storage charges for each listing."""

log = logging.getLogger(__name__)


@asynccontextmanager
async def housekeeping(gateway: Gateway) -> AsyncIterator[None]:
    """Every replica does all the chores; the database keeps them from doing anything twice."""
    stop = Event()
    chores: list[Callable[[], None]] = [partial(_revive, gateway), partial(_tidy, gateway)]
    if gateway.settings.webhook_hosts:
        chores.append(gateway.webhooks.deliver_due)
    for chore, pause in [
        *((chore, _INTERVAL_SECONDS) for chore in chores),
        (partial(sweep_uploads, gateway), _SWEEP_SECONDS),
    ]:
        Thread(target=_repeat, args=[chore, pause, stop], name="exes-chore", daemon=True).start()
    try:
        yield
    finally:
        stop.set()


def sweep_uploads(gateway: Gateway) -> None:
    with suppress(Unavailable):
        gateway.uploads.sweep(partial(uploads_in_use, gateway.database, held=True))


def _repeat(chore: Callable[[], None], pause: float, stop: Event) -> None:
    while not stop.is_set():
        try:
            chore()
        except Unavailable:
            pass
        except Exception:
            log.exception("chore hit an unexpected error")
        stop.wait(pause)


def _revive(gateway: Gateway) -> None:
    gateway.upkeep.reclaim_expired()
    for lane, jobs in gateway.upkeep.ready_to_run().items():
        gateway.waker.wake(lane, jobs)


def _tidy(gateway: Gateway) -> None:
    gateway.audit.delete_older_than(gateway.settings.audit_days * _SECONDS_A_DAY)
    gateway.keyring.delete_expired()
    gateway.upkeep.delete_orphans()
    gateway.upkeep.delete_older_than(gateway.settings.retention_days * _SECONDS_A_DAY)
