"""Exact scores of a few people under an edited query, without a pass over everyone."""

from typing import NamedTuple

import numpy as np

from exes_core.arrays import Floats, Ints
from exes_core.edits import NOBODY
from exes_core.kernels import kernel
from exes_ranker.engine.active_units import Active, read_out_active
from exes_ranker.engine.encoding import Graph
from exes_ranker.engine.formulas import (
    direct_match,
    kept_and_sent,
    power_of_two_above,
    query_direction,
    read_out,
    score_of,
)
from exes_ranker.engine.weights import Parameters


class Queries(NamedTuple):
    """Query i is the asked keywords, with those in `offsets[i]:offsets[i + 1]` set or removed."""

    asked: Ints
    asked_weights: Floats
    offsets: Ints
    skills: Ints
    weights: Floats


class QueryState(NamedTuple):
    """One query, and what each person keeps and sends for it, where `stamps` equals `stamp`."""

    skills: Ints
    direction: Floats
    wanted: Floats
    known: Floats
    stamps: Ints
    stamp: int


@kernel
def new_state(graph: Graph, parameters: Parameters) -> QueryState:
    people, wanted = len(graph.reach), np.zeros(len(parameters.gains))
    known, stamps = np.empty((people, 2)), np.zeros(people, np.int32)
    return QueryState(np.empty(0, np.int32), np.empty(0), wanted, known, stamps, 0)


@kernel
def next_query(
    last: QueryState, parameters: Parameters, skills: Ints, weights: Floats
) -> QueryState:
    """The next query, in the room that the last one used."""
    for skill in last.skills:
        last.wanted[skill] = 0.0
    for at, skill in enumerate(skills):
        last.wanted[skill] = weights[at] * parameters.gains[skill]
    direction = query_direction(parameters.keywords, parameters.second, skills, weights)
    return QueryState(skills, direction, last.wanted, last.known, last.stamps, last.stamp + 1)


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
def exact_scores(
    graph: Graph,
    active: Active,
    parameters: Parameters,
    state: QueryState,
    rough: Floats,
    people: Ints,
) -> Floats:
    """`rough` holds everyone's approximate score, or is empty."""
    _, direction, wanted, known, stamps, stamp = state
    scores = np.zeros(len(people))
    for number, person in enumerate(people):
        # With no hidden units every term is positive, so a rough zero is a true one.
        if person == NOBODY or (len(rough) and not len(direction) and rough[person] == 0):
            continue
        end, received = graph.link_offsets[person + 1], 0.0
        for at in range(graph.link_offsets[person], end + 1):
            other = graph.links[at] if at < end else person
            if stamps[other] != stamp:
                direct = direct_match(
                    graph.skill_offsets, graph.skills, graph.levels, other, wanted
                )
                if active.headroom[other] >= 0:
                    readout = read_out_active(active, other, direction)
                else:
                    readout = read_out(graph.hidden, other, direction)
                kept, share = kept_and_sent(
                    readout,
                    direct * graph.focus[other],
                    graph.reach[other],
                    parameters.spread,
                )
                stamps[other], known[other, 0], known[other, 1] = stamp, kept, np.rint(share)
            if at < end:
                received += known[other, 1]
        scores[number] = score_of(
            known[person, 0], graph.reach[person], received, parameters.settling
        )
    return scores
