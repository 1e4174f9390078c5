"""A user's own PyG module as a system, run unchanged on the CPU or a GPU."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import lru_cache, partial
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from exes_client.errors import BadInput
from exes_client.schemas.connections import Code
from exes_connectors.code_system import CodeSystem
from exes_connectors.pyg.batches import Batches
from exes_connectors.pyg.bounds import CheckedBounds
from exes_connectors.pyg.model import Model
from exes_connectors.pyg.parity import (
    Parity,
    check_parity,
    collaboration_samples,
    keeps_copies_apart,
    skill_samples,
)
from exes_connectors.pyg.passes import Control, Record, Recording, Replay, Runner
from exes_connectors.pyg.rounding import Estimate, safe_gap
from exes_connectors.views import NetworkView
from exes_core.arrays import Floats
from exes_core.definitions import SystemInputs
from exes_core.edits import COLLABORATIONS, SKILLS, EditTable
from exes_core.edits.dispatch import edited_query
from exes_core.edits.family import Family
from exes_core.inquiry import Inquiry, Query
from exes_core.probes import Outcomes, Probes
from exes_core.systems import Traits

_SAMPLES = {SKILLS: skill_samples, COLLABORATIONS: collaboration_samples}
_BASELINES_KEPT = 4
_NO_EDITS = EditTable.join([])


class Baseline(NamedTuple):
    """A whole pass over the unedited network."""

    output: Tensor
    record: Record


class ModuleSystem(CodeSystem):
    """Wraps `forward(x, edge_index)`, which embeds nodes, or `forward(x, edge_index, query)`.

    In the first form the query is embedded as a person without collaborators, and people score
    their cosine to it. The second form returns the scores itself or, for a team, a mask.

    Only `probe` recomputes changed rows or batches variants, since only it knows whose ranks
    rounding must not move. A near tie in a batch is repeated alone, and then as a whole pass.
    """

    def __init__(self, name: str, code: Code, loaded: object, inputs: SystemInputs) -> None:
        super().__init__(name, code, loaded, inputs)
        network, module, device = self.network, self.loaded, code.device
        if not isinstance(module, torch.nn.Module):
            module = self.call(partial(module, NetworkView(network, self.roster)))
        self._model = Model(self.call(lambda: module.to(device).eval()), network, device)
        if code.forms_teams and not self._model.takes_query:
            raise BadInput(f"To form teams, {name!r} needs forward(x, edge_index, query).")
        self._baselines: dict[object, Baseline] = {}
        self._parities: dict[Family, Parity] = {}
        self._unedited_scores = lru_cache(_BASELINES_KEPT)(
            lambda query: _floats(self.call(partial(self._before, query)))
        )
        self._batches = Batches(self._model.inputs.device)
        self._keeps_copies_apart: bool | None = None
        self.traits = replace(self.traits, families=self.traits.families & Traits.families)

    def can_score(self, query: Query) -> bool:
        return bool(len(query.known_skills(self.network)))

    def answers(
        self, inquiry: Inquiry, variants: list[EditTable], reference: bool
    ) -> Iterator[Any]:
        for edits in variants:
            query = edited_query(inquiry.query, edits)
            answer: Any = _floats(self.call(partial(self._exact, edits, query, reference)))
            if self.traits.forms_teams:
                picked = (answer > 0) & inquiry.eligible(self.network.n_people)
                answer = [self.roster.people[person] for person in np.flatnonzero(picked)]
            yield answer

    def probe(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        # A team mask does not show how close a choice was, so teams always take a full pass.
        if probes.reference or self.traits.forms_teams or not len(probes):
            return super().probe(inquiry, probes)
        self.traits.admit(probes.sets)
        groups: dict[tuple[Query, tuple[Family, ...]], list[int]] = defaultdict(list)
        for number in range(len(probes)):
            edits = probes.sets.edits(number)
            groups[edited_query(inquiry.query, edits), _families(edits)].append(number)
        rows: dict[int, Outcomes | None] = {}
        for (query, families), numbers in groups.items():
            if families and self.can_score(query):
                quick = self._quick(inquiry, query, families, probes.take(np.array(numbers)))
                rows.update(zip(numbers, quick, strict=True))
        whole = super().probe
        return Outcomes.join(
            [rows.get(n) or whole(inquiry, probes.take(np.array([n]))) for n in range(len(probes))]
        )

    def _quick(
        self, inquiry: Inquiry, query: Query, families: tuple[Family, ...], probes: Probes
    ) -> Iterator[Outcomes | None]:
        """Each probe's outcome, or None where a whole pass might rank otherwise."""
        parity = Parity.of_all([self._parity(family, query) for family in families])
        eligible = inquiry.eligible(self.network.n_people)
        variants = [probes.sets.edits(number) for number in range(len(probes))]
        batched = self._batched(query, variants, parity)
        for edits, people, estimate in zip(variants, probes.people, batched, strict=True):
            rank = partial(Estimate.outcome, eligible=eligible, people=people, top=probes.top)
            if estimate is not None:
                outcome, is_clear = rank(estimate)
                if is_clear:
                    yield outcome
                    continue
            yield self._alone(query, edits, parity, rank)

    def _batched(
        self, query: Query, variants: list[EditTable], parity: Parity
    ) -> Iterator[Estimate | None]:
        """Batched estimates, with None for each variant that must run alone."""
        if (error := parity.batch_error) is None:
            return repeat(None, len(variants))
        record, error = self._record(query), max(error, parity.error)
        return self._batches.run(
            variants,
            lambda batch: self._estimates(query, batch, Replay(record, parity.trusted), error),
            self._model.inputs.nbytes + sum(each.nbytes for each in record.values()),
        )

    def _alone(
        self,
        query: Query,
        edits: EditTable,
        parity: Parity,
        rank: Callable[[Estimate], tuple[Outcomes, bool]],
    ) -> Outcomes | None:
        if not parity.trusted:
            return None
        replay = Replay(self._record(query), parity.trusted)
        if (found := self._estimates(query, [edits], replay, parity.error)) is None:
            return None
        outcome, is_clear = rank(found[0])
        # Collaboration edits change the subgraphs' shapes, so `Control` cannot check them.
        has_control = _families(edits) == (SKILLS,) and not parity.error
        return outcome if is_clear or (has_control and self._bitwise(query, replay)) else None

    def _estimates(
        self, query: Query, variants: Sequence[EditTable], replay: Replay, error: float
    ) -> list[Estimate] | None:
        if (found := self._attempt(query, variants, replay)) is None:
            return None
        scores = _floats(found)
        if not np.isfinite(scores).all():  # Leave it to a full pass, which names the person.
            return None
        if replay.reached is None:
            inexact = np.full(scores.shape, len(variants) > 1)
        else:
            # People whom the edits do not reach keep exactly their full-pass scores, ties included.
            inexact = replay.reached.cpu().numpy().reshape(scores.shape)
            moved = scores != self._unedited_scores(query)
            # If an unreached score moved, the tracking missed something: mark every score inexact.
            inexact = inexact | (moved & ~inexact).any(axis=1, keepdims=True)
        # A cosine's rounding error scales with its unit vectors, not with its own size.
        sizes = np.abs(scores).max(axis=1) if self._model.takes_query else np.ones(len(scores))
        return list(
            map(Estimate, scores, inexact, sizes * safe_gap(error, found.dtype), strict=True)
        )

    def _bitwise(self, query: Query, replay: Replay) -> bool:
        control = Control(replay)
        return self._attempt(query, [_NO_EDITS], control) is not None and control.passed

    def _parity(self, family: Family, query: Query) -> Parity:
        if family not in self._parities:
            samples = list(_SAMPLES[family](self.network, query))
            record, run = self._record(query), partial(self._attempt, query, checked=True)
            if self._keeps_copies_apart is None:
                self._keeps_copies_apart = self._batches.enabled and keeps_copies_apart(
                    self.network, self.call(partial(self._before, query)), run
                )
            self._parities[family] = check_parity(record, samples, run, self._keeps_copies_apart)
        return self._parities[family]

    def _attempt(
        self,
        query: Query,
        variants: Sequence[EditTable],
        runner: Runner | None,
        checked: bool = False,
    ) -> Tensor | None:
        """A row of scores for each variant, or None if the module raises.

        A real error in the module is reported by the full pass that follows.
        """

        def scores() -> Tensor | None:
            try:
                with CheckedBounds() if checked else nullcontext():
                    found = self._model.scores(self._model.output(variants, query, runner), query)
                scores_all = found.shape == (len(variants) * self.network.n_people,)
            except Exception:
                return None
            return found.reshape(len(variants), -1) if scores_all else None

        return self.call(scores)

    def _exact(self, edits: EditTable, query: Query, afresh: bool) -> Tensor:
        """Full-pass scores. Keyword edits leave embeddings unchanged, so reuse the baseline."""
        if afresh or _families(edits) or self._model.takes_query:
            return self._model.scores(self._model.output([edits], query), query)
        return self._before(query)

    def _before(self, query: Query) -> Tensor:
        return self._model.scores(self._baseline(query).output, query)

    def _record(self, query: Query) -> Record:
        return self.call(partial(self._baseline, query)).record

    def _baseline(self, query: Query) -> Baseline:
        key, kept = self._model.depends_on(query), self._baselines
        if (baseline := kept.pop(key, None)) is None:
            recording = Recording()
            output = self._model.output([_NO_EDITS], query, recording)
            baseline = Baseline(output, recording.record)
        kept[key] = baseline
        if len(kept) > _BASELINES_KEPT:
            del kept[next(iter(kept))]
        return baseline


def _families(edits: EditTable) -> tuple[Family, ...]:
    return tuple(family for family in _SAMPLES if edits.among(family.operations).any())


def _floats(scores: Tensor) -> Floats:
    return np.asarray(scores.cpu().double())
