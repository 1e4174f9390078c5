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
from exes_ranker.engine.rows import Rows, blank_rows, outcomes_of
from exes_ranker.weights import Parameters

_TILE = 1024  # People summed at once, so that their sums stay in the first-level cache.


class Queries(NamedTuple):
    """Query i is the asked keywords, with those in `offsets[i]:offsets[i + 1]` set or removed."""

    asked: Ints
    asked_weights: Floats
    offsets: Ints
    skills: Ints
    weights: Floats


class KeywordScreen:
    def __init__(self, encoding: Encoding) -> None:
        self._encoding, self._columns = encoding, Columns(encoding)
        # Scores round each term to a grid step: hidden units at each of a person's collaborators.
        degree = np.diff(encoding.links.indptr).max(initial=0)
        self._slack = float((degree + 1) * (encoding.hidden.shape[1] + 256))

    def __call__(self, keywords: tuple[Keyword, ...], eligible: Bools, probes: Probes) -> Outcomes:
        """For sets of keyword edits alone, with no `top`, and known keywords with no `least`."""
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
    wanted, doubtful = np.zeros(len(parameters.gains)), np.empty(len(floor), np.int32)
    for number in range(start, stop):
        skills, weights, scale = _query(queries, number, len(wanted))
        if not len(skills):
            continue
        direction = query_direction(parameters.keywords, parameters.second, skills, weights)
        error = slack
        for at, skill in enumerate(skills):
            wanted[skill] = weights[at] * parameters.gains[skill]
            operations = len(parameters.second) + len(skills) + 8
            error += operations * ROUNDING * weights[at] * table.size[table.row_of[skill]]
        for column, person in enumerate(rows.people[number]):
            if person == NOBODY:
                continue
            score = _exact_score(graph, parameters, direction, wanted, person)
            rows.scores[number, column] = score * scale
            if floor[person] < 0:
                continue
            # With no hidden units every term is positive, so an approximate zero is a true one.
            zeros_tie = score == 0.0 and not len(direction)
            above, count = _screen(table, floor, skills, weights, score, error, doubtful)
            before = after = 0
            for marked in doubtful[:count]:
                other, theirs = max(marked, ~marked), score
                if other != person and not (zeros_tie and marked < 0):
                    theirs = _exact_score(graph, parameters, direction, wanted, other)
                above += theirs > score
                before += (theirs == score) & (other < person)
                after += (theirs == score) & (other > person)
            rows.ranks[number, column] = 1 + above + before
            rows.ties[number, column, 0], rows.ties[number, column, 1] = before, after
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
def _exact_score(
    graph: Graph, parameters: Parameters, direction: Floats, wanted: Floats, person: int
) -> float:
    end, kept, received = graph.link_offsets[person + 1], 0.0, 0.0
    for at in range(graph.link_offsets[person], end + 1):
        other = graph.links[at] if at < end else person
        kept, share = kept_and_sent(
            read_out(graph.hidden, other, direction),
            direct_match(graph.skill_offsets, graph.skills, graph.levels, other, wanted),
            graph.reach[other],
            parameters.spread_learnt,
            parameters.spread_direct,
        )
        if at < end:
            received += np.rint(share)
    score: float = score_of(kept, graph.reach[person], received)
    return score


@kernel
def _screen(
    table: Table,
    floor: Floats,
    skills: Ints,
    weights: Floats,
    score: float,
    error: float,
    doubtful: Ints,
) -> tuple[int, int]:
    """Count those surely above the score, and list the doubtful: as ~person if they sum to zero."""
    low, high = np.float32(score - error), np.float32(score + error)
    tile, above, count = np.empty(_TILE, np.float32), 0, 0
    for start in range(0, len(floor), _TILE):
        source = floor[start : start + _TILE]
        for at in range(len(source)):
            tile[at] = source[at]
        for number, skill in enumerate(skills):
            source = table.values[table.row_of[skill], start : start + _TILE]
            weight = np.float32(weights[number])
            for at in range(len(source)):
                tile[at] += weight * source[at]
        over = near = np.int32(0)
        for at in range(len(source)):
            over = np.int32(over + np.int32(tile[at] > high))
            near = np.int32(near + np.int32(tile[at] >= low))
        above += int(over)
        if near > over:
            for at in range(len(source)):
                if low <= tile[at] <= high:
                    doubtful[count] = start + at if tile[at] else ~(start + at)
                    count += 1
    return above, count
