"""The ways in which a document holds its skills: read them, and write them back the same way."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

from exes_client.schemas.opensearch import IndexFields
from exes_connectors.opensearch.cluster import Json
from exes_connectors.opensearch.errors import Failure
from exes_connectors.opensearch.paths import listed, value_at, with_value

_SEPARATORS = ("\n", "; ", ";", " | ", "|", ", ", ",")
_MOST_REPEATS = 10_000

Level = str | float


@dataclass(frozen=True)
class SkillsField:
    path: str
    shape: Literal["list", "string", "map", "objects"]
    separator: str = ""
    level_key: str | None = None

    @classmethod
    def of(cls, fields: IndexFields, sources: Sequence[Json]) -> Self:
        """Infer the field's shape from sample documents."""
        path = fields.skills_field or ""
        parent, _, _ = path.rpartition(".")
        values = [value for source in sources if (value := value_at(source, path))]
        if not values:
            raise Failure(f"has no skills in the `_source` of the field {path!r}")
        if fields.level_field or any(isinstance(value_at(s, parent), list) for s in sources):
            if fields.level_field and not (parent and fields.level_field.startswith(f"{parent}.")):
                raise Failure("needs both fields in one object, as in skills.name and skills.level")
            key = fields.level_field and fields.level_field[len(parent) + 1 :]
            return cls(path, "objects", level_key=key)
        if any(isinstance(v, list) and isinstance(v[0], dict | list) for v in values):
            raise Failure(f"has objects in {path!r}. Name their skill's field, as in {path}.name")
        if any(isinstance(value, dict) for value in values):
            return cls(path, "map")
        if any(isinstance(value, list) for value in values):
            return cls(path, "list")
        usual = (each for each in _SEPARATORS if any(each in str(value) for value in values))
        return cls(path, "string", fields.skills_separator or next(usual, ""))

    @property
    def has_levels(self) -> bool:
        return self.shape == "map" or self.level_key is not None

    def levels(self, source: Json) -> dict[str, Any]:
        """Each skill with its level or, without levels, how often it is written."""
        entries = [(self._name(each), each) for each in self._entries(source)]
        if not self.has_levels:
            return dict(Counter(name for name, _ in entries if name))
        return {name: self._level(each) for name, each in entries if name}

    def edited(
        self, source: Json, changes: Mapping[str, Level | None], meant: Callable[[str], str]
    ) -> Json:
        """Apply skill changes. None removes a skill. Without levels, a level is a repeat count.

        `meant` maps a spelling to the network's skill name. The document keeps its spelling and
        order.
        """
        entries, done = [], set()
        for entry in self._entries(source):
            if (skill := meant(self._name(entry))) not in changes:
                entries.append(entry)
            elif skill not in done:
                done.add(skill)
                entries += self._at_level(entry, changes[skill])
        for skill in (each for each in changes if each not in done):
            entries += self._at_level(self._new_entry(skill), changes[skill])
        if self.shape == "objects":
            return with_value(source, self.path.rpartition(".")[0], entries)
        if self.shape == "string" and self.separator:
            return with_value(source, self.path, self.separator.join(entries))
        return with_value(source, self.path, dict(entries) if self.shape == "map" else entries)

    def _entries(self, source: Json) -> list[Any]:
        if self.shape == "objects":
            return listed(value_at(source, self.path.rpartition(".")[0]))
        values = listed(value_at(source, self.path))
        if self.shape == "map":
            return [pair for each in values if isinstance(each, dict) for pair in each.items()]
        if not self.separator:
            return values
        mark = self.separator.strip(" ") or self.separator
        return [p.strip() for each in values for p in str(each).split(mark) if p.strip()]

    def _name(self, entry: Any) -> str:
        if self.shape == "objects":
            entry = value_at(entry, self.path.rpartition(".")[2]) or ""
        return str(entry[0] if self.shape == "map" else entry)

    def _level(self, entry: Any) -> Any:
        return entry[1] if self.shape == "map" else value_at(entry, self.level_key or "")

    def _new_entry(self, skill: str) -> Any:
        if self.shape == "objects":
            return {self.path.rpartition(".")[2]: skill}
        return (skill, None) if self.shape == "map" else skill

    def _at_level(self, entry: Any, level: Level | None) -> list[Any]:
        if level is None:
            return []
        if self.shape == "map":
            return [(entry[0], level)]
        if self.level_key:
            return [with_value(entry, self.level_key, level)]
        if float(level) > _MOST_REPEATS:
            raise Failure(f"cannot hold a skill more than {_MOST_REPEATS:,} times in a document")
        return [entry] * math.ceil(float(level))
