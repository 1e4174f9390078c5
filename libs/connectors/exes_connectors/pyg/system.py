"""A user's own PyG module as a system, run unchanged on the CPU or a GPU."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from exes_client.errors import BadInput
from exes_client.schemas.connections import Code
from exes_connectors.code_system import CodeSystem
from exes_connectors.pyg.model import Model
from exes_connectors.pyg.parity import Parity, check_parity, collaboration_samples, skill_samples
from exes_connectors.pyg.passes import Control, Record, Recording, Replay, Runner
from exes_connectors.pyg.rounding import safe_gap, too_close
from exes_connectors.views import NetworkView
from exes_core.arrays import Floats, Ints
from exes_core.definitions import SystemInputs
from exes_core.edits import COLLABORATIONS, NOBODY, SKILLS, EditTable
from exes_core.edits.dispatch import edited_query
from exes_core.edits.family import Family
from exes_core.inquiry import Inquiry, Query
from exes_core.probes import Outcomes, Probes
from exes_core.ranking.scores import outcome_of_scores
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

    Only `probe` recomputes changed rows, since only it knows whose ranks rounding must not move.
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
        # A mask does not show how near a choice was, so a team always takes a whole pass.
        if probes.reference or self.traits.forms_teams or not len(probes):
            return super().probe(inquiry, probes)
        self.traits.admit(probes.sets)
        rows, whole = [], super().probe
        for number, people in enumerate(probes.people):
            quick = self._quick(inquiry, probes.sets.edits(number), people, probes.top)
            rows.append(whole(inquiry, probes.take(np.array([number]))) if quick is None else quick)
        return Outcomes.join(rows)

    def _quick(self, inquiry: Inquiry, edits: EditTable, people: Ints, top: int) -> Outcomes | None:
        """From changed rows alone, or None where a whole pass might rank otherwise."""
        query, families = edited_query(inquiry.query, edits), _families(edits)
        if not (families and self.can_score(query)):
            return None
        parities = [self._parity(family, query) for family in families]
        if not (trusted := frozenset.intersection(*(each.trusted for each in parities))):
            return None
        replay = Replay(self._record(query), trusted)
        if (found := self._attempt(query, edits, replay)) is None:
            return None
        scores = self._checked(_floats(found)).values
        eligible = inquiry.eligible(self.network.n_people)
        outcome = outcome_of_scores(scores, eligible, people, top)
        if replay.reached is None:
            return outcome
        # Those whom the edits do not reach keep the very scores of a whole pass, ties included.
        inexact = replay.reached | (scores != _floats(self.call(partial(self._before, query))))
        watched = np.r_[people[people != NOBODY], outcome.listed_for(0)]
        # However small a cosine is, it is rounded as a sum over vectors of length 1.
        size = np.abs(scores).max() if self._model.takes_query else 1.0
        error = max(each.error for each in parities)
        if not too_close(scores, eligible, inexact, watched, size * safe_gap(error, found.dtype)):
            return outcome
        # Edits of collaborations change the parts' shapes, so they have no control.
        return (
            outcome if families == [SKILLS] and not error and self._bitwise(query, replay) else None
        )

    def _bitwise(self, query: Query, replay: Replay) -> bool:
        control = Control(replay)
        return self._attempt(query, _NO_EDITS, control) is not None and control.passed

    def _parity(self, family: Family, query: Query) -> Parity:
        if family not in self._parities:
            samples, run = (
                list(_SAMPLES[family](self.network, query)),
                partial(self._attempt, query),
            )
            self._parities[family] = check_parity(self._record(query), samples, run)
        return self._parities[family]

    def _attempt(self, query: Query, edits: EditTable, runner: Runner) -> Tensor | None:
        """None if the module raises, which a whole pass then reports if the fault is its own."""

        def scores() -> Tensor | None:
            try:
                return self._model.scores(self._model.output(edits, query, runner), query)
            except Exception:
                return None

        return self.call(scores)

    def _exact(self, edits: EditTable, query: Query, afresh: bool) -> Tensor:
        """Keyword edits leave people's embeddings as they are."""
        if afresh or _families(edits) or self._model.takes_query:
            return self._model.scores(self._model.output(edits, query), query)
        return self._before(query)

    def _before(self, query: Query) -> Tensor:
        return self._model.scores(self._baseline(query).output, query)

    def _record(self, query: Query) -> Record:
        return self.call(partial(self._baseline, query)).record

    def _baseline(self, query: Query) -> Baseline:
        key, kept = self._model.depends_on(query), self._baselines
        if (baseline := kept.pop(key, None)) is None:
            recording = Recording()
            output = self._model.output(_NO_EDITS, query, recording)
            baseline = Baseline(output, recording.record)
        kept[key] = baseline
        if len(kept) > _BASELINES_KEPT:
            del kept[next(iter(kept))]
        return baseline


def _families(edits: EditTable) -> list[Family]:
    return [family for family in _SAMPLES if edits.among(family.operations).any()]


def _floats(scores: Tensor) -> Floats:
    return np.asarray(scores.double().cpu())
