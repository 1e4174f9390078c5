"""Everyone's score for one query on the unedited network, and the sums that make it up."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np

from exes_core.arrays import Bools, Floats, Ints
from exes_core.inquiry import Keyword
from exes_core.kernels import kernel
from exes_core.threads import for_spans
from exes_ranker.engine.active_units import PEOPLE_A_THREAD, Active, read_out_active
from exes_ranker.engine.encoding import Encoding, Graph
from exes_ranker.engine.formulas import (
    direct_match,
    kept_and_sent,
    power_of_two_above,
    query_direction,
    score_of,
    sum_over,
)

LEADERS = 62
"""How many of the first people `Scoring.leaders_of` covers."""


class Sums(NamedTuple):
    """In grid steps. From `direct` to `scores`, each has an entry for each person."""

    direction: Floats
    """(hidden,): what a hidden row is read against."""
    wanted: Floats
    """(skills,): what one level of each skill adds directly."""
    direct: Floats
    """Before it is scaled by the person's focus."""
    kept: Floats
    sent: Floats
    received: Floats
    scores: Floats
    settling: float


def _sum_up(encoding: Encoding, direction: Floats, wanted: Floats) -> Sums:
    graph, parameters = encoding.graph, encoding.weights.parameters
    people = len(graph.reach)
    direct, kept, sent, received, scores = np.empty((5, people))
    sums = Sums(direction, wanted, direct, kept, sent, received, scores, parameters.settling)
    send = partial(_send, graph, encoding.active, parameters.spread, sums)
    for_spans(send, people, PEOPLE_A_THREAD)
    for_spans(partial(_receive, graph, sums), people, PEOPLE_A_THREAD)
    return sums


@kernel
def _send(graph: Graph, active: Active, spread: float, sums: Sums, start: int, stop: int) -> None:
    direction, wanted, direct, kept, sent = sums[:5]
    for person in range(start, stop):
        direct[person] = direct_match(
            graph.skill_offsets, graph.skills, graph.levels, person, wanted
        )
        readout = read_out_active(active, person, direction)
        focused = direct[person] * graph.focus[person]
        kept[person], share = kept_and_sent(readout, focused, graph.reach[person], spread)
        sent[person] = np.rint(share)


@kernel
def _receive(graph: Graph, sums: Sums, start: int, stop: int) -> None:
    kept, sent, received, scores, settling = sums[3:]
    for person in range(start, stop):
        received[person] = total = sum_over(graph.link_offsets, graph.links, person, sent)
        scores[person] = score_of(kept[person], graph.reach[person], total, settling)


@dataclass(frozen=True, eq=False)
class Scoring:
    encoding: Encoding
    sums: Sums
    step: float
    """The score that one grid step stands for."""
    eligible: Bools
    least: Floats
    """float32 (skills,): the weight under which a skill counts as not held."""

    @classmethod
    def of(cls, encoding: Encoding, keywords: tuple[Keyword, ...], eligible: Bools) -> Self:
        """`keywords` are known ones, by rising skill number; `encoding` honours their `least`."""
        parameters = encoding.weights.parameters
        skills = np.array([keyword.skill for keyword in keywords], np.int32)
        weights = np.array([keyword.weight for keyword in keywords], np.float64)
        scale = power_of_two_above(weights.max(initial=0.0))
        weights /= scale
        wanted = np.zeros(len(parameters.gains))
        wanted[skills] = weights * parameters.gains[skills]
        direction = query_direction(parameters.keywords, parameters.second, skills, weights)
        sums = _sum_up(encoding, direction, wanted)
        least = least_weights(keywords, len(wanted))
        return cls(encoding, sums, encoding.weights.step * scale, eligible & bool(keywords), least)

    @cached_property
    def order(self) -> Ints:
        """Eligible people, best first."""
        return in_rank_order(np.flatnonzero(self.eligible), self.sums.scores)

    @cached_property
    def leaders_of(self) -> Ints:
        """(people,): bit i is set for the collaborators of `order[i]`."""
        links, bits = self.encoding.links, np.zeros(len(self.eligible), np.int64)
        for place, leader in enumerate(self.order[:LEADERS]):
            bits[links.indices[links.indptr[leader] : links.indptr[leader + 1]]] |= 1 << place
        return bits

    def levels_after(self, skills: Ints, weights: Floats) -> Floats:
        """The ranker's input for skills that are edited to these weights."""
        return self.encoding.weights.levels(weights * (weights >= self.least[skills]))


def in_rank_order(people: Ints, scores: Floats) -> Ints:
    """By falling score and then by id. NumPy's vectorised sort of integers does nearly all of it,
    on scores cut to float32, and its stable sort is quick on what is nearly sorted."""
    bits = (0.0 - scores[people]).astype(np.float32).view(np.int32)
    bits ^= (bits >> 31) & 0x7FFFFFFF  # The bits of negative floats run backwards.
    keys = bits.astype(np.int64) << 32 | people
    keys.sort()
    people = keys.astype(np.int32)
    return people[np.argsort(-scores[people], kind="stable")]


def least_weights(keywords: tuple[Keyword, ...], n_skills: int) -> Floats:
    least = np.zeros(n_skills, np.float32)
    least[[keyword.skill for keyword in keywords]] = [keyword.least for keyword in keywords]
    return least
