"""Apply a probe's profile edits to the person's real document, leaving other fields as they are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from exes_client.schemas.connections import Endpoint
from exes_connectors.opensearch.cluster import Json
from exes_connectors.opensearch.errors import Failure
from exes_connectors.opensearch.index import Document, LiveIndex
from exes_connectors.opensearch.paths import listed, value_at, with_value
from exes_connectors.opensearch.skills import Level, SkillsField
from exes_connectors.scorer.profiles import Profile
from exes_connectors.views import Work
from exes_core.network import Network


@dataclass
class Difference:
    """How two profiles differ in the indexed fields. None or False marks a removal."""

    skills: dict[str, float | None] = field(default_factory=dict)
    attributes: dict[str, Any] = field(default_factory=dict)
    collaborators: dict[str, bool] = field(default_factory=dict)
    lost_works: list[Work] = field(default_factory=list)
    new_works: list[Work] = field(default_factory=list)

    def __bool__(self) -> bool:
        return any(vars(self).values())


class Editor:
    def __init__(self, endpoint: Endpoint, index: LiveIndex, network: Network) -> None:
        self._endpoint, self._index, self._network = endpoint, index, network
        self.meant = lru_cache(100_000)(self._meant)
        self.sample = index.sample(endpoint.skills_field or "")
        self.skills = SkillsField.of(endpoint, [each.source for each in self.sample])
        levels = [each for doc in self.sample for each in self.skills.levels(doc.source).values()]
        self._flags = all(isinstance(each, bool) for each in levels)
        self._named = any(isinstance(each, str) and not each[:1].isdigit() for each in levels)
        given = endpoint.skills_repeated
        self._repeated = self._repeats(self.sample) if given is None else given

    def difference(self, before: Profile, after: Profile) -> Difference:
        found = Difference(skills=_changed(before.skills, after.skills))
        for name, value in _changed(before.attributes, after.attributes).items():
            if (path := self._endpoint.field_of(name)) in self._index.fields:
                found.attributes[path] = value
        if self._endpoint.collaborators_field:
            now = set(after.collaborators)
            changed = sorted(now.symmetric_difference(before.collaborators))
            found.collaborators = {other: other in now for other in changed}
        if self._endpoint.text_field:
            old, new = ({work.id: work for work in each.works} for each in (before, after))
            found.lost_works = [work for key, work in old.items() if key not in new]
            found.new_works = [work for key, work in new.items() if key not in old]
        return found

    def edited(self, document: Document, before: Profile, difference: Difference) -> Json:
        source = document.source
        if difference.skills:
            levels = {skill: self._level(weight) for skill, weight in difference.skills.items()}
            source = self.skills.edited(source, levels, self.meant)
        for path, value in difference.attributes.items():
            is_flag = self._index.fields[path].get("type") == "boolean" and value is not None
            source = with_value(source, path, str(value).lower() if is_flag else value)
        if (changes := difference.collaborators) and (
            path := self._endpoint.collaborators_field or ""
        ):
            kept = [each for each in listed(value_at(source, path)) if str(each) not in changes]
            source = with_value(source, path, kept + [each for each in changes if changes[each]])
        if difference.lost_works or difference.new_works:
            path = self._endpoint.text_field or ""
            source = with_value(source, path, _text(value_at(source, path), before, difference))
        return source

    def _meant(self, spelling: str) -> str:
        number = self._network.find_skill(spelling)
        return "" if number is None else self._network.skill_names[number]

    def _level(self, weight: float | None) -> Level | None:
        if weight is None:
            return None
        if not self.skills.has_levels:
            return weight if self._repeated else 1
        if self._flags:
            return True
        if not self._named:
            return int(weight) if weight.is_integer() else float(f"{weight:.7g}")
        if not isinstance(name := self._network.level_of(weight), str):
            raise Failure(f"holds levels by name, and the network has no name for {weight:g}")
        return self._spelling(name)

    def _spelling(self, level: str) -> str:
        written = (each for doc in self.sample for each in self.skills.levels(doc.source).values())
        return next((each for each in written if str(each).casefold() == level.casefold()), level)

    def _repeats(self, sample: Sequence[Document]) -> bool:
        """Whether most of the skills that the network has at level 2 or more are written twice."""
        network, votes = self._network, 0
        for document in sample:
            if (person := network.find_person(document.person)) is None:
                continue
            row = slice(*network.skills.indptr[person : person + 2])
            high = set(network.skills.indices[row][network.skills.data[row] >= 2].tolist())
            for name, times in self.skills.levels(document.source).items():
                if network.find_skill(name) in high:
                    votes += 1 if times != 1 else -1
        return votes > 0


def _changed(before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, Any]:
    return {key: after.get(key) for key in {**before, **after} if before.get(key) != after.get(key)}


def _text(value: Any, before: Profile, difference: Difference) -> Any:
    """Apply work edits to the text field, which may hold titles, texts or members' own text."""
    values = [str(each) for each in listed(value)]
    whole = " ".join(" ".join(values).split())
    # Write a new work with the same parts (title, text, own text) as the person's other works.
    usual = [
        at
        for at in range(3)
        if any(
            (part := _parts(w, before.id)[at]) and " ".join(part.split()) in whole
            for w in before.works
        )
    ]
    for work in difference.lost_works:
        for part in filter(None, _parts(work, before.id)):
            _take_out(values, " ".join(part.split()))
    for work in difference.new_works:
        parts = _parts(work, before.id)
        values.append(
            " ".join(filter(None, [parts[at] for at in usual])) or " ".join(parts).strip()
        )
    return "\n".join(values) if isinstance(value, str) else list(filter(None, values))


def _parts(work: Work, person: str) -> tuple[str, str, str]:
    return work.title, work.text, work.members.get(person, "")


def _take_out(values: list[str], part: str) -> None:
    """Remove `part` once, from the shortest value containing it: one title may contain another."""
    spaced = [" ".join(each.split()) for each in values]
    if holding := [at for at, each in enumerate(spaced) if part in each]:
        at = min(holding, key=lambda at: len(spaced[at]))
        values[at] = spaced[at].replace(part, "", 1).strip()
