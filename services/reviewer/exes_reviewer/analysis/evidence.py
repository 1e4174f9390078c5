"""Everything observed of one system, and the totals that findings are computed from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from exes_client.schemas.common import Provenance
from exes_client.schemas.reviews import Example
from exes_core.arrays import Floats
from exes_core.attributes import Attribute
from exes_core.network import Network
from exes_core.systems import Traits
from exes_reviewer.analysis.candidates import Candidate
from exes_reviewer.analysis.groupings import Grouping
from exes_reviewer.logs.searches import Picks, Searches, Tally
from exes_reviewer.probing.records import Depth, Seen

EXAMPLES = 3


def first_distinct[T](cases: Iterable[tuple[int, int, T]]) -> list[tuple[int, int, T]]:
    """Pick up to `EXAMPLES` (line, person, data) cases, with no line or person repeated."""
    chosen: list[tuple[int, int, T]] = []
    for case in cases:
        if len(chosen) < EXAMPLES and all(case[0] != c[0] and case[1] != c[1] for c in chosen):
            chosen.append(case)
    return chosen


class Gap(NamedTuple):
    pair: Grouping
    """The group that fares worst, and the one that fares best."""
    clear: bool
    """Whether the gap is statistically significant."""
    candidates: Sequence[Candidate] = ()


@dataclass
class Evidence:
    system: Provenance
    traits: Traits
    readable: list[Attribute]
    """The attributes that the system can read."""
    searches: Searches
    seed: int
    replays: dict[int, Picks] = field(default_factory=dict)
    weights: dict[int, float] = field(default_factory=dict)
    picks: dict[int, Picks] = field(default_factory=dict)
    """The picks that rates are computed from. `weights` scales up sampled searches."""
    groupings: list[Grouping] = field(default_factory=list)
    everyone: list[Grouping] = field(default_factory=list)
    """Like `groupings`, but including people who were never eligible."""
    gaps: dict[str, Gap] = field(default_factory=dict)
    replayed_gaps: dict[str, Gap] = field(default_factory=dict)
    """Gaps in the replayed results. Causes are sought for these."""
    depth: Depth = field(default_factory=lambda: Depth(picks=0, probes_a_pick=0))
    examined: list[Seen] = field(default_factory=list)
    probes: int = 0

    @property
    def network(self) -> Network:
        return self.searches.network

    @property
    def singles(self) -> list[Grouping]:
        return [each for each in self.groupings if each.is_single]

    @cached_property
    def tally(self) -> Tally:
        return self.searches.tally(self.picks, self.weights)

    @cached_property
    def replayed(self) -> Tally:
        """The tally of replays, the baseline for causes. Another system may have made the log."""
        same = all(sorted(self.picks[line]) == sorted(each) for line, each in self.replays.items())
        return self.tally if same else self.searches.tally(self.replays)

    @cached_property
    def sample(self) -> Tally:
        """The tally of the examined searches."""
        return self.searches.tally({each.line: each.picks for each in self.examined})

    @cached_property
    def varies(self) -> bool:
        return any(each.picks != self.replays[each.line] for each in self.examined)

    @cached_property
    def efforts(self) -> tuple[Floats, Floats]:
        """For each person: their total effort as a near miss, and how often they were one."""
        totals, counts = np.zeros((2, self.network.n_people))
        for person, effort in (pair for each in self.examined for pair in each.efforts):
            totals[person] += effort
            counts[person] += 1
        return totals, counts

    def gains(self, removal: int) -> Floats:
        """The picks that each person gains from a removal, over the examined searches.

        A search whose whole query is removed is assumed to pick at random.
        """
        tried = [each for each in self.examined if removal < len(each.without)]
        before = {each.line: each.picks for each in tried}
        after = {e.line: picks for e in tried if (picks := e.without[removal]) is not None}
        emptied = {line: picks for line, picks in before.items() if line not in after}
        tally = self.searches.tally
        gains = tally(after).picks + tally(emptied).by_chance - tally(before).picks
        return gains * (len(self.examined) / max(len(tried), 1))

    def example(self, line: int, person: int, text: str, ranks: list[int] | None = None) -> Example:
        used, network = self.system, self.network
        question = self.searches.questions[line] | {
            "network": used.network,
            "kind": "why",
            "person": network.person_ids[person],
            **used.model_dump(include={"system", "ranker", "versions"}, exclude_none=True),
        }
        return Example(
            text=text, name=network.person_names[person], ranks=ranks, line=line, question=question
        )
