"""How long work reports on itself and learns that it should stop."""

from math import inf
from time import monotonic


class Progress:
    """Reports nowhere and never stops. The CLI and the job runner subclass it."""

    def report(self, stage: str, fraction: float) -> None:
        """Say how far the whole work is, from 0 to 1. Raises `Cancelled` if it should stop."""

    def check(self) -> None:
        """Raises `Cancelled` if the work should stop. It is cheap enough for inner loops."""

    def seconds_left(self) -> float:
        """Until the deadline, and negative after it."""
        return inf

    def out_of_time(self) -> bool:
        """Whether a deadline has passed, so that the best answer so far should be returned."""
        return self.seconds_left() <= 0

    def until(self, seconds: float | None) -> Progress:
        """The same, with a deadline this long from now."""
        return self if seconds is None else _Part(self, 0, 1, monotonic() + seconds)

    def part(self, start: float, end: float) -> Progress:
        """Progress for a step that takes this stretch of the whole."""
        return _Part(self, start, end)


class _Part(Progress):
    def __init__(self, whole: Progress, start: float, end: float, deadline: float = inf) -> None:
        self._whole, self._start, self._end, self._deadline = whole, start, end, deadline

    def report(self, stage: str, fraction: float) -> None:
        self._whole.report(stage, self._start + (self._end - self._start) * fraction)

    def check(self) -> None:
        self._whole.check()

    def seconds_left(self) -> float:
        return min(self._deadline - monotonic(), self._whole.seconds_left())

    def out_of_time(self) -> bool:
        return monotonic() >= self._deadline or self._whole.out_of_time()


SILENT = Progress()
