"""What a user's function is given: the network and the query, by ids and names."""

import datetime
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from scipy.sparse import csr_array

from exes_core import inquiry
from exes_core.arrays import Floats, Ints, row_of
from exes_core.exporting import exported_works
from exes_core.network import Network

if TYPE_CHECKING:
    import networkx


@dataclass(frozen=True)
class Work:
    id: str
    title: str
    text: str
    date: datetime.date | None
    link: str
    tags: tuple[str, ...]
    members: Mapping[str, str]
    """Each member's id, with their own text, such as their answer, or ''."""

    @classmethod
    def of(cls, fields: Mapping[str, Any]) -> Self:
        members: dict[str, str] = {}
        for each in fields["members"]:
            members[each["id"]] = "\n\n".join(filter(None, [members.get(each["id"]), each["text"]]))
        return cls(
            **{**fields, "tags": tuple(fields["tags"]), "members": MappingProxyType(members)}
        )

    def without(self, people: Collection[str]) -> Self:
        left = {person: text for person, text in self.members.items() if person not in people}
        return replace(self, members=left) if people else self


class Roster:
    """Ids, names and works, which no edit changes, decoded once for all probes."""

    def __init__(self, network: Network) -> None:
        self.exported_works: Iterable[Mapping[str, Any]] = exported_works(network)
        self.sizes = np.diff(network.works.members.indptr) if network.works else np.zeros(0, int)
        self.people = tuple(network.person_ids)
        self.skills = tuple(network.skill_names)
        self.numbers = {person: number for number, person in enumerate(self.people)}
        self.skill_numbers = {skill: number for number, skill in enumerate(self.skills)}
        self.find_skill = network.find_skill

    @cached_property
    def works(self) -> tuple[Work, ...]:
        return tuple(map(Work.of, self.exported_works))

    @cached_property
    def newest(self) -> datetime.date | None:
        return max(filter(None, (work.date for work in self.works)), default=None)

    def copy(self, person: int, number: int) -> Work:
        """The work that `add_work` gives a person."""
        model, own = self.works[number], self.people[person]
        members = {own: next(iter(model.members.values()))}
        return replace(model, id=f"{model.id}+{own}", date=self.newest, members=members)


class NetworkView:
    """The network with a probe's edits applied. Read it; do not change it."""

    def __init__(self, network: Network, roster: Roster | None = None) -> None:
        self._network = network
        self._roster = roster or Roster(network)

    @property
    def people(self) -> tuple[str, ...]:
        """Ids, sorted: the order of the matrices' rows."""
        return self._roster.people

    @property
    def skills(self) -> tuple[str, ...]:
        """Names: the order of `skill_matrix`'s columns."""
        return self._roster.skills

    @cached_property
    def skill_matrix(self) -> csr_array:
        """(people, skills) weights."""
        return self._network.skills.copy()

    @cached_property
    def adjacency(self) -> csr_array:
        """(people, people): 1 for each collaboration, in both directions."""
        return self._network.collaborations.copy()

    def name_of(self, person: str) -> str:
        return self._network.person_names[self._roster.numbers[person]]

    def skills_of(self, person: str) -> dict[str, float]:
        """Each skill that the person holds, with its weight."""
        skills, row = self._network.skills, self._roster.numbers[person]
        cells = slice(skills.indptr[row], skills.indptr[row + 1])
        return _labelled(skills.indices[cells], skills.data[cells], self.skills)

    def holders_of(self, skill: str) -> dict[str, float]:
        """Each person who holds the skill, with their weight. Empty for an unknown skill."""
        # One scan costs far less than transposing each probe's matrix.
        skills, number = self._network.skills, self._roster.find_skill(skill)
        cells = np.flatnonzero(skills.indices == (-1 if number is None else number))
        holders = np.searchsorted(skills.indptr, cells, side="right") - 1
        return _labelled(holders, skills.data[cells], self.people)

    def collaborators_of(self, person: str) -> list[str]:
        others = self._network.collaborators(self._roster.numbers[person])
        return [self.people[other] for other in others.tolist()]

    def attributes_of(self, person: str) -> dict[str, str | int | float]:
        """The person's attributes. Protected ones are included only if the system declares them."""
        attributes = self._network.attributes
        return attributes.of_person(self._roster.numbers[person]) if attributes else {}

    @cached_property
    def works(self) -> list[Work]:
        """Every past work. Unedited works are the same objects in every probe."""
        if (edited := self._network.works) is None:
            return []
        works, sizes = list(self._roster.works), np.diff(edited.members.indptr)
        for number in np.flatnonzero(sizes != self._roster.sizes)[::-1].tolist():
            works[number : number + 1] = [self._work(number)] if sizes[number] else []
        return works + [self._roster.copy(*each) for each in edited.copies]

    def works_of(self, person: str) -> list[Work]:
        if (edited := self._network.works) is None:
            return []
        number = self._roster.numbers[person]
        copies = [self._roster.copy(*each) for each in edited.copies if each[0] == number]
        return [*map(self._work, edited.of(number).tolist()), *copies]

    def _work(self, number: int) -> Work:
        work, left = self._roster.works[number], row_of(self._network.past_works().members, number)
        return work.without(work.members.keys() - {self.people[each] for each in left.tolist()})

    def to_networkx(self) -> networkx.Graph[str]:
        """Nodes are ids, with `name` and `skills` attributes."""
        import networkx

        graph: networkx.Graph[str] = networkx.Graph()
        for person in self.people:
            graph.add_node(person, name=self.name_of(person), skills=self.skills_of(person))
        graph.add_edges_from((p, other) for p in self.people for other in self.collaborators_of(p))
        return graph


def _labelled(numbers: Ints, values: Floats, labels: tuple[str, ...]) -> dict[str, float]:
    pairs = zip(numbers.tolist(), values.tolist(), strict=True)
    return {labels[number]: value for number, value in pairs}


class Query(list[str]):
    """The skills asked for, as a list of names, with the rest of the question as attributes."""

    def __init__(
        self,
        skills: Iterable[str],
        *,
        weights: Mapping[str, float] | None = None,
        least: Mapping[str, float] | None = None,
        text: str | None = None,
        context: Any = None,
        leader: str | None = None,
        k: int | None = None,
        exclude: Iterable[str] = (),
    ) -> None:
        super().__init__(skills)
        self.weights = dict.fromkeys(self, 1.0) | dict(weights or {})
        self.least = dict.fromkeys(self, 0.0) | dict(least or {})
        """The lowest weight at which each skill counts as held."""
        self.text = text
        self.context = context
        self.leader = leader
        self.k = k
        """The team size asked for, if any."""
        self.exclude = frozenset(exclude)
        """Whom a team former must not pick. A ranker need not care: ExES filters its ranking."""

    def extras(self) -> dict[str, Any]:
        """For an endpoint: `weights`, `least` and `context`, if the question has them."""
        extras = {
            "weights": {skill: each for skill, each in self.weights.items() if each != 1} or None,
            "least": {skill: each for skill, each in self.least.items() if each} or None,
            "context": self.context,
        }
        return {name: value for name, value in extras.items() if value is not None}


def query_view(
    network: Network, asked: inquiry.Inquiry, query: inquiry.Query, exclude: Iterable[str]
) -> Query:
    """Build the user-facing `Query`. `query` is the inquiry's query, possibly edited."""
    keywords = {query.name_of(keyword.skill, network): keyword for keyword in query.keywords}
    return Query(
        keywords,
        weights={name: keyword.weight for name, keyword in keywords.items()},
        least={name: keyword.least for name, keyword in keywords.items()},
        text=query.text,
        context=query.context,
        leader=None if asked.leader is None else network.person_ids[asked.leader],
        k=asked.team_size,
        exclude=exclude,
    )
