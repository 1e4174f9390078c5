"""Exact scores of a few people under edited queries, without a pass over everyone.

Fetching a collaborator's row costs far more than using it, so each is used for several queries.
"""

from typing import NamedTuple

import numpy as np

from exes_core.arrays import Floats, Ints
from exes_core.edits import NOBODY
from exes_core.kernels import kernel
from exes_ranker.engine.active_units import Active
from exes_ranker.engine.encoding import Graph
from exes_ranker.engine.formulas import (
    kept_and_sent,
    power_of_two_above,
    query_direction,
    score_of,
)
from exes_ranker.engine.prefetch import prefetch_rows
from exes_ranker.engine.weights import Parameters

_AHEAD = 4


class Queries(NamedTuple):
    """Query i is the asked keywords, with those in `offsets[i]:offsets[i + 1]` set or removed."""

    asked: Ints
    asked_weights: Floats
    offsets: Ints
    skills: Ints
    weights: Floats


class Lanes(NamedTuple):
    """Several queries, with a column for each."""

    directions: Floats
    """(hidden, lanes)"""
    row_of: Ints
    """(skills,): a row of `wanted`, or 0 if no lane asks for the skill."""
    wanted: Floats
    scales: Floats


@kernel
def query_of(queries: Queries, number: int, n_skills: int) -> tuple[Ints, Floats, float]:
    """Known skills in rising order, their weights scaled as `Scoring` does, and the scale."""
    start, stop = queries.offsets[number], queries.offsets[number + 1]
    room = len(queries.asked) + stop - start
    skills, weights, count, largest = np.empty(room, np.int32), np.empty(room), 0, 0.0
    for at in range(room):
        if at < len(queries.asked):
            skill, weight = queries.asked[at], queries.asked_weights[at]
            for edit in range(start, stop):
                weight *= queries.skills[edit] != skill
        else:
            edit = start + at - len(queries.asked)
            skill, weight = queries.skills[edit], queries.weights[edit]
        if weight and skill < n_skills:
            place = count
            while place and skills[place - 1] > skill:
                skills[place], weights[place] = skills[place - 1], weights[place - 1]
                place -= 1
            skills[place], weights[place] = skill, weight
            count, largest = count + 1, max(largest, weight)
    scale = power_of_two_above(largest)
    for at in range(count):
        weights[at] /= scale
    return skills[:count], weights[:count], scale


@kernel
def lanes_of(queries: Queries, parameters: Parameters, start: int, stop: int) -> Lanes:
    room = 1 + len(queries.asked) + queries.offsets[stop] - queries.offsets[start]
    row_of, rows = np.zeros(len(parameters.gains), np.int32), 0
    directions = np.empty((parameters.second.shape[1], stop - start))
    wanted, scales = np.zeros((room, stop - start)), np.empty(stop - start)
    for lane in range(stop - start):
        skills, weights, scales[lane] = query_of(queries, start + lane, len(row_of))
        direction = query_direction(parameters.keywords, parameters.second, skills, weights)
        for unit in range(len(direction)):
            directions[unit, lane] = direction[unit]
        for at, skill in enumerate(skills):
            if not row_of[skill]:
                rows += 1
                row_of[skill] = rows
            wanted[row_of[skill], lane] = weights[at] * parameters.gains[skill]
    return Lanes(directions, row_of, wanted, scales)


@kernel
def _list_senders(graph: Graph, slot: Ints, people: Ints) -> Ints:
    """The people and their collaborators. Each one's `slot` is set to their place, from 1."""
    senders, count = np.empty(len(slot), np.int32), 0
    for person in people:
        if person == NOBODY:
            continue
        end = graph.link_offsets[person + 1]
        for at in range(graph.link_offsets[person], end + 1):
            other = graph.links[at] if at < end else person
            if not slot[other]:
                senders[count], slot[other] = other, count + 1
                count += 1
    return senders[:count]


@kernel
def _kept_and_sent(
    graph: Graph, active: Active, spread: float, lanes: Lanes, people: Ints
) -> tuple[Floats, Floats]:
    directions, row_of, wanted, scales = lanes
    width, offsets = len(scales), graph.skill_offsets
    kept, sent = np.empty((len(people), width)), np.empty((len(people), width))
    readout, direct = np.empty(width), np.empty(width)
    for number, person in enumerate(people):
        coming = people[min(number + _AHEAD, len(people) - 1)]
        prefetch_rows(active.values, active.offsets[coming], active.offsets[coming + 1])
        prefetch_rows(active.units, active.offsets[coming], active.offsets[coming + 1])
        prefetch_rows(graph.skills, offsets[coming], offsets[coming + 1])
        for lane in range(width):
            readout[lane] = direct[lane] = 0.0
        for cell in range(active.offsets[person], active.offsets[person + 1]):
            value, unit = active.values[cell], active.units[cell]
            for lane in range(width):
                readout[lane] += np.rint(value * directions[unit, lane])
        for cell in range(offsets[person], offsets[person + 1]):
            row = row_of[graph.skills[cell]]
            for lane in range(width if row else 0):
                direct[lane] += np.rint(graph.levels[cell] * wanted[row, lane])
        focus, reach = graph.focus[person], graph.reach[person]
        for lane in range(width):
            own, share = kept_and_sent(readout[lane], direct[lane] * focus, reach, spread)
            kept[number, lane], sent[number, lane] = own, np.rint(share)
    return kept, sent


@kernel
def exact_scores(
    graph: Graph, active: Active, parameters: Parameters, lanes: Lanes, slot: Ints, people: Ints
) -> Floats:
    """(people, lanes), before scaling. `slot` is all-zero scratch, with a cell for each person."""
    senders, scores = _list_senders(graph, slot, people), np.zeros((len(people), len(lanes.scales)))
    kept, sent = _kept_and_sent(graph, active, parameters.spread, lanes, senders)
    for number, person in enumerate(people):
        if person == NOBODY:
            continue
        received = scores[number]
        for other in graph.links[graph.link_offsets[person] : graph.link_offsets[person + 1]]:
            row = slot[other] - 1
            for lane in range(len(received)):
                received[lane] += sent[row, lane]
        own, reach = kept[slot[person] - 1], graph.reach[person]
        for lane in range(len(received)):
            scores[number, lane] = score_of(own[lane], reach, received[lane], parameters.settling)
    for other in senders:
        slot[other] = 0
    return scores
