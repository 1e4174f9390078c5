"""What a scorer is given: one person's record, with a probe's edits applied."""

import struct
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np

from exes_connectors.views import NetworkView, Roster, Work
from exes_core.arrays import Bools, Ints, gather_runs
from exes_core.attributes import Value
from exes_core.edits import (
    ADD_COLLABORATION,
    ADD_WORK,
    ATTRIBUTES,
    COLLABORATIONS,
    REMOVE_WORK,
    SKILLS,
    EditSets,
)
from exes_core.edits.dispatch import on_query
from exes_core.edits.family import Family
from exes_core.edits.table import Row
from exes_core.network import Network
from exes_core.origin import run_numbers

_CHANGE = struct.Struct("=4if")
"""One packed change: the person whose profile changes, then the edit's four fields."""


class Profile:
    """One person's record. Treat it as read-only. Each field is built on first use."""

    def __init__(self, view: NetworkView, person: int) -> None:
        self.id, self._view = view.people[person], view

    @cached_property
    def skills(self) -> dict[str, float]:
        """Each skill that the person holds, with its weight."""
        return self._view.skills_of(self.id)

    @cached_property
    def attributes(self) -> dict[str, Value]:
        return self._view.attributes_of(self.id)

    @cached_property
    def works(self) -> list[Work]:
        return self._view.works_of(self.id)

    @cached_property
    def collaborators(self) -> list[str]:
        return self._view.collaborators_of(self.id)


class Profiles(dict[int, Profile]):
    """Profiles by person number, each built on first use."""

    def __init__(self, network: Network, roster: Roster) -> None:
        self.network, self.roster, self._view = network, roster, NetworkView(network, roster)

    def __missing__(self, person: int) -> Profile:
        return self.setdefault(person, Profile(self._view, person))


class EditedProfile(Profile):
    """A profile derived from the unedited one, which is far quicker than editing the network."""

    def __init__(self, profiles: Profiles, changes: bytes) -> None:
        self._person = _CHANGE.unpack_from(changes)[0]
        self._before, self._changes = profiles[self._person], changes
        self.id, self._network, self._roster = self._before.id, profiles.network, profiles.roster

    @cached_property
    def skills(self) -> dict[str, float]:
        skills, names, grew = self._before.skills.copy(), self._roster.skills, False
        for _, op, _, skill, weight in _CHANGE.iter_unpack(self._changes):
            if op in SKILLS.operations and weight:
                grew |= names[skill] not in skills
                skills[names[skill]] = weight
            elif op in SKILLS.operations:
                del skills[names[skill]]
        order = self._roster.skill_numbers
        return (
            {name: skills[name] for name in sorted(skills, key=order.__getitem__)}
            if grew
            else skills
        )

    @cached_property
    def attributes(self) -> dict[str, Value]:
        values: dict[str, Value | None] = {**self._before.attributes}
        for edit in self._edits(ATTRIBUTES):
            attribute = self._network.kept_attributes().numbered(edit.target)
            values[attribute.name] = attribute.value(int(edit.weight) - 1)
        return {name: value for name, value in sorted(values.items()) if value is not None}

    @cached_property
    def works(self) -> list[Work]:
        if (works := self._network.works) is None:
            return []
        edits, ids = list(self._edits()), self._roster.people
        kept = []
        for work in works.of(self._person).tolist():
            gone = {ids[e.person] for e in edits if e.op == REMOVE_WORK and e.target == work}
            if self.id not in gone:
                kept.append(self._roster.works[work].without(gone))
        return kept + [self._roster.copy(e.person, e.target) for e in edits if e.op == ADD_WORK]

    @cached_property
    def collaborators(self) -> list[str]:
        others = set(self._network.collaborators(self._person).tolist())
        for edit in self._edits(COLLABORATIONS):
            change = others.add if edit.op == ADD_COLLABORATION else others.discard
            change(edit.person + edit.target - self._person)
        return [self._roster.people[other] for other in sorted(others)]

    def _edits(self, family: Family | None = None) -> Iterator[Row]:
        edits = (Row(*change[1:]) for change in _CHANGE.iter_unpack(self._changes))
        return (edit for edit in edits if family is None or edit.op in family.operations)


def single_changes(changes: bytes) -> list[bytes]:
    """Split packed changes into single edits. Any subset, joined in order, is valid too."""
    return [changes[at : at + _CHANGE.size] for at in range(0, len(changes), _CHANGE.size)]


def changed_profiles(
    network: Network, sets: EditSets, wanted: Bools
) -> tuple[Ints, Ints, list[bytes]]:
    """For each wanted person whom an edit set affects: the set, the person and the packed changes.

    Equal changes pack to equal bytes, so they can be cache keys.
    """
    numbers, edits = sets.flat()
    own = np.flatnonzero(~on_query(edits) & (edits.op != REMOVE_WORK))
    links = np.flatnonzero(edits.among(COLLABORATIONS.operations))
    rows, people = [own, links], [edits.person[own], edits.target[links]]
    if len(leaving := np.flatnonzero(edits.op == REMOVE_WORK)):
        # A work lists its members, so removing one changes every member's profile.
        members = network.past_works().members
        offsets, ids = gather_runs(members.indptr, members.indices, edits.target[leaving])
        rows, people = [*rows, leaving[run_numbers(offsets)]], [*people, ids]
    row, person = np.concatenate(rows), np.concatenate(people).astype(np.int32)
    row, person = row[wanted[person]], person[wanted[person]]
    owners = numbers[row] << 32 | person
    cells = edits.target[row].astype(np.int64) << 35 | edits.op[row].astype(np.int64) << 28
    order = np.lexsort((cells | edits.person[row], owners))
    edits, person = edits.take(row[order]), person[order]
    columns = person, edits.op, edits.person, edits.target, edits.weight.view(np.int32)
    packed = np.column_stack(columns).astype(np.int32).tobytes()
    owners, firsts = np.unique(owners[order], return_index=True)
    bounds = (_CHANGE.size * np.append(firsts, len(order))).tolist()
    return owners >> 32, person[firsts], [packed[a:b] for a, b in pairwise(bounds)]
