"""Meet a budget of probes by replaying and examining only a sample of the searches."""

from dataclasses import dataclass

from exes_client.schemas.reviews import MAX_SEARCHES
from exes_core.systems import Traits
from exes_reviewer.analysis.candidates import MOST_CANDIDATES
from exes_reviewer.probing.attributes import SWAPPED_EACH_SIDE
from exes_reviewer.probing.effort import PROBES_A_NEAR_MISS
from exes_reviewer.probing.records import Depth

_CHEAP, _COSTLY = (1000, 2, 30), (500, 1, 16)
"""The searches to examine, the picks of each to judge, and the probes for each pick."""
_NEAR_MISSES = 4
_CHECKED_REPLAYS = 1000
"""The most replays for a costly system, when they only verify logged results."""


@dataclass(frozen=True)
class Budget:
    traits: Traits
    probes: int | None
    attributes: int
    """The number of attributes that people are grouped by."""

    @property
    def a_search(self) -> int:
        return 1 + self.traits.needs_leader

    def depth(self) -> Depth:
        _, picks, probes = _CHEAP if self.traits.cheap else _COSTLY
        return Depth(
            picks=picks, probes_a_pick=probes, near_misses=_NEAR_MISSES * bool(self.attributes)
        )

    def an_examination(self, swapped: int, removals: int) -> int:
        """The most probes that examining one search can take."""
        depth = self.depth()
        return (
            self.a_search * (1 + removals)
            + depth.picks * depth.probes_a_pick
            + depth.near_misses * PROBES_A_NEAR_MISS
            + (2 * SWAPPED_EACH_SIDE + (SWAPPED_EACH_SIDE + 1) * self.traits.needs_leader)
            * (swapped + bool(swapped))
        )

    @property
    def dearest_examination(self) -> int:
        return self.an_examination(self.attributes, self.attributes * (1 + MOST_CANDIDATES))

    def replays(self, searches: int, for_rates: bool) -> int:
        """How many searches to replay, within a third of the budget or what examinations leave."""
        wanted = searches if for_rates or self.traits.cheap else min(searches, _CHECKED_REPLAYS)
        if self.probes is None:
            return wanted
        spare = self.probes - self.examinations(searches) * self.dearest_examination
        return min(wanted, max(self.probes // 3, spare) // self.a_search)

    def affords(self, used: int, each: int) -> int:
        return MAX_SEARCHES if self.probes is None else max((self.probes - used) // each, 0)

    def examinations(self, searches: int) -> int:
        return min(searches, (_CHEAP if self.traits.cheap else _COSTLY)[0])
