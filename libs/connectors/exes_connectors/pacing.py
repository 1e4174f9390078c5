"""Size batches by how long they take, so that a call neither times out nor delays a cancel."""

from collections.abc import Iterator
from time import monotonic

_GROWTH = 8


class Pace:
    def __init__(self, first: int, most: int, seconds: float) -> None:
        self.size, self._most, self._seconds = first, most, seconds

    def batches(self, count: int) -> Iterator[slice]:
        """Yield slices of `count` items. The time between yields sets the next batch's size."""
        done = 0
        while size := min(self.size, count - done):
            began = monotonic()
            yield slice(done, done + size)
            took = max(monotonic() - began, 1e-9)
            fitting = int(size * self._seconds / took)
            if took < self._seconds:
                # A small batch may have been mostly overhead, so it is no reason to shrink.
                fitting = max(self.size, min(fitting, _GROWTH * size))
            self.size, done = min(max(fitting, 1), self._most), done + size
