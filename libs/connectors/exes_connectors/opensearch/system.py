"""An OpenSearch index and a search template, as a ranker."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import inf
from time import monotonic

import numpy as np

from exes_client.errors import BadInput
from exes_client.schemas.connections import Endpoint
from exes_connectors.opensearch.cluster import Cluster
from exes_connectors.opensearch.errors import Failure
from exes_connectors.opensearch.index import state_of
from exes_connectors.opensearch.scratch import ABANDONED_SECONDS, sweep
from exes_connectors.opensearch.snapshot import Snapshot, Variant, Wanted
from exes_connectors.opensearch.template import Template
from exes_connectors.opensearch.verifying import verify
from exes_connectors.scorer.profiles import Profiles, changed_profiles
from exes_connectors.system import ConnectedSystem
from exes_core.arrays import Bools, Ints
from exes_core.definitions import SystemInputs
from exes_core.edits import ATTRIBUTES, COLLABORATIONS, NOBODY, WORKS, EditSets, EditTable
from exes_core.edits.dispatch import edited_query
from exes_core.inquiry import Inquiry
from exes_core.probes import Probes
from exes_core.ranking.ranker import Scores, ScoringRanker
from exes_core.ranking.rows import wants_order_only

_SETS_AT_ONCE = 256
_TRUSTED_SECONDS = 20
"""Snapshots expire, since a query that reads the clock changes without any write."""
_SWEEP_SECONDS = 60
_ATTEMPTS = 3


class OpenSearchSystem(ConnectedSystem, ScoringRanker):
    def __init__(self, name: str, endpoint: Endpoint, loaded: object, inputs: SystemInputs) -> None:
        if endpoint.forms_teams or endpoint.needs_leader:
            raise BadInput(f"OpenSearch ranks. For a team, name {name!r} as the `ranker`.")
        if inputs.stored_as is None:
            raise BadInput(f"{name!r} runs elsewhere, so it knows only stored networks.")
        ConnectedSystem.__init__(self, name, endpoint, inputs.network)
        held = [ATTRIBUTES] * bool(self.network.attributes) + [WORKS] * bool(endpoint.text_field)
        unread = () if endpoint.collaborators_field else COLLABORATIONS.operations
        families = self.traits.families.union(held if endpoint.families is None else ())
        traits = replace(self.traits, families=families, ignores=self.traits.ignores.union(unread))
        ScoringRanker.__init__(self, self.network, traits)
        self._endpoint, self._cluster = endpoint, Cluster(endpoint)
        self._template = Template(endpoint.template or "", endpoint.id_field)
        self._profiles = Profiles(self.network, self.roster)
        self._idle: list[Snapshot] = []
        self._swept = -inf

    def verify(self) -> None:
        try:
            snapshot = Snapshot(self._cluster, self._endpoint, self._profiles, None)
            self._sweep()
            verify(snapshot, self._endpoint, self._template, self.network)
        except Failure as failure:
            raise BadInput(failure.in_full(repr(self.name))) from None

    def score(
        self, inquiry: Inquiry, variants: list[EditTable], reference: bool
    ) -> Iterable[Scores]:
        everyone = range(self.network.n_people)
        for edits in variants:
            probes = Probes.about(everyone, EditSets.single(edits), reference=reference)
            yield from self._batch(inquiry, probes)

    def scored(
        self, inquiry: Inquiry, probes: Probes
    ) -> Iterator[tuple[Ints, EditTable, Scores, Bools]]:
        """Fetches only what the probes ask for, and not everyone's score."""
        self.traits.admit(probes.sets)
        eligible, every = inquiry.eligible(self.network.n_people), np.arange(len(probes))
        for numbers in np.split(every, every[_SETS_AT_ONCE::_SETS_AT_ONCE]):
            found = self._batch(inquiry, probes.take(numbers))
            for number, scores in zip(numbers.tolist(), found, strict=True):
                yield (
                    every[number, None],
                    probes.sets.edits(number),
                    scores,
                    eligible & scores.ranked,
                )

    def _batch(self, inquiry: Inquiry, probes: Probes) -> Iterator[Scores]:
        count = self.network.n_people
        try:
            variants = self._variants(inquiry, probes)
            snapshot, found = self._answer(inquiry, probes, list(filter(None, variants)))
            for variant in variants:
                yield next(found) if variant else Scores(np.zeros(count), False)
        except Failure as failure:
            raise self.fault(str(failure).rstrip("?")) from None
        self._idle[:] = [snapshot]

    def _variants(self, inquiry: Inquiry, probes: Probes) -> list[Variant | None]:
        """A variant for each edit set, or None if the set leaves nothing to search for."""
        queries = [edited_query(inquiry.query, probes.sets.edits(n)) for n in range(len(probes))]
        bodies = {
            query: self._template.query(self.query_view(inquiry, query))
            for query in set(queries)
            if self.can_score(query)
        }
        variants = [
            Variant(bodies[query], [], people[people != NOBODY]) if query in bodies else None
            for query, people in zip(queries, probes.people, strict=True)
        ]
        # Even someone who cannot be picked counts in the term statistics.
        everyone = np.ones(self.network.n_people, bool)
        numbers, _, changes = changed_profiles(self.network, probes.sets, everyone)
        for number, each in zip(numbers.tolist(), changes, strict=True):
            if variant := variants[number]:
                variant.changes.append(each)
        return variants

    def _answer(
        self, inquiry: Inquiry, probes: Probes, variants: list[Variant]
    ) -> tuple[Snapshot, Iterator[Scores]]:
        eligible, ranks = inquiry.eligible(self.network.n_people), not wants_order_only(probes)
        wanted = Wanted(eligible, inquiry.closed, probes.top, ranks, not probes.reference)
        if any(variant.changes for variant in variants):
            self._sweep()
        attempts = _ATTEMPTS
        while True:
            snapshot, attempts = self._snapshot(probes.reference), attempts - 1
            try:
                return snapshot, snapshot.scores(variants, wanted)
            except Failure:
                # A write between two requests makes scores disagree, with no fault in the query.
                if state_of(self._cluster, snapshot.index.name) == snapshot.state:
                    raise
                if not attempts:
                    raise Failure(
                        "keeps changing while it is read. Ask when it is quieter"
                    ) from None

    def _snapshot(self, fresh: bool) -> Snapshot:
        """Reuse the cached snapshot if still valid. Popping it hides it from other threads."""
        state = state_of(self._cluster, self._endpoint.index or "")
        try:
            kept = self._idle.pop()
            if not fresh and kept.state == state and monotonic() < kept.taken + _TRUSTED_SECONDS:
                return kept
        except IndexError:
            pass
        return Snapshot(self._cluster, self._endpoint, self._profiles, state)

    def _sweep(self) -> None:
        if monotonic() > self._swept + _SWEEP_SECONDS:
            sweep(self._cluster, self._endpoint.index or "", ABANDONED_SECONDS)
            self._swept = monotonic()
