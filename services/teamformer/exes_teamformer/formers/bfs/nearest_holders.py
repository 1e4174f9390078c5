"""Find each keyword's holders nearest to a leader, walking no further than that takes."""

from typing import NamedTuple, Self

import numpy as np

from exes_core.arrays import Bools, Floats, Ints
from exes_core.edits import NOBODY
from exes_core.kernels import kernel
from exes_teamformer.overlay import Asked, Batch, Links, neighbours, rewire, wanted_under

OUT_OF_REACH = 1 << 30
_FRONT, _END, _LAYERS, _FRONT_EDGES = range(4)


class Walk(NamedTuple):
    """A breadth-first walk that can be resumed. Layer 1 is the leader, and 0 means unseen."""

    layer: Ints
    queue: Ints
    state: Ints
    edited: Bools

    @classmethod
    def over(cls, people: int) -> Self:
        layer, queue = np.zeros(people, np.int32), np.empty(people, np.int32)
        return cls(layer, queue, np.zeros(4, np.int64), np.zeros(people, bool))


@kernel
def _restart(walk: Walk, links: Links, leader: int) -> None:
    layer, queue, state, _ = walk
    for place in range(state[_END]):
        layer[queue[place]] = 0
    layer[leader], queue[0] = 1, leader
    state[_FRONT], state[_END], state[_LAYERS] = 0, 1, 1
    state[_FRONT_EDGES] = len(neighbours(links, leader))


@kernel
def _advance(walk: Walk, links: Links) -> None:
    layer, queue, state, _ = walk
    offsets, end, edges, depth = links.offsets, state[_END], 0, state[_LAYERS] + 1
    for place in range(state[_FRONT], state[_END]):
        for other in neighbours(links, queue[place]):
            if not layer[other]:
                layer[other], queue[end] = depth, other
                end += 1
                edges += offsets[other + 1] - offsets[other]
    state[_FRONT], state[_END] = state[_END], end
    state[_LAYERS], state[_FRONT_EDGES] = depth, edges


@kernel
def _layers_of(walk: Walk, links: Links, people: Ints, found: Ints, look_ahead: np.bool_) -> int:
    """Write each one's layer to `found`, and return the least. The walk gives those up to its
    front; looking ahead, from their own side, also finds those one step beyond it."""
    layer, beyond, least = walk.layer, walk.state[_LAYERS] + 1, OUT_OF_REACH
    for place, person in enumerate(people):
        depth = layer[person] if layer[person] else OUT_OF_REACH
        if look_ahead and depth == OUT_OF_REACH:
            for other in neighbours(links, person):
                if layer[other]:
                    depth = beyond
                    break
        found[place] = depth
        least = min(least, depth)
    return least


@kernel
def _nearest_layer(walk: Walk, links: Links, holders: Ints, found: Ints) -> int:
    state, offsets, their_edges = walk.state, links.offsets, 0
    # A literal False would make numba compile `_layers_of` a second time.
    nearest: int = _layers_of(walk, links, holders, found, np.bool_(False))
    if nearest < OUT_OF_REACH or not len(holders):
        return nearest
    for person in holders:
        their_edges += offsets[person + 1] - offsets[person]
    while nearest == OUT_OF_REACH and state[_FRONT] < state[_END]:
        # The last layer is by far the widest, so it is entered from the cheaper side.
        look_ahead = their_edges < state[_FRONT_EDGES]
        if not look_ahead:
            _advance(walk, links)
        nearest = _layers_of(walk, links, holders, found, look_ahead)
        if look_ahead and nearest == OUT_OF_REACH:
            _advance(walk, links)
    return nearest


@kernel
def nearest_holders(
    asked: Asked,
    links: Links,
    walk: Walk,
    batch: Batch,
    leader: int,
    subjects: Ints,
    start: int,
    stop: int,
) -> tuple[Ints, Ints, Floats]:
    """For each keyword of each set: (set, layer, number of nearest holders); those holders; and
    roughly how many changes each person of interest is from being the only one."""
    most = (stop - start) * len(asked.skills) + batch.offsets[stop] - batch.offsets[start]
    keywords, hurdles = np.empty((most, 3), np.int64), np.zeros((most, subjects.shape[1]))
    candidates, own_layer = [np.int32(0)][:0], np.empty(1, np.int32)
    count = 0
    for number in range(start, stop):
        rewired = len(links.touched) > 0
        links = rewire(links, batch, number)
        if number == start or rewired or len(links.touched):
            _restart(walk, links, leader)
        wanted = wanted_under(asked, batch, number, walk.edited)
        found = np.empty(len(wanted.people), np.int32)
        for keyword in range(len(wanted.skills)):
            holders = wanted.people[wanted.offsets[keyword] : wanted.offsets[keyword + 1]]
            nearest, size = _nearest_layer(walk, links, holders, found), 0
            for place, person in enumerate(holders):
                if found[place] == nearest < OUT_OF_REACH:
                    candidates.append(person)
                    size += 1
            keywords[count, 0], keywords[count, 1], keywords[count, 2] = number, nearest, size
            for column, subject in enumerate(subjects[number]):
                if subject != NOBODY:
                    alone = subjects[number, column : column + 1]
                    own = _layers_of(walk, links, alone, own_layer, np.bool_(True))
                    hurdles[count, column] = _hurdles(subject, own, holders, nearest, size)
            count += 1
    return keywords[:count], np.array(candidates), hurdles[:count]


@kernel
def _hurdles(subject: int, own: int, holders: Ints, nearest: int, rivals: int) -> float:
    lacks = 1.0
    for person in holders:
        if person == subject:
            lacks = 0.0
    if not rivals:
        return lacks + 2.0
    if own < nearest:
        return lacks
    # No collaboration can bring anyone as near as the leader, who must first lose the skill.
    return lacks + (own > nearest) + (nearest == 1) + rivals / (rivals + 1)
