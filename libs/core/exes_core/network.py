"""The immutable network that every system reads."""

import unicodedata
from bisect import bisect_left
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from exes_client.errors import BadInput, NotFound, did_you_mean, quoted
from exes_core.arrays import Ints, Texts
from exes_core.bundle import Bundle
from exes_core.origin import Origin, Recipe, Records
from exes_core.works import Works

_GIVEN = ("skill_names", "skills", "collaborations")
_STORED = ("person_ids", "person_names", *_GIVEN)
_SHARED = {"ids", "titles", "dates"}
"""What works and their records both have is stored once."""


def skill_key(name: str) -> str:
    """What makes two spellings one skill: case and spacing do not count, punctuation does."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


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
    def holders(self) -> csr_array:
        """(skills, people): the transpose of `skills`."""
        return self.skills.T.tocsr()

    @cached_property
    def _skill_numbers(self) -> dict[str, int]:
        return {skill_key(name): number for number, name in enumerate(self.skill_names)}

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
            raise NotFound(f"No person has the id {person_id!r}.{self._nearest_people(person_id)}")
        return number

    def _nearest_people(self, wanted: str) -> str:
        # rapidfuzz, since difflib takes most of a minute over a million people.
        from rapidfuzz import fuzz, process

        hits = [
            hit
            for texts in (self.person_ids, self.person_names)
            for hit in process.extract(
                wanted, list(texts), scorer=fuzz.ratio, processor=str.casefold, limit=3
            )
        ]
        nearest = dict.fromkeys(hit[2] for hit in sorted(hits, key=lambda hit: -hit[1]))
        names = [f"{self.person_ids[p]!r} ({self.person_names[p]})" for p in list(nearest)[:3]]
        return f" Nearest: {', '.join(names)}."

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
        return _row(self.skills, person)

    def collaborators(self, person: int) -> Ints:
        return _row(self.collaborations, person)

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

    def to_bundle(self) -> Bundle:
        bundle = Bundle(meta={"levels": self.levels, "has_works": self.works is not None})
        bundle.put("", self, _STORED)
        if self.works is not None:
            bundle.put("works.", self.works, Works.__annotations__)
        if self.origin is not None:
            bundle.meta["recipe"] = asdict(self.origin.recipe)
            bundle.put("origin.", self.origin, _GIVEN)
            bundle.put("origin.", self.origin.records, Records.__annotations__.keys() - _SHARED)
        return bundle

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Self:
        meta, works, origin = bundle.meta, None, None
        if meta["has_works"]:
            works = Works(**bundle.get("works.", Works.__annotations__))
        if "recipe" in meta:
            own = bundle.get("origin.", Records.__annotations__.keys() - _SHARED)
            records = Records(**bundle.get("works.", _SHARED), **own)
            origin = Origin(
                Recipe(**meta["recipe"]), records=records, **bundle.get("origin.", _GIVEN)
            )
        return cls(**bundle.get("", _STORED), works=works, levels=meta["levels"], origin=origin)


def _row(matrix: csr_array, row: int) -> Ints:
    columns: Ints = matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]
    return columns
