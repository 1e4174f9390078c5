"""The person being explained, and first guesses at who and what matters to them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from exes_core.arrays import Bools, Floats, Ints
from exes_core.inquiry import Query
from exes_core.network import Network
from exes_core.pruner import Pruner
from exes_core.screening import Screening
from exes_core.text.skills import SkillFinder


@dataclass(frozen=True)
class Neighbourhood:
    people: Ints
    """The person, then the others by falling `reach`."""
    reach: Floats
    """A guess at how much each person's skills bear on the person, whose own is 1."""


class Focus:
    """The guesses only order the work. What is returned always comes from probes."""

    def __init__(
        self, network: Network, query: Query, pruner: Pruner, person: int, private: bool = False
    ) -> None:
        self.network, self.query, self.pruner, self.person = network, query, pruner, person
        self.private = private
        """Whether the person will read the answer, which must then tell nothing of colleagues."""
        self.screening = Screening(network)
        self.centres = [person]
        """Whom the question is about."""
        self.own_skills = self.network.skills_of(person)
        self._neighbourhoods: dict[int, Neighbourhood] = {}

    @cached_property
    def asked(self) -> Ints:
        """The query's skills or, where a system is given text alone, those that the text names."""
        if self.query.keywords or not self.query.text:
            return self.query.known_skills(self.network)
        return np.array(sorted(SkillFinder.of(self.network).find(self.query.text).skills), np.int32)

    @cached_property
    def like_query(self) -> Floats:
        """(n_skills,) in [0, 1]."""
        return self.pruner.skill_similarity(self.asked)

    @cached_property
    def like_profile(self) -> Floats:
        """(n_skills,) in [0, 1]: nearness to the query and the person's skills together."""
        return self.pruner.skill_similarity(np.union1d(self.asked, self.own_skills))

    @cached_property
    def relevance(self) -> Floats:
        """(n_skills,): 1 for the query's skills, and up to a half for those like them."""
        nearest = [self.pruner.skill_similarity(skill) for skill in self.asked[:10, None]]
        relevance = 0.02 + 0.48 * np.max([self.like_query, *nearest], axis=0) ** 2
        relevance[self.asked] = 1
        return np.asarray(relevance, np.float64)

    @cached_property
    def rarity(self) -> Floats:
        """(n_skills,): inverse document frequency over people. Rankers tend to weigh skills so."""
        holders = np.diff(self.network.holders.indptr)
        return np.asarray(np.log((self.network.n_people + 2) / (holders + 1)))

    @cached_property
    def work_relevance(self) -> Floats:
        """(works,) in [0, 1]: how well each matches the query."""
        from exes_core.retrieval.index import WorkIndex  # Only this needs numba.

        scores = WorkIndex.of(self.network).work_scores(self.query)
        return np.asarray(scores / (scores.max() or 1))

    def may_vary_keywords(self, skills: Ints) -> Bools:
        """A keyword for a skill that the person lacks acts only through others, so its effect
        would tell the person who has it."""
        return np.isin(skills, self.own_skills) | (not self.private)

    def neighbourhood(self, radius: int) -> Neighbourhood:
        if radius not in self._neighbourhoods:
            people = self.network.neighbourhood(self.person, radius)
            reach = self._reach(people)
            order = np.argsort(-reach, kind="stable")
            self._neighbourhoods[radius] = Neighbourhood(people[order], reach[order])
        return self._neighbourhoods[radius]

    def moved_to(self, person: int) -> Focus:
        """Another person, with the guesses about the query that are made already."""
        moved = Focus(self.network, self.query, self.pruner, person, self.private)
        moved.asked, moved.relevance = self.asked, self.relevance
        return moved

    def degrees(self, people: Ints) -> Ints:
        indptr = self.network.collaborations.indptr
        return np.asarray(indptr[people + 1] - indptr[people])

    def _reach(self, people: Ints) -> Floats:
        """Two steps of a walk from the person, damped by degrees as most rankers damp them."""
        near = self.network.neighbourhood(self.person, 1)
        step = 1 / (self.degrees(near) + 1)
        rows = self.network.collaborations[near]
        arrivals = np.concatenate([near, rows.indices])
        weights = np.concatenate([step, np.repeat(step, np.diff(rows.indptr))])
        sums = np.bincount(arrivals, weights, self.network.n_people)
        walk = sums[people] / np.sqrt(self.degrees(people) + 1)
        reach = np.clip(walk / walk[0], 1e-4, 0.8)
        reach[0] = 1
        return np.asarray(reach)
