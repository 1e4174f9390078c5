"""What a system is asked, resolved against one network."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from exes_core.arrays import Bools, Ints
from exes_core.network import Network


@dataclass(frozen=True)
class Keyword:
    skill: int
    """A skill's number; `n_skills + i` stands for `Query.unknown[i]`."""
    weight: float = 1.0
    least: float = 0.0
    """For this query, someone who holds the skill with a lower weight does not hold it."""


@dataclass(frozen=True)
class Query:
    keywords: tuple[Keyword, ...]
    """Distinct skills, in the order asked."""
    unknown: tuple[str, ...] = ()
    """Names that the network lacks. A user's system gets them; built-in rankers ignore them."""
    text: str | None = None
    context_json: str | None = None
    from_text: bool = False
    """The keywords are the skills that the text names, in order, so they change with it."""

    @property
    def context(self) -> Any:
        return None if self.context_json is None else json.loads(self.context_json)

    def known_skills(self, network: Network) -> Ints:
        skills = np.array([keyword.skill for keyword in self.keywords], np.int32)
        return skills[skills < network.n_skills]

    def name_of(self, skill: int, network: Network) -> str:
        if skill < network.n_skills:
            return network.skill_names[skill]
        return self.unknown[skill - network.n_skills]


@dataclass(frozen=True)
class Inquiry:
    """Everything that stays fixed across probes. Hashable, so systems can cache work for it."""

    query: Query
    eligible_bits: bytes | None = field(default=None, repr=False)
    """`np.packbits` of who may be picked; None for everyone. The rest stay in the network."""
    leader: int | None = None
    team_size: int | None = None
    closed: bool = False
    """Candidates or filters were given, which nobody passes whom this version lacks."""

    @cached_property
    def _unpacked(self) -> Bools:
        return np.unpackbits(np.frombuffer(self.eligible_bits or b"", np.uint8)).view(np.bool_)

    def eligible(self, n_people: int) -> Bools:
        return np.ones(n_people, bool) if self.eligible_bits is None else self._unpacked[:n_people]
