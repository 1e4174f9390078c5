"""Answer the explainer's questions about plausibility from the two models' vectors."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
from scipy.special import expit

from exes_core.arrays import Floats, Ints
from exes_core.bundle import Bundle
from exes_core.edits import NOBODY
from exes_core.network import Network
from exes_core.selection import best_first
from exes_pruning import missing
from exes_pruning.vectors import Vectors, dense, held, unit_rows

_MOST_CANDIDATES = 30_000
"""In a larger network, a person's new collaborators are sought among those near them."""


class VectorPruner:
    """Without trained models, compares skills by their holders and people by their skills."""

    def __init__(self, network: Network, embedding: Bundle | None, links: Bundle | None) -> None:
        self._network = network
        self._embedding = embedding
        self._links = links

    @cached_property
    def _skill_vectors(self) -> Vectors:
        if self._embedding is None:
            return unit_rows(held(self._network.holders))
        return self._embedding.arrays["vectors"]

    @cached_property
    def _person_vectors(self) -> Vectors:
        if self._links is None:
            return unit_rows(held(self._network.skills))
        return self._links.arrays["vectors"]

    def skill_similarity(self, skills: Ints) -> Floats:
        dots, length = self._dots_with_sum(skills[skills < self._network.n_skills])
        return _cosines(dots, np.float32(length))

    def skill_likelihood(self, people: Ints) -> Floats:
        likelihood = np.zeros((len(people), self._network.n_skills), np.float32)
        for row, person in enumerate(people):
            own = self._network.skills_of(person)
            dots, length = self._dots_with_sum(own)
            lengths = np.full(len(dots), length, np.float32)
            # Leave each held skill out of its own estimate.
            lengths[own] += 1 - 2 * dots[own]
            dots[own] -= 1
            likelihood[row] = _cosines(dots, lengths)
        return likelihood

    def link_likelihood(self, people: Ints, others: Ints) -> Floats:
        vectors = self._person_vectors
        dots = (vectors[people] * vectors[others]).sum(axis=1)
        if self._links is None:
            return np.asarray(np.clip(dots, 0, 1), np.float32)
        return np.asarray(expit(dots + self._links.meta["bias"]), np.float32)

    def likely_links(self, people: Ints, count: int) -> tuple[Ints, Floats]:
        found, likelihood = _best_for_each(people, count, self._strangers)
        rows, columns = np.nonzero(found != NOBODY)
        likelihood[rows, columns] = self.link_likelihood(people[rows], found[rows, columns])
        return found, likelihood

    def missing_skills(self, people: Ints, count: int) -> tuple[Ints, Floats]:
        return _best_for_each(people, count, partial(missing.skills, self._network))

    def missing_links(self, people: Ints, count: int) -> tuple[Ints, Floats]:
        return _best_for_each(people, count, partial(missing.links, self._network))

    def _dots_with_sum(self, skills: Ints) -> tuple[Floats, float]:
        """Each skill's dot product with the sum of these, and that sum's squared length."""
        total = self._skill_vectors[skills].sum(axis=0)
        return self._skill_vectors @ total, float(total @ total)

    def _candidates(self, person: int) -> tuple[Ints, Vectors]:
        network = self._network
        if network.n_people <= _MOST_CANDIDATES:
            return np.arange(network.n_people), self._person_vectors
        near = network.collaborations[network.collaborators(person)].indices
        if not len(near):
            near = network.holders[network.skills_of(person)].indices
        if not len(near):
            near = np.arange(_MOST_CANDIDATES)
        near = np.unique(near[:: len(near) // _MOST_CANDIDATES + 1])
        return near, self._person_vectors[near]

    def _strangers(self, person: int) -> tuple[Ints, Floats]:
        """Candidates who are not collaborators yet, and their dot products with the person."""
        candidates, vectors = self._candidates(person)
        dots = vectors @ dense(self._person_vectors[[person]])[0]
        new = ~np.isin(candidates, np.append(self._network.collaborators(person), person))
        return candidates[new], dots[new]


def _best_for_each(
    people: Ints, count: int, scored: Callable[[int], tuple[Ints, Floats]]
) -> tuple[Ints, Floats]:
    """(people, count): each person's best candidates, padded with `NOBODY`, and their scores."""
    found = np.full((len(people), count), NOBODY, np.int32)
    found_scores = np.zeros((len(people), count), np.float32)
    for row, person in enumerate(people):
        candidates, scores = scored(person)
        best = best_first(scores, count)
        found[row, : len(best)], found_scores[row, : len(best)] = candidates[best], scores[best]
    return found, found_scores


def _cosines(dots: Floats, squared_lengths: Floats | np.float32) -> Floats:
    """Cosines clipped to [0, 1]. Lengths have a floor, so tiny vectors do not amplify noise."""
    return np.asarray(np.clip(dots / np.sqrt(np.maximum(squared_lengths, 1e-4)), 0, 1), np.float32)
