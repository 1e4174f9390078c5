"""Ranks under keyword edits.

A score is a weighted sum of one column for each keyword. float32 columns place nearly everyone
above or below the subject, and the few within their rounding error are scored exactly.
"""

import math
from typing import NamedTuple

import numpy as np

from exes_core.arrays import Bools, Floats, Ints
from exes_core.edits import NOBODY
from exes_core.inquiry import Keyword
from exes_core.probes import Outcomes, Probes
from exes_core.threads import for_spans
from exes_ranker.engine.columns import ROUNDING, Columns, Table
from exes_ranker.engine.encoding import Encoding, Graph
from exes_ranker.engine.formulas import (
    direct_match,
    kept_and_sent,
    kernel,
    query_direction,
    read_out,
    score_of,
)
from exes_ranker.engine.rows import Rows, blank_rows, list_among, outcomes_of, place_among
from exes_ranker.weights import Parameters

_TILE = 1024  # People summed at once, so that their sums stay in the first-level cache.
_STRETCH = 128
_LOWEST = -1e37  # Below any score, and above the ineligible.


class Queries(NamedTuple):
    """Query i is the asked keywords, with those in `offsets[i]:offsets[i + 1]` set or removed."""

    asked: Ints
    asked_weights: Floats
    offsets: Ints
    skills: Ints
    weights: Floats


class Exact(NamedTuple):
    """One query, and what each person keeps and sends for it, where `stamps` equals `stamp`."""

    direction: Floats
    wanted: Floats
    known: Floats
    stamps: Ints
    stamp: int


class KeywordScreen:
    def __init__(self, encoding: Encoding) -> None:
        self._encoding, self._columns = encoding, Columns(encoding)
        # Scores round each term to a grid step: hidden units at each of a person's collaborators.
        degree = np.diff(encoding.links.indptr).max(initial=0)
        self._slack = float((degree + 1) * (encoding.hidden.shape[1] + 256))

    def __call__(self, keywords: tuple[Keyword, ...], eligible: Bools, probes: Probes) -> Outcomes:
        """For sets of keyword edits alone, and known keywords with no `least`."""
        encoding, sets = self._encoding, probes.sets
        parameters = encoding.weights.parameters
        queries = Queries(
            np.array([keyword.skill for keyword in keywords], np.int32),
            np.array([keyword.weight for keyword in keywords], np.float64),
            sets.offsets,
            sets.table.target[sets.indices],
            sets.table.weight[sets.indices],
        )
        needed = np.union1d(queries.asked, queries.skills[queries.skills < len(parameters.gains)])
        if len(needed) > self._columns.capacity and len(probes) > 1:
            halves = np.array_split(np.arange(len(probes)), 2)
            return Outcomes.join([self(keywords, eligible, probes.take(half)) for half in halves])
        table, rows = self._columns.holding(needed), blank_rows(probes)
        floor = np.where(eligible, np.float32(0), np.float32(-np.inf))
        fixed = (encoding.graph, parameters, table, self._slack, floor, queries, rows)
        for_spans(lambda start, stop: _probe_span(*fixed, start, stop), len(probes), least=64)
        return outcomes_of(rows, encoding.weights.step)


@kernel
def _probe_span(
    graph: Graph,
    parameters: Parameters,
    table: Table,
    slack: float,
    floor: Floats,
    queries: Queries,
    rows: Rows,
    start: int,
    stop: int,
) -> None:
    people, wanted = len(floor), np.zeros(len(parameters.gains))
    rough, doubtful = np.empty(people, np.float32), np.empty(people, np.int32)
    known, stamps = np.empty((people, 2)), np.full(people, -1, np.int32)
    for number in range(start, stop):
        skills, weights, scale = _query(queries, number, len(wanted))
        if not len(skills):
            continue
        direction = query_direction(parameters.keywords, parameters.second, skills, weights)
        exact, error = Exact(direction, wanted, known, stamps, number), slack
        for at, skill in enumerate(skills):
            wanted[skill] = weights[at] * parameters.gains[skill]
            operations = len(parameters.second) + len(skills) + 8
            error += operations * ROUNDING * weights[at] * table.size[table.row_of[skill]]
        _sum_columns(table, floor, skills, weights, rough)

        for column, person in enumerate(rows.people[number]):
            if person == NOBODY:
                continue
            own = rows.people[number, column : column + 1]
            score = _exact_scores(graph, parameters, exact, rough, own)[0]
            rows.scores[number, column] = score * scale
            if floor[person] == 0:
                above, near = _around(rough, score, error, doubtful)
                scores = _exact_scores(graph, parameters, exact, rough, near)
                place_among(near, scores, person, score, above, rows, number, column)

        if rows.listed.shape[1]:
            near = _contenders(rough, rows.listed.shape[1], error, doubtful)
            scores = _exact_scores(graph, parameters, exact, rough, near)
            for at in range(len(scores)):
                scores[at] *= scale
            list_among(near, scores, 0, rows.listed[number], rows.listed_scores[number])
        for skill in skills:
            wanted[skill] = 0.0


@kernel
def _query(queries: Queries, number: int, n_skills: int) -> tuple[Ints, Floats, float]:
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
    scale = math.ldexp(1.0, math.frexp(largest)[1])
    for at in range(count):
        weights[at] /= scale
    return skills[:count], weights[:count], scale


@kernel
def _exact_scores(
    graph: Graph, parameters: Parameters, exact: Exact, rough: Floats, people: Ints
) -> Floats:
    direction, wanted, known, stamps, stamp = exact
    scores = np.zeros(len(people))
    for number, person in enumerate(people):
        # With no hidden units every term is positive, so a rough zero is a true one.
        if not len(direction) and rough[person] == 0:
            continue
        end, received = graph.link_offsets[person + 1], 0.0
        for at in range(graph.link_offsets[person], end + 1):
            other = graph.links[at] if at < end else person
            if stamps[other] != stamp:
                direct = direct_match(
                    graph.skill_offsets, graph.skills, graph.levels, other, wanted
                )
                kept, share = kept_and_sent(
                    read_out(graph.hidden, other, direction),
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


@kernel
def _sum_columns(table: Table, floor: Floats, skills: Ints, weights: Floats, rough: Floats) -> None:
    for start in range(0, len(floor), _TILE):
        tile, source = rough[start : start + _TILE], floor[start : start + _TILE]
        for at in range(len(tile)):
            tile[at] = source[at]
        for number, skill in enumerate(skills):
            source = table.values[table.row_of[skill], start : start + _TILE]
            weight = np.float32(weights[number])
            for at in range(len(tile)):
                tile[at] += weight * source[at]


@kernel
def _count_from(rough: Floats, start: int, least: np.float32) -> int:
    """How many in one stretch reach a value. Vectorised, so most stretches are skipped cheaply."""
    count = np.int32(0)
    for at in range(np.uint64(start), np.uint64(min(start + _STRETCH, len(rough)))):
        count = np.int32(count + np.int32(rough[at] >= least))
    return int(count)


@kernel
def _around(rough: Floats, score: float, error: float, doubtful: Ints) -> tuple[int, Ints]:
    """How many are surely above the score, and who is too near it to tell."""
    low, high = np.float32(score - error), np.float32(score + error)
    above = count = 0
    for start in range(0, len(rough), _STRETCH):
        over = _count_from(rough, start, high)
        above += over
        if _count_from(rough, start, low) > over:
            for person in range(start, min(start + _STRETCH, len(rough))):
                if low <= rough[person] < high:
                    doubtful[count] = person
                    count += 1
    return above, doubtful[:count]


@kernel
def _contenders(rough: Floats, top: int, error: float, doubtful: Ints) -> Ints:
    """Everyone who may be among the first `top`."""
    best, count = np.full(top, _LOWEST, np.float32), 0
    least = np.float32(_LOWEST)
    for start in range(0, len(rough), _STRETCH):
        if not _count_from(rough, start, least):
            continue
        for person in range(start, min(start + _STRETCH, len(rough))):
            if rough[person] < least:
                continue
            doubtful[count], place = person, top - 1
            count += 1
            if rough[person] > best[place]:
                while place and best[place - 1] < rough[person]:
                    best[place] = best[place - 1]
                    place -= 1
                best[place] = rough[person]
                least = np.float32(best[top - 1] - 2 * error)
    left = 0
    for person in doubtful[:count]:
        doubtful[left] = person
        left += int(rough[person] >= least)
    return doubtful[:left]
