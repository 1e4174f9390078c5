"""Keep a deadline even where a probe would not end by itself."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from exes_client.errors import SystemFault
from exes_core.interrupts import interruptible
from exes_core.progress import Progress

BATCH_GRACE = 0.3
"""Seconds past the deadline, after which a batch of probes is given up."""
LAST_GRACE = 1.5
"""The same for all work, which is also allowed one probe to confirm its answer."""


class Overdue(Exception):
    pass


def stopping(
    progress: Progress, grace: float, *, only_waits: bool = False
) -> AbstractContextManager[None]:
    """Within this, a checkpoint raises `Overdue` once the deadline is `grace` seconds past."""

    def check(waiting: bool) -> None:
        progress.check()
        if (waiting or not only_waits) and progress.seconds_left() < -grace:
            raise Overdue

    return interruptible(check)


@contextmanager
def first_answer(progress: Progress) -> Iterator[None]:
    """Until the system has answered once there is no best answer so far, and only a failure."""
    try:
        with stopping(progress, LAST_GRACE, only_waits=True):
            yield
    except Overdue:
        raise SystemFault("The system gave no answer at all before the deadline.") from None
