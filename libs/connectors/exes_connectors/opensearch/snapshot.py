"""Answer probes from one state of the live index, keeping what was fetched from it.

An edit moves everyone's score a little, since it shifts the term statistics. The shift has a bound,
so only those whose live scores are that near to a score that matters are scored again.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import inf
from time import monotonic
from typing import Any

import numpy as np
import orjson
from cachetools import LRUCache

from exes_client.schemas.connections import Endpoint
from exes_connectors.opensearch.analysis import Edited
from exes_connectors.opensearch.cluster import Cluster, Json
from exes_connectors.opensearch.editing import Editor
from exes_connectors.opensearch.index import Document, LiveIndex
from exes_connectors.opensearch.rescoring import Copy, Rescorer
from exes_connectors.opensearch.results import (
    Results,
    fetch_down_to,
    fetch_places,
    look_up,
)
from exes_connectors.opensearch.statistics import Shift, Statistics
from exes_connectors.scorer.profiles import EditedProfile, Profiles
from exes_core.arrays import Bools, Ints
from exes_core.interrupts import checkpoint
from exes_core.probes import STRANGER
from exes_core.ranking.ranker import Scores

_QUERIES_KEPT = 16
_WITNESSES = 2
_MOST_NAMED = 2000
"""Up to this many eligible people are named in the query, which spares listing the others."""


@dataclass
class Variant:
    query: Json
    changes: list[bytes]
    """Of each profile that its edits reach."""
    people: Ints
    """Whose scores are wanted."""


@dataclass
class _Search:
    """What is known of one query."""

    results: Results
    rescorer: Rescorer | None = None
    copies: dict[bytes, Copy | None] = field(default_factory=dict)
    """By a profile's changes. None if they leave the document as it is."""


@dataclass
class _Probe:
    search: _Search
    variant: Variant
    copies: list[Copy] = field(default_factory=list)
    shift: Shift = field(default_factory=Shift)
    scores: dict[str, float | None] = field(default_factory=dict)
    """Of those edited or asked about."""
    bands: list[tuple[float, float]] = field(default_factory=list)
    """The ranges of live scores within which the order may differ."""


class Snapshot:
    """For one thread at a time."""

    def __init__(
        self, cluster: Cluster, endpoint: Endpoint, profiles: Profiles, state: Any
    ) -> None:
        self.state, self.taken = state, monotonic()
        self.index = LiveIndex(cluster, endpoint.index or "", endpoint.id_field)
        self._endpoint, self._profiles, self._roster = endpoint, profiles, profiles.roster
        self._statistics = Statistics(self.index)
        self._searches = LRUCache[tuple[bytes, bytes], _Search](_QUERIES_KEPT)
        self._documents: dict[str, Document | None] = {}
        self._editor: Editor | None = None

    @property
    def editor(self) -> Editor:
        self._editor = self._editor or Editor(self._endpoint, self.index, self._profiles.network)
        return self._editor

    def scores(
        self, variants: Sequence[Variant], eligible: Bools, closed: bool, top: int, ranks: bool
    ) -> Iterator[Scores]:
        """Good for the first `top` places, the scores of each variant's people and, with `ranks`,
        their ranks. Others may be left out, or keep their live scores."""
        named = closed and eligible.sum() <= _MOST_NAMED
        probes = self._probes(variants, np.flatnonzero(eligible) if named else None)
        by_search = defaultdict(list)
        for probe in probes:
            by_search[probe.search.results].append(probe)
        for group in by_search.values():
            self._edit(group)
        places = {r: top + max(len(p.copies) for p in group) for r, group in by_search.items()}
        if top or ranks:
            fetch_places(self.index, places, eligible, 1 if named else max(eligible.mean(), 1e-3))
        look_up(self.index, {r: self._asked(group) for r, group in by_search.items()})
        for group in by_search.values():
            if rescorer := group[0].search.rescorer:
                rescorer.explain(self._asked([probe for probe in group if probe.copies]))
        for probe in probes:
            self._place(probe, eligible, top, ranks)
        floors = {
            results: min((low for probe in group for low, _ in probe.bands), default=inf)
            for results, group in by_search.items()
        }
        fetch_down_to(self.index, floors)
        for group in by_search.values():
            if rescorer := group[0].search.rescorer:
                near = {at for probe in group for at in self._near(probe, eligible, closed)}
                rescorer.explain(group[0].search.results.ids[at] for at in near)
        return (self._scores(probe, eligible, closed) for probe in probes)

    def check_parity(self, query: Json) -> bool:
        """False if the query matches nobody whom the network has, and so shows nothing."""
        rescorer = Rescorer(self.index, self._statistics, query)
        if documents := self._fetch([p for p in rescorer.first if p in self._roster.numbers]):
            rescorer.copies([], documents)
        return bool(documents)

    def _probes(self, variants: Sequence[Variant], named: Ints | None) -> list[_Probe]:
        within = None if named is None else self._ids(named)
        found, probes = {}, []
        for variant in variants:
            key = orjson.dumps(variant.query), b"*" if named is None else named.tobytes()
            if key not in found:
                results = Results(self.index, self._roster.numbers, variant.query, within)
                found[key] = self._searches.setdefault(key, _Search(results))
            probes.append(_Probe(found[key], variant))
        return probes

    def _edit(self, probes: list[_Probe]) -> None:
        """Give these probes of one query their edited documents."""
        search, differences = probes[0].search, {}
        for changes in {
            c for probe in probes for c in probe.variant.changes
        } - search.copies.keys():
            after = EditedProfile(self._profiles, changes)
            before = self._profiles[self._roster.numbers[after.id]]
            differences[changes] = before, self.editor.difference(before, after)
        self._fetch([before.id for before, difference in differences.values() if difference])
        edited = {}
        for changes, (before, difference) in differences.items():
            if difference and (document := self._documents[before.id]):
                source = self.editor.edited(document, before, difference)
                if source != document.source:
                    edited[changes] = Edited(document, source)
        copies: dict[bytes, Copy | None] = dict.fromkeys(differences)
        if edited:
            search.rescorer = search.rescorer or Rescorer(
                self.index, self._statistics, search.results.query
            )
            # Never a stranger, who may be someone who was erased.
            first = [person for person in search.rescorer.first if person in self._roster.numbers]
            made = search.rescorer.copies(list(edited.values()), self._fetch(first[:_WITNESSES]))
            copies.update(zip(edited, made, strict=True))
        search.copies |= copies
        for probe in probes:
            probe.copies = list(filter(None, map(search.copies.get, probe.variant.changes)))
            probe.shift = Shift.total([copy.shift for copy in probe.copies])

    def _place(self, probe: _Probe, eligible: Bools, top: int, ranks: bool) -> None:
        """Score those edited or asked about, and find whom they could pass or be passed by."""
        results, rescorer, asked = probe.search.results, probe.search.rescorer, self._asked([probe])
        low, high = 1.0, 1.0
        if rescorer and probe.copies:
            trees = {p: rescorer.trees[p] for p in asked} | {c.person: c.tree for c in probe.copies}
            probe.scores = {
                p: rescorer.score(t, probe.shift) if t else None for p, t in trees.items()
            }
            low, high = rescorer.bounds(probe.shift)
        else:
            probe.scores = {person: results.known[person] for person in asked}
        for person in asked if ranks else ():
            if (score := probe.scores[person]) is not None and eligible[
                self._roster.numbers[person]
            ]:
                probe.bands.append((score / high, score / low))
        if top:
            probe.bands.append(
                (results.score_at(top + len(probe.copies), eligible) * low / high, inf)
            )

    def _near(self, probe: _Probe, eligible: Bools, closed: bool) -> list[int]:
        """The places in the live list that have to be scored again."""
        results, rescorer = probe.search.results, probe.search.rescorer
        weighed = any(copy.tree and copy.tree.matches() for copy in probe.copies)
        if not rescorer or not (probe.shift.fields or weighed):
            return []
        near = np.zeros(len(results.ids), bool)
        for low, high in probe.bands:
            near |= (results.scores >= low) & (results.scores <= high)
        near &= np.where(results.people == STRANGER, not closed, eligible[results.people])
        return [at for at in np.flatnonzero(near).tolist() if results.ids[at]]

    def _scores(self, probe: _Probe, eligible: Bools, closed: bool) -> Scores:
        checkpoint()
        results, rescorer = probe.search.results, probe.search.rescorer
        listed = results.scores.copy()
        for at in self._near(probe, eligible, closed):
            if (
                rescorer
                and results.ids[at] not in probe.scores
                and (tree := rescorer.trees[results.ids[at]])
            ):
                listed[at] = rescorer.score(tree, probe.shift)
        ours = results.people != STRANGER
        values, ranked = np.zeros(len(eligible)), np.zeros(len(eligible), bool)
        values[results.people[ours]], ranked[results.people[ours]] = listed[ours], True
        for person, score in probe.scores.items():
            number = self._roster.numbers[person]
            values[number], ranked[number] = score or 0.0, score is not None
        return Scores(values, ranked, strangers=listed[~ours].tolist())

    def _fetch(self, people: Sequence[str]) -> list[Document]:
        missing = sorted(set(people) - self._documents.keys())
        found = {document.person: document for document in self.index.documents(missing)}
        self._documents |= {person: found.get(person) for person in missing}
        return list(filter(None, map(self._documents.get, people)))

    def _asked(self, probes: Sequence[_Probe]) -> set[str]:
        return {person for probe in probes for person in self._ids(probe.variant.people)}

    def _ids(self, people: Ints) -> list[str]:
        return [self._roster.people[person] for person in people.tolist()]
