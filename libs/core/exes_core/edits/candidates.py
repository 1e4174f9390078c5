"""What a family is asked when a search opens, and what it answers."""

from dataclasses import dataclass

import numpy as np

from exes_core.arrays import Bools, Floats, Ints
from exes_core.edits.focus import Focus
from exes_core.edits.table import EditTable

_LEAST_TARGETS = 40
_CUT_LIMIT = 40_000


@dataclass(frozen=True)
class Limits:
    """Whose facts, and which skills, a request's constraints leave open."""

    allowed_people: Ints | None
    forbidden_people: Ints
    open_skills: Bools
    """Over the network's skills, then the query's unknown ones."""

    def allowed(self, people: Ints) -> Bools:
        if self.allowed_people is None:
            return np.ones(len(people), bool)
        return np.isin(people, self.allowed_people)

    def forbidden(self, people: Ints) -> Bools:
        return np.isin(people, self.forbidden_people)

    def open_people(self, people: Ints) -> Bools:
        """Whose skills may change."""
        return self.allowed(people) & ~self.forbidden(people)

    def open_links(self, people: Ints, others: Ints) -> Bools:
        """A collaboration needs one end that is allowed, and none that is forbidden."""
        barred = self.forbidden(people) | self.forbidden(others)
        return (self.allowed(people) | self.allowed(others)) & ~barred


@dataclass(frozen=True)
class SpaceRequest:
    focus: Focus
    limits: Limits
    selected: bool
    radius: int
    most: int
    """The most edits to list for one operation."""
    leading: Ints
    """Whom the system likes best, best first. For a team former, the team."""
    k: int
    forms_teams: bool = False

    def room(self, count: int) -> int:
        """How many of `count` edits to list. A list that is cut proves nothing, so it is cut
        well short, which saves time."""
        return count if count <= self.most else max(min(self.most, _CUT_LIMIT), self.most // 4)


@dataclass(frozen=True)
class Candidates:
    """The edits of one operation."""

    edits: EditTable
    plausibility: Floats
    reach: Floats
    """How much the edited person bears on the person."""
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
