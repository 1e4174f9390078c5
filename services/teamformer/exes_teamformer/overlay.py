"""The network and query as one edit set leaves them, for kernels, without rebuilding either."""

from typing import Any, NamedTuple, Self

import numpy as np
from numba import njit

from exes_core.arrays import Array, Bools, Floats, Ints
from exes_core.edits import (
    ADD_COLLABORATION,
    ADD_KEYWORD,
    REMOVE_COLLABORATION,
    REMOVE_KEYWORD,
    SKILLS,
    EditSets,
)
from exes_core.edits.table import CODES
from exes_core.inquiry import Inquiry
from exes_core.kernels import kernel
from exes_core.network import Network

# Plain numbers, for kernels.
IS_SKILL_OP = np.isin(np.arange(CODES), SKILLS.operations)
ADD_LINK, REMOVE_LINK = ADD_COLLABORATION.code, REMOVE_COLLABORATION.code
ADD_WORD, REMOVE_WORD = ADD_KEYWORD.code, REMOVE_KEYWORD.code


def exactly(array: Any, dtype: Any) -> Array:
    """numba compiles a kernel anew for each dtype, layout and read-only flag that it meets."""
    required: Array = np.require(array, dtype, ["C", "W"])
    return required


class Batch(NamedTuple):
    op: Ints
    person: Ints
    target: Ints
    weight: Floats
    offsets: Ints
    rows: Ints

    @classmethod
    def of(cls, sets: EditSets) -> Self:
        table = sets.table
        return cls(
            exactly(table.op, np.int8),
            exactly(table.person, np.int32),
            exactly(table.target, np.int32),
            exactly(table.weight, np.float32),
            exactly(sets.offsets, np.int64),
            exactly(sets.indices, np.int32),
        )


class Asked(NamedTuple):
    """The unedited query, who may be picked, and who holds each skill."""

    skills: Ints
    weights: Floats
    least: Floats
    eligible: Bools
    holder_offsets: Ints
    holders: Ints
    levels: Floats
    from_text: bool

    @classmethod
    def of(cls, network: Network, inquiry: Inquiry) -> Self:
        keywords, holders = inquiry.query.keywords, network.holders
        return cls(
            np.array([keyword.skill for keyword in keywords], np.int32),
            np.array([keyword.weight for keyword in keywords], np.float64),
            np.array([keyword.least for keyword in keywords], np.float32),
            exactly(inquiry.eligible(network.n_people), np.bool_),
            exactly(holders.indptr, np.int32),
            exactly(holders.indices, np.int32),
            exactly(holders.data, np.float32),
            inquiry.query.from_text,
        )


class Wanted(NamedTuple):
    """Edited keyword i has the eligible holders `people[offsets[i]:offsets[i + 1]]`."""

    skills: Ints
    weights: Floats
    offsets: Ints
    people: Ints
    levels: Floats


class Links(NamedTuple):
    """Collaborations. Someone whose `slot` is s > 0 has the row `patch[starts[s]:ends[s]]`."""

    offsets: Ints
    others: Ints
    slot: Ints
    touched: Ints
    starts: Ints
    ends: Ints
    patch: Ints

    @classmethod
    def of(cls, network: Network) -> Self:
        """Unedited. Each thread needs its own, as `rewire` writes to `slot`."""
        matrix, none = network.collaborations, np.zeros(0, np.int32)
        offsets, others = exactly(matrix.indptr, np.int32), exactly(matrix.indices, np.int32)
        return cls(offsets, others, np.zeros(network.n_people, np.int32), none, none, none, none)


@kernel
def _keywords(asked: Asked, batch: Batch, rows: Ints) -> tuple[Ints, Floats, Floats]:
    """In the order of `dispatch.edited_query`: those added go by skill number."""
    room = len(asked.skills) + len(rows)
    skills, weights = np.empty(room, np.int32), np.empty(room, np.float64)
    least = np.zeros(room, np.float32)
    kept = 0
    for number, skill in enumerate(asked.skills):
        for row in rows:
            if batch.op[row] == REMOVE_WORD and batch.target[row] == skill:
                break
        else:
            skills[kept], weights[kept] = skill, asked.weights[number]
            least[kept] = asked.least[number]
            kept += 1
    count, first = kept, 0 if asked.from_text else kept
    for row in rows:
        if batch.op[row] == ADD_WORD:
            place = count
            while place > first and skills[place - 1] > batch.target[row]:
                skills[place], weights[place] = skills[place - 1], weights[place - 1]
                place -= 1
            skills[place], weights[place] = batch.target[row], batch.weight[row]
            count += 1
    return skills[:count], weights[:count], least[:count]


@kernel
def wanted_under(asked: Asked, batch: Batch, number: int, edited: Bools) -> Wanted:
    """The keywords and holders under set `number`. `edited` is all-false scratch, one a person."""
    rows = batch.rows[batch.offsets[number] : batch.offsets[number + 1]]
    skills, weights, least = _keywords(asked, batch, rows)
    _, _, _, eligible, bounds, holders, held, _ = asked
    known, room = len(bounds) - 1, len(rows)
    for skill in skills:
        if skill < known:
            room += bounds[skill + 1] - bounds[skill]
    people, levels = np.empty(room, np.int32), np.empty(room, np.float32)
    offsets = np.zeros(len(skills) + 1, np.int64)
    size = 0
    for keyword, skill in enumerate(skills):
        for row in rows:
            if IS_SKILL_OP[batch.op[row]] and batch.target[row] == skill:
                person, level = batch.person[row], batch.weight[row]
                edited[person] = True
                if level > 0 and level >= least[keyword] and eligible[person]:
                    people[size], levels[size] = person, level
                    size += 1
        if skill < known:
            for entry in range(bounds[skill], bounds[skill + 1]):
                person = holders[entry]
                if eligible[person] and not edited[person] and held[entry] >= least[keyword]:
                    people[size], levels[size] = person, held[entry]
                    size += 1
        for row in rows:
            if IS_SKILL_OP[batch.op[row]]:
                edited[batch.person[row]] = False
        offsets[keyword + 1] = size
    return Wanted(skills, weights, offsets, people[:size], levels[:size])


@kernel
def rewire(previous: Links, batch: Batch, number: int) -> Links:
    """The collaborations under set `number`. `previous` must not be used afterwards."""
    offsets, others, slot = previous.offsets, previous.others, previous.slot
    for person in previous.touched:
        slot[person] = 0
    rows = batch.rows[batch.offsets[number] : batch.offsets[number + 1]]
    touched = np.empty(2 * len(rows), np.int32)
    starts, ends = np.zeros(2 * len(rows) + 1, np.int32), np.zeros(2 * len(rows) + 1, np.int32)
    count = room = 0
    for row in rows:
        if batch.op[row] in (ADD_LINK, REMOVE_LINK):
            for person in (batch.person[row], batch.target[row]):
                if not slot[person]:
                    touched[count] = person
                    count += 1
                    slot[person] = count
                    ends[count] = offsets[person + 1] - offsets[person]
                ends[slot[person]] += 1
    for place in range(1, count + 1):
        starts[place] = room
        room += ends[place]
    links = Links(offsets, others, slot, touched[:count], starts, ends, np.empty(room, np.int32))
    _fill_patch(links, batch, rows)
    return links


@kernel
def _fill_patch(links: Links, batch: Batch, rows: Ints) -> None:
    offsets, others, slot, touched, starts, ends, patch = links
    for person in touched:
        end = starts[slot[person]]
        for entry in range(offsets[person], offsets[person + 1]):
            patch[end] = others[entry]
            end += 1
        ends[slot[person]] = end
    for row in rows:
        pair = (batch.person[row], batch.target[row])
        for person, other in (pair, (pair[1], pair[0])):
            if batch.op[row] == ADD_LINK:
                patch[ends[slot[person]]] = other
                ends[slot[person]] += 1
            elif batch.op[row] == REMOVE_LINK:
                place = np.searchsorted(others[offsets[person] : offsets[person + 1]], other)
                patch[starts[slot[person]] + place] = -1
    for place in range(1, len(touched) + 1):
        end = starts[place]
        for entry in range(starts[place], ends[place]):
            if patch[entry] >= 0:
                patch[end] = patch[entry]
                end += 1
        ends[place] = end


@njit(inline="always")
def neighbours(links: Links, person: int) -> Ints:
    slot = links.slot[person]
    if slot:
        return links.patch[links.starts[slot] : links.ends[slot]]
    return links.others[links.offsets[person] : links.offsets[person + 1]]
