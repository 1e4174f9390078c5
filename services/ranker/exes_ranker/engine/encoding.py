"""What a ranker computes from a network before it sees any query."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from exes_core.arrays import Bools, Floats, Ints
from exes_core.kernels import kernel
from exes_core.threads import for_spans
from exes_ranker.engine.active_units import PEOPLE_A_THREAD, Active, active_of
from exes_ranker.engine.formulas import focus_of, kept_input, reach_of
from exes_ranker.engine.weights import Parameters, Weights

_UNITS_AT_ONCE = 32  # Keeps temporaries at an eighth of the result's size.


class Graph(NamedTuple):
    """The form that kernels take."""

    link_offsets: Ints
    links: Ints
    skill_offsets: Ints
    skills: Ints
    levels: Floats
    reach: Floats
    squares: Floats
    """The sum of each person's squared levels."""
    focus: Floats
    hidden: Floats


@kernel
def project(graph: Graph, first: Floats, person: int, vector: Floats) -> None:
    """Fill in a person's x @ first."""
    vector[:] = 0.0
    for cell in range(graph.skill_offsets[person], graph.skill_offsets[person + 1]):
        skill, level = graph.skills[cell], np.float64(graph.levels[cell])
        for unit in range(len(vector)):
            vector[unit] += level * first[skill, unit]


@kernel
def _send_rows(graph: Graph, people: Ints, vectors: Floats, hidden: Floats) -> None:
    for row, person in enumerate(people):
        for other in graph.links[graph.link_offsets[person] : graph.link_offsets[person + 1]]:
            for unit in range(hidden.shape[1]):
                hidden[other, unit] += vectors[row, unit]


def hidden_rows(
    parameters: Parameters, links: csr_array, levels: csr_array, reach: Floats
) -> Floats:
    """The first layer for some people and the links among them, before relu and divided by each
    person's reach."""
    links, levels, reach = links.astype(np.float64), levels.astype(np.float64), reach[:, None]
    hidden = np.empty((links.shape[0], len(parameters.bias)))
    for start in range(0, hidden.shape[1], _UNITS_AT_ONCE):
        units = slice(start, start + _UNITS_AT_ONCE)
        projected = levels @ parameters.first[:, units]
        kept = kept_input(projected, reach, parameters.bias[units])
        projected *= reach
        hidden[:, units] = np.rint(kept) + links @ np.rint(projected, out=projected)
    return hidden


def with_values(matrix: csr_array, values: Floats) -> csr_array:
    return csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def squared_levels(levels: csr_array) -> Floats:
    return np.asarray(with_values(levels, np.square(levels.data, dtype=np.float64)).sum(axis=1))


@dataclass(frozen=True, eq=False)
class Encoding:
    weights: Weights
    links: csr_array
    levels: csr_array
    """(people, skills): the ranker's input."""
    hidden: Floats
    """(people, hidden): see `hidden_rows`."""
    active: Active
    stored_embeddings: Floats | None = None

    @classmethod
    def of(cls, weights: Weights, skills: csr_array, links: csr_array) -> Self:
        levels = with_values(skills, weights.levels(skills.data))
        hidden = hidden_rows(weights.parameters, links, levels, reach_of(np.diff(links.indptr)))
        return cls(weights, links, levels, hidden, active_of(hidden))

    def without(self, dropped: Bools) -> Encoding:
        """With these entries of `levels` at zero. Only the rows that they reach are corrected."""
        parameters, levels = (
            self.weights.parameters,
            with_values(self.levels, self.levels.data * ~dropped),
        )
        people = np.unique(np.searchsorted(levels.indptr, np.flatnonzero(dropped), "right") - 1)
        reach, hidden = self.graph.reach[people, None], np.empty(self.hidden.shape)
        old, new = (
            each[people].astype(np.float64) @ parameters.first for each in (self.levels, levels)
        )
        for_spans(
            lambda a, b: np.copyto(hidden[a:b], self.hidden[a:b]), len(hidden), PEOPLE_A_THREAD
        )
        hidden[people] += np.rint(kept_input(new, reach, parameters.bias))
        hidden[people] -= np.rint(kept_input(old, reach, parameters.bias))
        _send_rows(self.graph, people, np.rint(new * reach) - np.rint(old * reach), hidden)
        return Encoding(self.weights, self.links, levels, hidden, active_of(hidden))

    @cached_property
    def embeddings(self) -> Floats:
        """float32 (people, embedding): the second layer. Only screens; never gives a score."""
        if self.stored_embeddings is not None:
            return self.stored_embeddings
        second, reach = self.weights.parameters.second, self.graph.reach[:, None]
        output = np.empty((len(reach), len(second)))
        for rows in np.array_split(np.arange(len(reach)), 8):
            output[rows] = reach[rows] * (np.maximum(self.hidden[rows], 0) @ second.T)
        if output.size:
            output += reach * (self.links @ (reach * output))
        return output.astype(np.float32)

    @cached_property
    def graph(self) -> Graph:
        links, levels = self.links, self.levels
        squares = squared_levels(levels)
        return Graph(
            links.indptr,
            links.indices,
            levels.indptr,
            levels.indices,
            levels.data,
            reach_of(np.diff(links.indptr)),
            squares,
            focus_of(squares, self.weights.parameters.crowding),
            self.hidden,
        )
