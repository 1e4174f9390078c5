"""The second layer of a probe: get the affected people's corrections to those who hear them.

Pushing walks every link of the affected. Around a hub that is most of the network, nearly all of it
far below any score that was asked about. So where a bound leaves few contenders, they pull instead.
"""

import math

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from exes_core.arrays import Floats, Ints
from exes_core.kernels import kernel
from exes_ranker.engine.encoding import Graph
from exes_ranker.engine.first_layer import Affected, Scratch
from exes_ranker.engine.scoring import LEADERS, Sums

# Together, more than rounding can part a score from an estimate of it.
_ROUNDING_STEPS = 1024.0
_ROUNDING_SHARE = 2.0**-40
_TOLD = 2  # In `seen`, for those whose `gained` is complete.


@kernel
def safely_below(score: float) -> float:
    return score * (1 - math.copysign(_ROUNDING_SHARE, score)) - _ROUNDING_STEPS


@kernel
def second_layer(
    graph: Graph,
    sums: Sums,
    order: Ints,
    leaders_of: Ints,
    affected: Affected,
    count: int,
    scratch: Scratch,
    lowest: float,
    top: int,
) -> int:
    """Complete `gained` for all who may reach the `lowest` score asked about, or the first `top`.

    Lists in `reached` the affected and then the others, and returns how many.
    """
    links, rise, fall, largest_rise, largest_fall = 0, 0.0, 0.0, 0.0, 0.0
    for place in range(1, count + 1):
        person = affected.people[place]
        scratch.reached[place - 1], scratch.seen[person] = person, 1
        change = affected.sent[place] - sums.sent[person]
        if change != 0.0:
            links += graph.link_offsets[person + 1] - graph.link_offsets[person]
            rise, largest_rise = rise + max(change, 0.0), max(largest_rise, change)
            fall, largest_fall = fall + max(-change, 0.0), max(largest_fall, -change)

    # Someone with d links gains at most min(rise, d * largest_rise) / sqrt(d + 1), which is under
    # sqrt(rise * largest_rise) for every d. Likewise for falls.
    if top:
        last = _last_unaffected(order, sums.scores, scratch.seen, top)
        lowest = min(lowest, last - np.sqrt(fall * largest_fall))
    bar = safely_below(lowest)
    least_contender, contenders = safely_below(bar - np.sqrt(rise * largest_rise)), 0
    while (
        links > 0 and contenders < len(order) and sums.scores[order[contenders]] >= least_contender
    ):
        person = order[contenders]
        if contenders >= LEADERS:
            links -= 1 + graph.link_offsets[person + 1] - graph.link_offsets[person]
        contenders += 1
    if links <= 0:
        return _push(graph, sums, affected, count, scratch)
    leaders, others = order[: min(contenders, LEADERS)], order[LEADERS:contenders]
    total = _tell_leaders(sums, leaders_of, leaders, affected, count, scratch)
    total = _join(others, scratch, total)
    _pull(graph, sums, affected, count, scratch, total, bar, rise, largest_rise)
    return total


@kernel
def _last_unaffected(order: Ints, scores: Floats, seen: Ints, top: int) -> float:
    """The old score of the last of the first `top` who are not affected."""
    for person in order:
        top -= 1 - seen[person]
        if not top:
            return float(scores[person])
    return -np.inf


@kernel
def _push(graph: Graph, sums: Sums, affected: Affected, count: int, scratch: Scratch) -> int:
    gained, seen, reached, total = scratch.gained, scratch.seen, scratch.reached, count
    for place in range(1, count + 1):
        person = affected.people[place]
        change = affected.sent[place] - sums.sent[person]
        if change == 0.0:
            continue
        for other in graph.links[graph.link_offsets[person] : graph.link_offsets[person + 1]]:
            # No branch: whether someone is new is too irregular to predict.
            reached[np.uint64(total)] = other
            total += 1 - seen[np.uint32(other)]
            seen[np.uint32(other)] = 1
            gained[np.uint32(other)] += change
    return total


@kernel
def _join(people: Ints, scratch: Scratch, total: int) -> int:
    """Add these to the `total` people in `reached`."""
    for person in people:
        if not scratch.seen[person]:
            scratch.reached[total], scratch.seen[person] = person, 1
            total += 1
    return total


@kernel
def _tell_leaders(
    sums: Sums, leaders_of: Ints, leaders: Ints, affected: Affected, count: int, scratch: Scratch
) -> int:
    """The first people contend in every probe and are often hubs, so their links are not walked."""
    total, wanted = _join(leaders, scratch, count), (1 << len(leaders)) - 1
    for leader in leaders:
        scratch.seen[leader] = _TOLD
    for place in range(1, count + 1):
        person = affected.people[place]
        bits, change = leaders_of[person] & wanted, affected.sent[place] - sums.sent[person]
        while bits:
            first: int = trailing_zeros(bits)  # type: ignore[call-arg]  # numba adds an argument
            scratch.gained[leaders[first]] += change
            bits &= bits - 1
    return total


@kernel
def _pull(
    graph: Graph,
    sums: Sums,
    affected: Affected,
    count: int,
    scratch: Scratch,
    total: int,
    bar: float,
    rise: float,
    largest_rise: float,
) -> None:
    """Everyone else keeps a stale score, which is under the bar like their true one."""
    slot, gained, seen, reached = scratch[:4]
    for at in range(total):
        person = reached[at]
        if seen[person] == _TOLD:
            continue
        begin, end = graph.link_offsets[person], graph.link_offsets[person + 1]
        if at < count:
            most = sums.received[person] + gained[person] + min(rise, (end - begin) * largest_rise)
            if affected.kept[at + 1] + affected.reach[at + 1] * most < bar:
                continue
        for link in range(begin, end):
            other = np.uint32(graph.links[link])
            if slot[other]:
                gained[person] += affected.sent[slot[other]] - sums.sent[other]
