"""What a ranker computes from a network before it sees any query."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from exes_core.arrays import Floats, Ints
from exes_core.kernels import kernel
from exes_ranker.engine.active_units import Active, active_of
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
    embeddings: Floats
    """float32 (people, embedding): the second layer. Only screens; never gives a score."""

    @classmethod
    def of(cls, weights: Weights, skills: csr_array, links: csr_array) -> Self:
        parameters = weights.parameters
        levels = with_values(skills, weights.levels(skills.data))
        reach = reach_of(np.diff(links.indptr))
        hidden = hidden_rows(parameters, links, levels, reach)
        column = reach[:, None]
        output = np.empty((len(hidden), len(parameters.second)))
        for rows in np.array_split(np.arange(len(hidden)), 8):
            output[rows] = column[rows] * (np.maximum(hidden[rows], 0) @ parameters.second.T)
        if output.size:
            output += column * (links @ (column * output))
        return cls(weights, links, levels, hidden, active_of(hidden), output.astype(np.float32))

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
