"""The graph formers, whose team is a root and its cheapest paths to a holder of each keyword.

`diameter` follows RarestFirst (Lappas, Liu and Terzi, KDD 2009). `authority` minimises the sum of
distances from any root, where people of little authority lengthen a path (after Zihayat et al.,
EDBT 2017). Neither consults a ranker: ids break ties.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from threading import Condition
from typing import Self

import numpy as np
from cachetools import LRUCache, cached

from exes_core.arrays import Floats, Ints
from exes_core.definitions import SystemInputs
from exes_core.edits import ADD_KEYWORD, ADD_WORK, NOBODY, WORKS, EditSets, EditTable
from exes_core.inquiry import Inquiry, Keyword, Query
from exes_core.network import Network
from exes_core.probes import Outcomes, Probes
from exes_core.systems import Traits
from exes_teamformer.batching import in_chunks, over_spans, padded
from exes_teamformer.formers.trees.distance_fields import FAR
from exes_teamformer.formers.trees.roots import Costs, Fields, Scratch, fields_under, grow_trees
from exes_teamformer.overlay import Asked, Batch, Links, exactly, wanted_under

_HOP, _TOLL = 400, 600
"""A step costs `_HOP`, plus `_TOLL` over one more than the works of the person stepped onto."""
_CACHE_BYTES = 256 << 20
_COSTS_KEPT = 5
_CHEAP_PEOPLE = 20_000  # A probe copies a field of everyone for each keyword.


class TreeFormer:
    def __init__(self, network: Network, costs: Costs) -> None:
        self._network, self._costs = network, costs
        fields: LRUCache[object, Ints] = LRUCache(_CACHE_BYTES, lambda field: field.nbytes)
        self._field = cached(fields, condition=Condition())(self._unedited_field)
        self.traits = Traits(forms_teams=True, cheap=network.n_people <= _CHEAP_PEOPLE)

    @classmethod
    def by_diameter(cls, inputs: SystemInputs) -> Self:
        ones = np.ones(inputs.network.n_people, np.int32)
        return cls(inputs.network, Costs(ones, 0 * ones, by_radius=True))

    def probe(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        self.traits.admit(sets := probes.sets)
        adds_keywords = (sets.table.op[sets.indices] == ADD_KEYWORD).any()
        # Each added keyword brings a field of its own into memory.
        size = _CACHE_BYTES // (64 * self._network.n_people) + 1 if adds_keywords else len(probes)
        return in_chunks(partial(self._form, inquiry), probes, size)

    def _form(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        network, subjects = self._network, exactly(probes.people, np.int32)
        asked, batch = Asked.of(network, inquiry), Batch.of(probes.sets)
        known = self._known(inquiry, [] if probes.reference else _keywords_in(inquiry, probes))
        leader = NOBODY if inquiry.leader is None else int(inquiry.leader)
        limits = (leader, inquiry.team_size or network.n_people)

        def grow(start: int, stop: int) -> tuple[Ints, Ints, Floats]:
            given = (asked, Links.of(network), batch, self._costs, known, self._scratch())
            return grow_trees(*given, limits, subjects, (start, stop))

        sizes, members, margins = over_spans(grow, len(probes))
        teams, _ = padded(np.repeat(np.arange(len(probes)), sizes), members, len(probes))
        return Outcomes(teams, scores=margins)

    def _scratch(self) -> Scratch:
        count = self._network.n_people
        fees = np.full(count, FAR, np.int32)
        return Scratch(fees, np.zeros(count, bool), np.empty(count, np.int64))

    def _known(self, inquiry: Inquiry, keywords: list[Keyword]) -> Fields:
        row_of = np.full(self._network.n_skills + len(inquiry.query.unknown), -1, np.int32)
        fields = np.empty((len(keywords), self._network.n_people), np.int32)
        for row, keyword in enumerate(keywords):
            row_of[keyword.skill] = row
            fields[row] = self._field(keyword, inquiry.eligible_bits)
        return Fields(fields, row_of)

    def _unedited_field(self, keyword: Keyword, eligible_bits: bytes | None) -> Ints:
        asked = Asked.of(self._network, Inquiry(Query((keyword,)), eligible_bits))
        links, batch = Links.of(self._network), Batch.of(EditSets.single())
        fees, marks, _ = self._scratch()
        wanted = wanted_under(asked, batch, 0, marks)
        nothing = Fields(np.empty((0, 0), np.int32), np.full(keyword.skill + 1, -1, np.int32))
        return fields_under(wanted, links, batch, 0, self._costs, nothing, fees).ravel()


def _keywords_in(inquiry: Inquiry, probes: Probes) -> list[Keyword]:
    used = probes.sets.table.take(probes.sets.indices)
    added = np.unique(used.target[used.op == ADD_KEYWORD])
    return [*inquiry.query.keywords, *map(Keyword, added.tolist())]


class AuthorityFormer:
    """Authority is a count of works, so a work edit changes the costs themselves."""

    def __init__(self, inputs: SystemInputs) -> None:
        network, works = inputs.network, inputs.network.works
        copying = [person for person, _ in works.copies] if works else []
        counts = np.bincount(np.array(copying, int), minlength=network.n_people)
        counts += 0 if works is None else np.diff(works.of_people.indptr)
        self._unedited = _by_authority(network, counts, ())
        self._edited = lru_cache(_COSTS_KEPT)(partial(_by_authority, network, counts))
        self.traits = replace(self._unedited.traits, families=Traits.families | {WORKS})

    def probe(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        self.traits.admit(probes.sets)
        if not probes.sets.table.among(WORKS.operations).any():
            return self._unedited.probe(inquiry, probes)
        edits, groups = probes.sets.flat(), defaultdict(list)
        changes = {
            number: _count_changes(table) for number, table in edits.of(WORKS.operations).by_set()
        }
        for number in range(len(probes)):
            groups[changes.get(number, ())].append(number)
        rest = edits.take(~edits.table.among(WORKS.operations)).gathered(len(probes))
        probes = replace(probes, sets=rest)
        return Outcomes.of_groups(
            (
                numbers,
                (self._edited(key) if key else self._unedited).probe(
                    inquiry, probes.take(np.array(numbers))
                ),
            )
            for key, numbers in groups.items()
        )


def _count_changes(edits: EditTable) -> tuple[tuple[int, int], ...]:
    changes: Counter[int] = Counter()
    for edit in edits:
        changes[edit.person] += 1 if edit.op == ADD_WORK else -1
    return tuple(sorted(each for each in changes.items() if each[1]))


def _by_authority(network: Network, counts: Ints, changes: Sequence[tuple[int, int]]) -> TreeFormer:
    counts = counts.copy()
    for person, change in changes:
        counts[person] += change
    tolls = (_TOLL // (1 + counts)).astype(np.int32)
    return TreeFormer(network, Costs(_HOP + tolls, tolls, by_radius=False))
