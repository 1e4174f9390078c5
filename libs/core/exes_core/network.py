"""The immutable network that every system reads."""

from bisect import bisect_left
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from exes_client.errors import BadInput, NotFound, did_you_mean, quoted
from exes_core.arrays import Ints, Texts, row_of
from exes_core.attributes import Attributes
from exes_core.bundle import Bundle
from exes_core.cleaning import skill_key
from exes_core.levels import Scale
from exes_core.origin import Origin
from exes_core.suggesting import nearest
from exes_core.works import Works

_STORED = ("person_ids", "person_names", "skill_names", "skills", "collaborations")
_WORKS = Works.__annotations__.keys() - {"copies"}


@dataclass(frozen=True, eq=False)
class Network:
    """People, their skills, their collaborations and, optionally, their past works.

    People are numbered in the order of their ids, so breaking a tie by number breaks it by id.
    Skills are numbered in the order of `skill_key`. Matrices are in `arrays.canonical` form.
    """

    person_ids: Texts
    person_names: Texts
    skill_names: Texts
    skills: csr_array
    """(people, skills): a positive weight for each skill held; 1 where skills are yes/no."""
    collaborations: csr_array
    """(people, people): symmetric, all ones, empty diagonal."""
    works: Works | None = None
    levels: dict[str, float] = field(default_factory=dict)
    """Named levels and the weights they stand for."""
    origin: Origin | None = None
    """What was derived from what. None without works, when everything was given explicitly."""
    attributes: Attributes | None = None
    aliases: dict[str, str] = field(default_factory=dict)
    """Other names for skills."""

    @property
    def n_people(self) -> int:
        return len(self.person_ids)

    @property
    def n_skills(self) -> int:
        return len(self.skill_names)

    @property
    def n_collaborations(self) -> int:
        return int(self.collaborations.nnz) // 2

    @cached_property
    def usual_weight(self) -> float:
        """The weight of a skill that is added without a level: the median of those held."""
        return float(np.quantile(self.skills.data, 0.5, method="lower")) if self.skills.nnz else 1.0

    @cached_property
    def scale(self) -> Scale:
        return Scale.of(self.skills.data, self.levels.values(), self.origin)

    @cached_property
    def holders(self) -> csr_array:
        """(skills, people): the transpose of `skills`."""
        return self.skills.T.tocsr()

    @cached_property
    def _skill_numbers(self) -> dict[str, int]:
        numbers = {skill_key(name): number for number, name in enumerate(self.skill_names)}
        meant = {skill_key(alias): skill_key(name) for alias, name in self.aliases.items()}
        return {alias: numbers[key] for alias, key in meant.items() if key in numbers} | numbers

    def find_skill(self, name: str) -> int | None:
        return self._skill_numbers.get(skill_key(name))

    def skill(self, name: str) -> int:
        number = self.find_skill(name)
        if number is None:
            hint = did_you_mean(name, self.skill_names) or " `exes skills NETWORK` lists them."
            raise BadInput(f"No skill is named {name!r}.{hint}")
        return number

    def find_person(self, person_id: str) -> int | None:
        number = bisect_left(self.person_ids, person_id)
        return number if number < self.n_people and self.person_ids[number] == person_id else None

    def person(self, person_id: str) -> int:
        number = self.find_person(person_id)
        if number is None:
            hint = nearest(person_id, self.person_ids, self.person_names)
            raise NotFound(f"No person has the id {person_id!r}.{hint}")
        return number

    def weight_of(self, level: str | float) -> float:
        """The weight that a named or numeric level stands for."""
        if not isinstance(level, str):
            return float(np.float32(level))
        for name, weight in self.levels.items():
            if skill_key(name) == skill_key(level):
                return float(np.float32(weight))
        named = f"one of {quoted(self.levels)}, or " if self.levels else ""
        raise BadInput(f"No level is named {level!r}. Give {named}a positive number.")

    def level_of(self, weight: float) -> str | float:
        """The inverse of `weight_of`."""
        return next((name for name in self.levels if self.weight_of(name) == weight), weight)

    def skills_of(self, person: int) -> Ints:
        return row_of(self.skills, person)

    def collaborators(self, person: int) -> Ints:
        return row_of(self.collaborations, person)

    def weight(self, person: int, skill: int) -> float:
        """0 if the person does not hold the skill."""
        return float(self.skills[person, skill])

    def neighbourhood(self, person: int, radius: int) -> Ints:
        """Everyone within `radius` collaborations, nearest first, starting with the person."""
        reached = frontier = np.array([person], np.int32)
        for _ in range(radius):
            frontier = np.setdiff1d(self.collaborations[frontier].indices, reached)
            reached = np.concatenate([reached, frontier])
        return reached

    def past_works(self) -> Works:
        if self.works is None:
            raise BadInput(
                "This network has no past works. Import it with its projects, papers or threads."
            )
        return self.works

    def protecting(self, keys: Collection[str]) -> Network:
        """With the attributes of these `skill_key`s protected too."""
        if not keys or (attributes := self.attributes) is None:
            return self
        by_name = {
            each.name: replace(each, protected=each.protected or skill_key(each.name) in keys)
            for each in attributes
        }
        return replace(self, attributes=replace(attributes, by_name=by_name))

    def kept_attributes(self) -> Attributes:
        if self.attributes is None:
            raise BadInput("This network has no attributes. Import it with --attributes HEADERS.")
        return self.attributes

    def to_bundle(self) -> Bundle:
        """What is absent is left out, so that a network's id outlasts additions to the layout."""
        bundle = Bundle(meta={"levels": self.levels, "has_works": self.works is not None})
        bundle.put("", self, _STORED)
        if self.works is not None:
            bundle.put("works.", self.works, _WORKS)
        if self.origin is not None:
            self.origin.put_in(bundle)
        if self.attributes is not None:
            self.attributes.put_in(bundle)
        if self.aliases:
            bundle.meta["aliases"] = self.aliases
        return bundle

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Self:
        meta = bundle.meta
        return cls(
            **bundle.get("", _STORED),
            works=Works(**bundle.get("works.", _WORKS)) if meta["has_works"] else None,
            levels=meta["levels"],
            origin=Origin.out_of(bundle) if "recipe" in meta else None,
            attributes=Attributes.out_of(bundle) if "attributes" in meta else None,
            aliases=meta.get("aliases", {}),
        )
