"""Turn numbers back into ids, and keep track of whom an answer mentions."""

from collections.abc import Iterable
from itertools import product

import numpy as np

from exes_client.schemas.common import Person, WorkInfo
from exes_client.schemas.edits import Edit
from exes_client.schemas.explanations import HeldLevel
from exes_core.edits import NOBODY, SKILLS, EditTable
from exes_core.edits.dispatch import describe_edits, targeting
from exes_core.inquiry import Query
from exes_core.network import Network
from exes_core.resolving import describe_person, describe_work


class Mentions:
    def __init__(self, network: Network, query: Query) -> None:
        self._network, self._query = network, query
        self._mentioned: set[int] = set()
        self._works: set[int] = set()
        self._cells: set[tuple[int, int]] = set()

    def person(self, person: int) -> str:
        self._mentioned.add(int(person))
        return self._network.person_ids[person]

    def people(self, people: Iterable[int]) -> list[str]:
        return [self.person(person) for person in people]

    def add(self, edits: EditTable) -> None:
        own = edits.take(edits.among(SKILLS.operations) & (edits.person != NOBODY))
        self._cells.update(zip(own.person.tolist(), own.target.tolist(), strict=True))
        self._works.update(edits.target[targeting(edits, "work")].tolist())
        self._mentioned.update(
            edits.person.tolist(), edits.target[targeting(edits, "person")].tolist()
        )

    def edits(self, edits: EditTable) -> list[Edit]:
        self.add(edits)
        return describe_edits(self._network, self._query, edits)

    def add_levels(self, people: Iterable[int], skills: Iterable[int]) -> None:
        self._cells.update(product(people, skills))

    def levels(self) -> list[HeldLevel]:
        network, cells = self._network, sorted(self._cells)
        weights = network.skills[tuple(np.array(cells).T)].tolist() if cells else []
        return [
            HeldLevel(
                person=network.person_ids[person],
                skill=network.skill_names[skill],
                level=network.level_of(weight) if weight else None,
            )
            for (person, skill), weight in zip(cells, weights, strict=True)
        ]

    def everyone(self) -> list[Person]:
        return [describe_person(self._network, p) for p in sorted(self._mentioned - {NOBODY})]

    def works(self, person: int) -> list[WorkInfo]:
        return [describe_work(self._network, work, person) for work in sorted(self._works)]
