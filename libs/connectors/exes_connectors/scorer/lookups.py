"""Track which parts of a profile a scorer reads.

If it only looks up skills by name, people with the same levels of those skills score the same.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache, partial
from typing import Any

import numpy as np

from exes_connectors.scorer.profiles import Profile
from exes_core.arrays import Ints
from exes_core.network import Network


class Reading:
    def __init__(self) -> None:
        self.skills: set[str] = set()
        self.went_further = False


class Watched:
    """A proxy for a profile that records what is read."""

    __slots__ = ("_profile", "_reading", "skills")

    def __init__(self, profile: Profile, reading: Reading) -> None:
        self._profile, self._reading = profile, reading
        self.skills = _WatchedSkills(profile.skills, reading)

    def __getattr__(self, name: str) -> Any:
        self._reading.went_further = True
        return getattr(self._profile, name)


class _WatchedSkills(Mapping[str, float]):
    __slots__ = ("_reading", "_skills")

    def __init__(self, skills: dict[str, float], reading: Reading) -> None:
        self._skills, self._reading = skills, reading

    def get(self, name: str, default: Any = None) -> Any:
        self._reading.skills.add(name)
        return self._skills.get(name, default)

    def __getitem__(self, name: str) -> float:
        self._reading.skills.add(name)
        return self._skills[name]

    def __iter__(self) -> Iterator[str]:
        self._reading.went_further = True
        return iter(self._skills)

    def __len__(self) -> int:
        self._reading.went_further = True
        return len(self._skills)


class Alike:
    def __init__(self, network: Network) -> None:
        self._count = network.n_people
        self._levels: Callable[[int], tuple[Ints, Ints, int]] = lru_cache(1024)(
            partial(_levels, network)
        )

    def groups(self, people: Ints, skills: Iterable[int]) -> tuple[Ints, Ints]:
        """One representative for each combination of levels, and each person's index among them."""
        keys, radix = np.zeros(self._count, np.int64), 1
        for holders, levels, count in map(self._levels, skills):
            if radix * count >= 2**62:
                keys, radix = np.unique(keys, return_inverse=True)[1], self._count
            keys[holders] += radix * levels
            radix *= count
        distinct, groups = np.unique(keys[people], return_inverse=True)
        members = np.empty(len(distinct), people.dtype)
        members[groups] = people
        return members, groups


def _levels(network: Network, skill: int) -> tuple[Ints, Ints, int]:
    """The skill's holders, their levels numbered from 1, and the count of levels including 0."""
    holders = network.holders
    row = slice(holders.indptr[skill], holders.indptr[skill + 1])
    distinct, levels = np.unique(holders.data[row], return_inverse=True)
    return holders.indices[row], levels + 1, len(distinct) + 1
