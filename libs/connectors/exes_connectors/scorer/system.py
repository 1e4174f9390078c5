"""Score everyone once for a query, and after that only the profiles that edits change."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import inf
from time import monotonic
from typing import Any

import numpy as np

from exes_client.errors import BadInput
from exes_client.schemas.connections import Declarations
from exes_connectors.scorer.profiles import EditedProfile, Profile, Profiles, changed_profiles
from exes_connectors.system import ConnectedSystem
from exes_connectors.views import Query as QueryView
from exes_core import inquiry as inquiries
from exes_core.arrays import Floats, Ints, offsets_of
from exes_core.edits import EditSets, EditTable
from exes_core.edits.dispatch import edited_network, edited_query
from exes_core.inquiry import Inquiry
from exes_core.probes import Outcomes, Probes
from exes_core.ranking.ranker import Rescoring, Scores, ScoringRanker

_TRUSTED_SECONDS = 1.0
_ROUNDING = 1e-4
"""Of the largest score. A neural model's last digits depend on how its batch is padded."""
_MOST_EDITED = 200_000
_SCORES_KEPT = 8_000_000


class _Known:
    """The scores for one query."""

    def __init__(self, people: int) -> None:
        self.unedited = np.full(people, np.nan)
        self.edited: dict[bytes, float] = {}
        self.tested_at = -inf


class ScorerSystem(ConnectedSystem, ScoringRanker):
    """A subclass supplies `ask`."""

    def start(self, declared: Declarations) -> None:
        if declared.forms_teams or declared.needs_leader:
            raise BadInput(f"A scorer ranks. For a team, name {self.name!r} as the `ranker`.")
        ScoringRanker.__init__(self, self.network, self.traits)
        self.profiles, count = Profiles(self.network, self.roster), self.network.n_people
        self._known = lru_cache(max(4, min(32, _SCORES_KEPT // count)))(lambda query: _Known(count))

    @abstractmethod
    def ask(self, profiles: Sequence[Profile], query: QueryView) -> Floats:
        """The scorer's number for each, in as many calls as that takes."""

    def score_unedited(self, people: Ints, query: QueryView) -> Floats:
        return self.ask([self.profiles[person] for person in people.tolist()], query)

    def checked(self, answer: Any, profiles: Sequence[Profile]) -> Floats:
        try:
            scores = np.asarray(answer, np.float64)
        except (TypeError, ValueError, RuntimeError):
            raise self.fault("answered something other than a list of numbers") from None
        if scores.shape != (len(profiles),):
            raise self.fault(
                f"answered scores of shape {scores.shape} for {len(profiles)} profiles"
            )
        if len(bad := np.flatnonzero(~np.isfinite(scores))):
            raise self.fault(f"gave {profiles[bad[0]].id!r} the score {scores[bad[0]]}")
        return scores

    def probe(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        if self.can_score(inquiry.query) and self._contradiction(inquiry, probes.reference):
            # The scorer may have been replaced since those scores were kept.
            self._known.cache_clear()
            self.forget()
            if found := self._contradiction(inquiry, True):
                raise self.fault(
                    f"{found}. A score must depend only on its own profile and the query. "
                    "Connect a system that compares people with `function` or `url`"
                )
        return super().probe(inquiry, probes)

    def score(
        self, inquiry: Inquiry, variants: list[EditTable], reference: bool
    ) -> Iterator[Scores]:
        eligible = inquiry.eligible(self.network.n_people)
        for edits in variants:
            query = edited_query(inquiry.query, edits)
            scores = self._unedited_scores(inquiry, query)
            if len(people := changed_profiles(self.network, EditSets.single(edits), eligible)[1]):
                edited = Profiles(edited_network(self.network, edits), self.roster)
                profiles = [edited[person] for person in people.tolist()]
                scores[people] = self.ask(profiles, self.query_view(inquiry, query))
            yield Scores(scores)

    def rescore(self, inquiry: Inquiry, sets: EditSets) -> Rescoring:
        eligible, known = inquiry.eligible(self.network.n_people), self._known(inquiry.query)
        numbers, people, changes = changed_profiles(self.network, sets, eligible)
        if len(scores := known.edited) > _MOST_EDITED:
            scores = known.edited = {}
        new = [each for each in dict.fromkeys(changes) if each not in scores]
        profiles = [EditedProfile(self.profiles, each) for each in new]
        found = self.ask(profiles, self.query_view(inquiry, inquiry.query))
        scores.update(zip(new, found.tolist(), strict=True))
        offsets = offsets_of(np.bincount(numbers, minlength=len(sets)))
        return Rescoring(offsets, people, np.array([scores[each] for each in changes], np.float64))

    def _unedited_scores(self, inquiry: Inquiry, query: inquiries.Query) -> Floats:
        """Nobody is scored unless they can be picked."""
        eligible, scores = inquiry.eligible(self.network.n_people), self._known(query).unedited
        if len(missing := np.flatnonzero(eligible & np.isnan(scores))):
            scores[missing] = self.score_unedited(missing, self.query_view(inquiry, query))
        return np.where(eligible, scores, 0)

    def _contradiction(self, inquiry: Inquiry, always: bool) -> str | None:
        """Score the best, a middling and the worst profile again, each alone."""
        known = self._known(inquiry.query)
        if not always and monotonic() < known.tested_at + _TRUSTED_SECONDS:
            return None
        people = np.flatnonzero(inquiry.eligible(self.network.n_people))
        scores, firsts = np.unique(self.unedited(inquiry).values[people], return_index=True)
        query = self.query_view(inquiry, inquiry.query)
        for at in sorted({0, len(scores) // 2, len(scores) - 1}):
            alone = self.ask([self.profiles[int(people[firsts[at]])]], query)[0]
            if abs(alone - scores[at]) > _ROUNDING * np.abs(scores).max():
                return f"gave a profile {scores[at]:.6g} among others, and {alone:.6g} alone"
        known.tested_at = monotonic()
        return None
