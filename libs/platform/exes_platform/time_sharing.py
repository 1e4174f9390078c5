"""Throttle one tenant's long jobs while the same process is serving another tenant.

A short request must reacquire the GIL dozens of times. So a few busy jobs would slow it far more
than their share of the cores suggests.
"""

import time

from exes_core.threads import WITHOUT_HELPERS

_LONG_SECONDS = 0.5
_RECENT_SECONDS = 1
_SHARE = 1 / 3
"""The fraction of one core that a tenant's long jobs share while throttled."""
_SLICE_SECONDS = 0.005
_LONGEST_PAUSE = 0.5

_served: dict[str, float] = {}
_paid_up_at: dict[str, float] = {}


def note_serving(tenant: str) -> None:
    now = time.monotonic()
    for name, last in _served.copy().items():
        if now - last > _RECENT_SECONDS:
            _served.pop(name, None)
    _served[tenant] = now


class TimeShare:
    """Throttles one job, on that job's thread.

    A background job yields to its own tenant too, and does so from its start.
    """

    def __init__(self, tenant: str, in_background: bool = False) -> None:
        if not in_background:
            note_serving(tenant)
        self._in_background = in_background
        WITHOUT_HELPERS.set(False)
        self._tenant, self._began, self._used = tenant, time.monotonic(), time.thread_time()

    def give_way(self) -> None:
        if time.thread_time() - self._used < _SLICE_SECONDS:
            return
        now, before, self._used = time.monotonic(), self._used, time.thread_time()
        recent = (name for name, last in _served.copy().items() if now - last < _RECENT_SECONDS)
        is_long = self._in_background or now - self._began > _LONG_SECONDS
        giving = is_long and any(self._in_background or name != self._tenant for name in recent)
        WITHOUT_HELPERS.set(giving)
        if giving:
            start = min(max(_paid_up_at.get(self._tenant, 0), now), now + _RECENT_SECONDS)
            _paid_up_at[self._tenant] = due = start + (self._used - before) * (1 / _SHARE - 1)
            time.sleep(min(due - now, _LONGEST_PAUSE))
