"""Let any system be asked about works, text and attributes, whether or not it takes such edits.

A work edit also reaches it as the skill and collaboration edits that follow. A phrase edit reaches
it as a shorter text, or as fewer keywords. An attribute edit can change who passes the filters.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from exes_core.edits import ATTRIBUTES, KEYWORDS, TEXT, WORKS, EditTable, SetRows
from exes_core.edits.dispatch import with_implied
from exes_core.inquiry import Inquiry, Query
from exes_core.probes import Outcomes, Probes
from exes_core.screening import Screening
from exes_core.systems import System

_ADAPTED = frozenset({WORKS, ATTRIBUTES, TEXT})
_OPERATIONS = [op for family in _ADAPTED for op in family.operations]


class Adapted:
    def __init__(self, inner: System, screening: Screening, query: Query) -> None:
        self.inner, self._screening, self._network = inner, screening, screening.network
        own = inner.traits
        self._read = {f for f in own.families if not own.responds_to.isdisjoint(f.operations)}
        indirect = {
            WORKS: not self._read.isdisjoint(WORKS.implies),
            TEXT: own.reads_text or (query.from_text and KEYWORDS in self._read),
            ATTRIBUTES: bool(screening.filters),
        }
        heeded = {op for family in _ADAPTED if indirect[family] for op in family.operations}
        ignored = (own.ignores | set(_OPERATIONS)) - own.responds_to - (heeded - own.ignores)
        self.traits = replace(own, families=own.families | _ADAPTED, ignores=ignored)
        self._rewords = own.reads_text and TEXT not in own.families

    def probe(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        if not probes.sets.table.among(_OPERATIONS).any():
            return self.inner.probe(inquiry, probes)
        self.traits.admit(probes.sets)
        edits = with_implied(self._network, inquiry.query, probes.sets.flat(), self._read)
        taken = edits.of(op for family in self.inner.traits.families for op in family.operations)
        probes = replace(probes, sets=taken.gathered(len(probes)))
        groups = self._by_inquiry(inquiry, edits, len(probes))
        if len(groups) == 1:
            return self.inner.probe(next(iter(groups)), probes)
        return Outcomes.of_groups(
            (numbers, self.inner.probe(each, probes.take(np.array(numbers))))
            for each, numbers in groups.items()
        )

    def _by_inquiry(self, inquiry: Inquiry, edits: SetRows, count: int) -> dict[Inquiry, list[int]]:
        """The sets, by what they make of the question itself."""
        changed: dict[int, Inquiry] = {}
        for number, table in edits.of(TEXT.operations * self._rewords).by_set():
            changed[number] = replace(inquiry, query=TEXT.edit_query(inquiry.query, table))
        for number, table in edits.of(
            ATTRIBUTES.operations * bool(self._screening.filters)
        ).by_set():
            changed[number] = self._screened(changed.get(number, inquiry), table)
        if not changed:
            return {inquiry: []}
        groups = defaultdict(list)
        for number in range(count):
            groups[changed.get(number, inquiry)].append(number)
        return groups

    def _screened(self, inquiry: Inquiry, edits: EditTable) -> Inquiry:
        """A leader stays, since an explanation never changes who leads."""
        eligible = inquiry.eligible(self._network.n_people).copy()
        for person in set(edits.person.tolist()) - {inquiry.leader}:
            labels = {each.target: int(each.weight) - 1 for each in edits if each.person == person}
            passes = not self._screening.failed_by(person, labels)
            eligible[person] = passes and self._screening.is_listed(person)
        return replace(inquiry, eligible_bits=np.packbits(eligible).tobytes())


def innermost(system: System) -> System:
    return system.inner if isinstance(system, Adapted) else system
