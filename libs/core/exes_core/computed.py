"""What takes long to work out from a network's works, and so is kept."""

from collections.abc import Callable
from threading import RLock

from exes_core.bundle import Bundle
from exes_core.interrupts import POLL_SECONDS, checkpoint

INDEX, VOCABULARY, VOTING = COMPUTED = "index-1", "vocabulary-1", "voting-1"
"""The names of what is computed. A name changes with its layout, since caches outlive releases."""


class Computed:
    def __init__(self) -> None:
        self.keep: Callable[[str, Callable[[], Bundle]], Bundle] = lambda name, make: make()
        """The platform replaces this, to keep it on disk too."""
        self._known: dict[str, Bundle] = {}
        self._lock = RLock()

    def get(self, name: str, make: Callable[[], Bundle]) -> Bundle:
        while not self._lock.acquire(timeout=POLL_SECONDS):
            checkpoint()
        try:
            if name not in self._known:
                self._known[name] = self.keep(name, make)
            return self._known[name]
        finally:
            self._lock.release()
