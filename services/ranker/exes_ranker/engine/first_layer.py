"""The first layer of a probe, touching only the people whom its edits reach.

An edited person sends a corrected vector to each collaborator. Those who get one have their hidden
row read out again, which gives the number that they send to each of theirs.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from exes_core.arrays import Floats, Ints
from exes_core.edits import NOBODY
from exes_core.kernels import kernel
from exes_core.threads import for_spans
from exes_ranker.engine.active_units import Active, read_out_active_corrected
from exes_ranker.engine.changes import Changes
from exes_ranker.engine.encoding import Graph, project
from exes_ranker.engine.formulas import (
    focus_of,
    kept_and_sent,
    kept_input,
    largest_rise,
    reach_of,
    read_out_corrected,
)
from exes_ranker.engine.prefetch import prefetch_rows
from exes_ranker.engine.scoring import Sums
from exes_ranker.engine.weights import Parameters

_CHANGE, _OWN_CHANGE, _GAINED, _LOST, _KINDS = range(5)
_AHEAD = 3  # How many people ahead to ask for rows.


class Scratch(NamedTuple):
    """One thread's room, reused so that a probe's cost does not grow with the population."""

    slot: Ints
    """For each person, their place in `Affected`, from 1; all 0 between probes."""
    gained: Floats
    """The change in what each person receives; all 0 between probes."""
    seen: Ints
    """Above 0 for those listed in `reached`; all 0 between probes."""
    reached: Ints
    old_scores: Floats
    new_scores: Floats


def new_scratch(people: int) -> Scratch:
    return Scratch(
        np.zeros(people, np.int32),
        np.zeros(people),
        np.zeros(people, np.uint8),
        np.zeros(people + 1, np.int32),
        np.zeros(people),
        np.zeros(people),
    )


class Affected(NamedTuple):
    """Those whose hidden row changes, from place 1 on, each with a linked list of corrections."""

    people: Ints
    head: Ints
    following: Ints
    correction: Ints
    """For each list entry, a row of `vectors`."""
    vectors: Floats
    headroom: Floats
    """What is left of `Active.headroom` after their corrections."""
    reach: Floats
    direct: Floats
    kept: Floats
    sent: Floats


class Projections(NamedTuple):
    """x @ first before any edit, for each person whom a batch edits."""

    people: Ints
    vectors: Floats


def projections_of(graph: Graph, first: Floats, changes: Changes) -> Projections:
    edited = np.zeros(len(graph.reach), bool)
    edited[changes.person] = True
    people = np.flatnonzero(edited)
    projections = Projections(people, np.empty((len(people), first.shape[1])))
    for_spans(partial(_project_span, graph, first, projections), len(people), least=256)
    return projections


@kernel
def _project_span(
    graph: Graph, first: Floats, projections: Projections, start: int, stop: int
) -> None:
    for row in range(start, stop):
        project(graph, first, projections.people[row], projections.vectors[row])


@kernel
def _project(
    graph: Graph,
    first: Floats,
    projections: Projections,
    wanted: Floats,
    changes: Changes,
    start: int,
    stop: int,
    old: Floats,
    new: Floats,
) -> tuple[np.int64, float, float]:
    """Fill in one person's x @ first before and after.

    Returns their new degree, their new sum of squares, and the change in their direct match.
    """
    person = changes.person[start]
    begin, end = graph.skill_offsets[person], graph.skill_offsets[person + 1]
    row = np.searchsorted(projections.people, person)
    for unit in range(len(old)):
        old[unit] = new[unit] = projections.vectors[row, unit]
    degree = np.int64(graph.link_offsets[person + 1] - graph.link_offsets[person])
    squares, direct, cell = graph.squares[person], 0.0, begin
    for change in range(start, stop):
        degree += changes.link[change]
        if changes.link[change]:
            continue
        skill, after = changes.target[change], changes.level[change]
        while cell < end and graph.skills[cell] < skill:
            cell += 1
        before = np.float64(graph.levels[cell]) if cell < end and graph.skills[cell] == skill else 0
        squares += after * after - before * before
        direct += np.rint(after * wanted[skill]) - np.rint(before * wanted[skill])
        for unit in range(len(new)):
            new[unit] += (after - before) * first[skill, unit]
    return degree, squares, direct


@kernel
def _room_for(graph: Graph, changes: Changes, start: int, stop: int) -> Affected:
    sources, entries = 0, 1 + stop - start
    for change in range(start, stop):
        person = changes.person[change]
        if change == start or person != changes.person[change - 1]:
            sources += 1
            entries += 1 + graph.link_offsets[person + 1] - graph.link_offsets[person]
    lists, values = np.empty((4, entries), np.int32), np.empty((5, entries))
    vectors = np.empty((_KINDS * sources + 1, graph.hidden.shape[1]))
    people, head, following, correction = lists[0], lists[1], lists[2], lists[3]
    headroom, reach, direct, kept, sent = values[0], values[1], values[2], values[3], values[4]
    return Affected(
        people, head, following, correction, vectors, headroom, reach, direct, kept, sent
    )


@kernel
def first_layer(
    graph: Graph,
    active: Active,
    parameters: Parameters,
    sums: Sums,
    changes: Changes,
    projections: Projections,
    number: int,
    slot: Ints,
) -> tuple[Affected, int]:
    """Find whom set `number` affects, and how many. Their `kept` is NaN until `read_again`."""
    start, last = changes.offsets[number], changes.offsets[number + 1]
    affected = _room_for(graph, changes, start, last)
    people, head, following, correction, vectors, headroom, reach, direct, kept, _ = affected
    count = entries = row = 0
    rises = np.empty(_KINDS)
    while start < last:
        person, stop = changes.person[start], start + 1
        while stop < last and changes.person[stop] == person:
            stop += 1
        old, new = vectors[row + _LOST], vectors[row + _GAINED]
        degree, squares, more_direct = _project(
            graph, parameters.first, projections, sums.wanted, changes, start, stop, old, new
        )
        begin, end = graph.link_offsets[person], graph.link_offsets[person + 1]
        new_reach = reach_of(degree)
        _write_corrections(parameters.bias, vectors, row, graph.reach[person], new_reach)
        for kind in range(_KINDS):
            rises[kind] = largest_rise(vectors, row + kind)

        # The old collaborators, then the other ends of edited links, then the person.
        for at in range(begin, end + stop - start + 1):
            change = start + at - end
            if at < end:
                other, kind = graph.links[at], _CHANGE
            elif change == stop:
                other, kind = person, _OWN_CHANGE
            elif changes.link[change]:
                other, kind = changes.target[change], _GAINED if changes.link[change] > 0 else _LOST
            else:
                continue
            if not slot[other]:
                count += 1
                slot[other], people[count], head[count], kept[count] = count, other, 0, np.nan
                headroom[count], reach[count] = active.headroom[other], graph.reach[other]
                direct[count] = sums.direct[other] * graph.focus[other]
            headroom[slot[other]] -= rises[kind]
            entries += 1
            following[entries], correction[entries] = head[slot[other]], row + kind
            head[slot[other]] = entries
        reach[slot[person]] = new_reach
        focus = focus_of(squares, parameters.crowding)
        direct[slot[person]] = (sums.direct[person] + more_direct) * focus
        start, row = stop, row + _KINDS
    return affected, count


@kernel
def _write_corrections(
    bias: Floats, vectors: Floats, row: int, old_reach: float, new_reach: float
) -> None:
    """Turn the projections that `_project` left in a person's rows into their four corrections."""
    change, own = vectors[row + _CHANGE], vectors[row + _OWN_CHANGE]
    old, new = vectors[row + _LOST], vectors[row + _GAINED]
    for unit in range(len(bias)):
        after = np.rint(kept_input(new[unit], new_reach, bias[unit]))
        own[unit] = after - np.rint(kept_input(old[unit], old_reach, bias[unit]))
    for unit in range(len(bias)):
        new[unit] = np.rint(new[unit] * new_reach)
        change[unit] = new[unit] - np.rint(old[unit] * old_reach)
        old[unit] = -new[unit]


@kernel
def read_again(
    hidden: Floats,
    active: Active,
    parameters: Parameters,
    direction: Floats,
    affected: Affected,
    places: Ints,
) -> None:
    """Fill in `kept` and `sent` at these places."""
    people, head, following, correction, vectors, headroom, reach, direct, kept, sent = affected
    spare = len(vectors) - 1
    for at, place in enumerate(places):
        coming = places[min(at + _AHEAD, len(places) - 1)]
        person = people[coming]
        if headroom[coming] >= 0:
            prefetch_rows(active.values, active.offsets[person], active.offsets[person + 1])
            prefetch_rows(active.units, active.offsets[person], active.offsets[person + 1])
        else:
            prefetch_rows(hidden, person, person + 1)
        entry = head[place]
        row = correction[entry]
        if following[entry]:
            entry = following[entry]
            other = correction[entry]
            for unit in range(len(direction)):
                vectors[spare, unit] = vectors[row, unit] + vectors[other, unit]
            row = spare
        while following[entry]:
            entry = following[entry]
            other = correction[entry]
            for unit in range(len(direction)):
                vectors[spare, unit] += vectors[other, unit]
        if headroom[place] >= 0:
            readout = read_out_active_corrected(active, people[place], vectors, row, direction)
        else:
            readout = read_out_corrected(hidden, people[place], vectors, row, direction)
        kept[place], share = kept_and_sent(readout, direct[place], reach[place], parameters.spread)
        sent[place] = np.rint(share)


@kernel
def places_heard_by(graph: Graph, people: Ints, slot: Ints, affected: Affected, count: int) -> Ints:
    """The places that these people's scores depend on, edited links aside."""
    places, found = np.empty(count, np.int64), 0
    for person in people:
        if person == NOBODY:
            continue
        end = graph.link_offsets[person + 1]
        for at in range(graph.link_offsets[person], end + 1):
            place = slot[graph.links[at] if at < end else person]
            if place and np.isnan(affected.kept[place]):
                affected.kept[place], places[found] = 0.0, place
                found += 1
    return places[:found]
