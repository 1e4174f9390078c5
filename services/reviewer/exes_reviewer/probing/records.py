"""What a worker is given, and what it gives back. People are numbers in one version."""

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
    """It only settles which system and versions would answer."""
    network: str
    choice: SystemChoice
    teams: bool
    searches: list[tuple[int, dict[str, Any]]] = []
    """Each with its line's number."""
    depth: Depth | None = None
    """None for a plain replay."""
    seed: int = 0


class Pick(NamedTuple):
    person: int
    tied: bool
    families: list[str]
    """Without all of their features of any one of these, they are not picked."""
    features: list[tuple[int, int]]
    """The same for single ones, each as an operation and its target."""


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
    """Of one search."""

    line: int
    error: str | None = None
    failed: bool = False
    """The error is the system's, and not the line's."""
    probes: int = 0
    picks: list[int] = []
    asked: list[int] = []
    """The query's skills."""
    judged: list[Pick] = []
    swaps: list[Swap] = []
    efforts: list[tuple[int, float]] = []
    """Of each near miss."""
    without: list[list[int] | None] = []
    """The picks after each removal. None if that leaves nothing to search by."""


class TaskResult(BaseModel):
    pinned: Provenance | None = None
    seen: list[Seen] = []
