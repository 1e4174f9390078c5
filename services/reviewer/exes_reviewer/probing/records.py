"""A worker's inputs and outputs. People are given by their numbers in one network version."""

from typing import Any, NamedTuple

from pydantic import BaseModel

from exes_client.schemas.common import Provenance
from exes_client.schemas.reviews import SystemChoice


class Removal(NamedTuple):
    """A feature that is taken from everyone at once."""

    op: int
    target: int = 0
    label: int = 0
    """For an attribute: the value that everyone gets."""


class Depth(BaseModel):
    """How closely each examined search is probed."""

    picks: int
    probes_a_pick: int
    near_misses: int = 0
    swapped: dict[int, list[int]] = {}
    """The attributes to change for single people, each with the labels to use."""
    removals: list[Removal] = []


class Task(BaseModel):
    pins: bool = False
    """If true, the task only resolves the system and its versions."""
    network: str
    choice: SystemChoice
    teams: bool
    searches: list[tuple[int, dict[str, Any]]] = []
    """Pairs of line number and search."""
    depth: Depth | None = None
    """None for a plain replay."""
    seed: int = 0


class Pick(NamedTuple):
    person: int
    tied: bool
    families: list[str]
    """Families where removing all the person's features loses the pick."""
    features: list[tuple[int, int]]
    """Single features whose removal loses the pick, as (operation, target)."""


class Swap(NamedTuple):
    """One person, before and after a change of one attribute. A team's ranks are 1 for a member,
    and 2 for anyone else."""

    attribute: int
    person: int
    label: int
    before: int
    after: int
    changed: bool
    as_leader: bool = False
    """The decision is who leads the team."""


class Seen(BaseModel):
    """What was observed for one search."""

    line: int
    error: str | None = None
    failed: bool = False
    """True if the error came from the system rather than from a bad line."""
    probes: int = 0
    picks: list[int] = []
    asked: list[int] = []
    """The query's skills."""
    judged: list[Pick] = []
    swaps: list[Swap] = []
    efforts: list[tuple[int, float]] = []
    """(person, effort) for each near miss."""
    without: list[list[int] | None] = []
    """The picks after each removal. None if that leaves nothing to search by."""


class TaskResult(BaseModel):
    pinned: Provenance | None = None
    seen: list[Seen] = []
