"""What the listings of skill, keyword and collaboration edits have in common."""

from dataclasses import dataclass

import numpy as np

from exes_core.arrays import Floats, Ints
from exes_core.edits import EditTable
from exes_core.focus import Subject
from exes_explainer.edits.rules import Rules

_LEAST_TARGETS = 40
_CUT_LIMIT = 40_000


@dataclass(frozen=True)
class Scope:
    """What a listing needs to know."""

    subject: Subject
    rules: Rules
    selected: bool
    radius: int | None
    limit: int
    """The most edits to list for one operation."""
    leading: Ints
    """Whom the system likes best, best first."""

    def room(self, count: int) -> int:
        """How many of `count` edits to list. A list that is cut proves nothing, so it is cut
        well short, which saves time."""
        return count if count <= self.limit else max(min(self.limit, _CUT_LIMIT), self.limit // 4)


@dataclass(frozen=True)
class Listing:
    """The edits of one operation."""

    edits: EditTable
    plausibility: Floats
    reach: Floats
    """How much the edited person bears on the subject."""
    relevance: Floats
    """How much the skill, or the other person, is guessed to matter."""
    left_out: int = 0


def grid(people: int, targets: int, room: int) -> tuple[Ints, Ints]:
    """About `room` pairs of a person and a target, both numbered best first. The first person
    gets up to half, and the rest share what remains."""
    widths = np.full(people, targets)
    if people * targets > room:
        widths[0] = first = min(targets, room // 2 if people > 1 else room)
        others = min(people - 1, (room - first) // min(targets, _LEAST_TARGETS))
        widths[1:] = 0
        widths[1 : 1 + others] = min(targets, (room - first) // max(others, 1))
    starts = np.cumsum(widths) - widths
    return np.repeat(np.arange(people), widths), np.arange(widths.sum()) - np.repeat(starts, widths)
