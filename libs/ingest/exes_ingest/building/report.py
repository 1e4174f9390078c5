"""What an import left out, and what else its user should know."""

from collections.abc import Iterable
from itertools import islice
from typing import SupportsInt

from exes_client.schemas.imports import Dropped
from exes_client.schemas.plans import TablePlan

EXAMPLES = 5


class Report:
    def __init__(self) -> None:
        self.notes: list[str] = []
        self.plan: list[TablePlan] = []
        self.left_out: dict[str, str] = {}
        """The name of each person who was read and then dropped, by id. It is never shown."""
        self._dropped: dict[tuple[str, str], Dropped] = {}

    @property
    def dropped(self) -> list[Dropped]:
        return list(self._dropped.values())

    def count(self, what: str, reason: str) -> int:
        return entry.count if (entry := self._dropped.get((what, reason))) else 0

    def drop(
        self, what: str, reason: str, count: SupportsInt = 1, examples: Iterable[str] = ()
    ) -> None:
        if not count:
            return
        if (what, reason) not in self._dropped:
            self._dropped[what, reason] = Dropped(what=what, reason=reason, count=0)
        entry = self._dropped[what, reason]
        entry.count += int(count)
        room = EXAMPLES - len(entry.examples)
        entry.examples += [example[:100] for example in islice(examples, room)]
