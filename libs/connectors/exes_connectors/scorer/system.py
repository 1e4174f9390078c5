"""Score everyone once for a query, and after that only the profiles that edits change."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from math import inf
from time import monotonic
from typing import Any

import numpy as np

from exes_client.errors import BadInput
from exes_client.schemas.connections import Declarations
from exes_connectors.scorer.asked_skills import narrowed
from exes_connectors.scorer.lookups import Alike
from exes_connectors.scorer.profiles import EditedProfile, Profile, Profiles, changed_profiles
from exes_connectors.scorer.spot_check import SpotCheck, spot_check
from exes_connectors.system import ConnectedSystem
from exes_connectors.views import Query as QueryView
from exes_core.arrays import Floats, Ints, offsets_of
from exes_core.edits import EditSets, EditTable
from exes_core.edits.dispatch import edited_network, edited_query
from exes_core.inquiry import Inquiry
from exes_core.probes import Outcomes, Probes
from exes_core.ranking.ranker import Rescoring, Scores, ScoringRanker, by_query
from exes_core.ranking.rows import blank_rows, fill, outcomes_of
from exes_core.ranking.scores import first_ranked, outcome_of_scores

_TRUSTED_SECONDS = 1.0
_MOST_EDITED = 200_000
_SCORES_KEPT = 8_000_000
_LEAST_REDRAWN, _MOST_REDRAWN = 20, 2000
_REDRAWN_REACH = 7
"""Noise is assumed not to reorder people more than this many standard deviations apart."""
_OWN = (
    "A score must depend only on its own profile and the query. Connect a system that compares "
    "people with `function` or `url`"
)
_NARROW = "It reads more than the skills asked for, so connect it without `asked_skills_only`"


class _Known:
    """Cached scores for one query."""

    def __init__(self, people: int) -> None:
        self.unedited = np.full(people, np.nan)
        self.edited: dict[bytes, float] = {}
        self.tested_at, self.noise = -inf, 0.0


class ScorerSystem(ConnectedSystem, ScoringRanker):
    """A subclass supplies `ask`."""

    def start(self, declared: Declarations) -> None:
        if declared.forms_teams or declared.needs_leader:
            raise BadInput(f"A scorer ranks. For a team, name {self.name!r} as the `ranker`.")
        ScoringRanker.__init__(self, self.network, self.traits)
        self.profiles, count = Profiles(self.network, self.roster), self.network.n_people
        self._known = lru_cache(max(4, min(32, _SCORES_KEPT // count)))(lambda query: _Known(count))
        self.alike, self._narrows = Alike(self.network), bool(declared.asked_skills_only)

    @abstractmethod
    def ask(self, profiles: Sequence[Profile], query: QueryView) -> Floats:
        """Score the profiles, in as many calls as needed."""

    def score_unedited(self, people: Ints, query: QueryView) -> Floats:
        groups: Ints | slice = slice(None)
        if self._narrows:
            numbers = self.roster.skill_numbers
            people, groups = self.alike.groups(people, (numbers[n] for n in query if n in numbers))
        return self._scores_for([self.profiles[each] for each in people.tolist()], query)[groups]

    def could_narrow(self, inquiry: Inquiry, people: Ints) -> bool:
        """Whether these people score the same when their profiles hold only the query's skills."""
        query = self.query_view(inquiry, inquiry.query)
        profiles = [self.profiles[each] for each in people.tolist()]
        distinct, groups = narrowed(profiles, query)
        return not self._narrows and bool(
            np.allclose(self.ask(distinct, query)[groups], self.ask(profiles, query), 1e-9, 0)
        )

    def checked(self, answer: Any, profiles: Sequence[Profile]) -> Floats:
        try:
            scores = np.asarray(answer, np.float64)
        except TypeError, ValueError, RuntimeError:
            raise self.fault("answered something other than a list of numbers") from None
        if scores.shape != (len(profiles),):
            raise self.fault(
                f"answered scores of shape {scores.shape} for {len(profiles)} profiles"
            )
        if len(bad := np.flatnonzero(~np.isfinite(scores))):
            raise self.fault(f"gave {profiles[bad[0]].id!r} the score {scores[bad[0]]}")
        return scores

    def probe(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        if not self.can_score(inquiry.query):
            return super().probe(inquiry, probes)
        everyone = np.flatnonzero(inquiry.eligible(self.network.n_people))
        if self._varies(inquiry, everyone, probes):
            return self._redrawn(inquiry, probes)
        return super().probe(inquiry, probes)

    def score(
        self, inquiry: Inquiry, variants: list[EditTable], reference: bool
    ) -> Iterator[Scores]:
        """Score only the eligible people. The rest get 0."""
        people = np.flatnonzero(inquiry.eligible(self.network.n_people))
        for edits in variants:
            scores = np.zeros(self.network.n_people)
            scores[people] = self._plainly(inquiry, edits, people, afresh=False)
            yield Scores(scores)

    def rescore(self, inquiry: Inquiry, sets: EditSets) -> Rescoring:
        eligible = inquiry.eligible(self.network.n_people)
        numbers, people, changes = changed_profiles(self.network, sets, eligible)
        offsets = offsets_of(np.bincount(numbers, minlength=len(sets)))
        return Rescoring(offsets, people, self._edited(inquiry, changes))

    def scores_of(self, inquiry: Inquiry, probes: Probes) -> Floats:
        """Scores of `probes.people` only, for re-ranking. NaN for padding."""
        people, sets = probes.people, probes.sets
        real, scores = people >= 0, np.full(people.shape, np.nan)
        self._kept(inquiry, people[real & (np.diff(sets.offsets) == 0)[:, None]])
        seen = np.flatnonzero(~np.isnan(self._known(inquiry.query).unedited))
        if (afresh := self._varies(inquiry, seen, probes)) or probes.reference:
            for number, wanted in enumerate(real):
                own = sets.edits(number), people[number, wanted]
                scores[number, wanted] = self._plainly(inquiry, *own, afresh)
            return scores
        for edits, numbers in by_query(sets, np.flatnonzero(real.any(axis=1))):
            asked = replace(inquiry, query=edited_query(inquiry.query, edits))
            scores[numbers] = self._quickly(asked, probes.take(numbers))
        return scores

    def _quickly(self, inquiry: Inquiry, probes: Probes) -> Floats:
        people, scores = probes.people, np.full(probes.people.shape, np.nan)
        wanted = np.zeros(self.network.n_people, bool)
        wanted[people[people >= 0]] = True
        numbers, reached, changes = changed_profiles(self.network, probes.sets, wanted)
        pairs, columns = np.nonzero(people[numbers] == reached[:, None])
        scores[numbers[pairs], columns] = self._edited(inquiry, [changes[at] for at in pairs])
        rest = np.isnan(scores) & (people >= 0)
        scores[rest] = self._kept(inquiry, people[rest])
        return scores

    def _plainly(self, inquiry: Inquiry, edits: EditTable, people: Ints, afresh: bool) -> Floats:
        """The reference path: build the edited network, and score changed profiles uncached."""
        asked = replace(inquiry, query=edited_query(inquiry.query, edits))
        anyone, scores = np.ones(self.network.n_people, bool), np.empty(len(people))
        reached = changed_profiles(self.network, EditSets.single(edits), anyone)[1]
        fresh = np.isin(people, reached) | afresh
        scores[~fresh] = self._kept(asked, people[~fresh])
        if fresh.any():
            edited = Profiles(edited_network(self.network, edits), self.roster)
            profiles = [edited[person] for person in people[fresh].tolist()]
            scores[fresh] = self._scores_for(profiles, self.query_view(asked, asked.query))
        return scores

    def _kept(self, inquiry: Inquiry, people: Ints) -> Floats:
        scores = self._known(inquiry.query).unedited
        if len(missing := people[np.isnan(scores[people])]):
            missing = np.flatnonzero(np.bincount(missing))
            scores[missing] = self.score_unedited(missing, self.query_view(inquiry, inquiry.query))
        return np.asarray(scores[people])

    def _edited(self, inquiry: Inquiry, changes: Sequence[bytes]) -> Floats:
        known = self._known(inquiry.query)
        if len(scores := known.edited) > _MOST_EDITED:
            scores = known.edited = {}
        new = [each for each in dict.fromkeys(changes) if each not in scores]
        profiles = [EditedProfile(self.profiles, each) for each in new]
        found = self._scores_for(profiles, self.query_view(inquiry, inquiry.query))
        scores.update(zip(new, found.tolist(), strict=True))
        return np.array([scores[each] for each in changes], np.float64)

    def _scores_for(self, profiles: Sequence[Profile], query: QueryView) -> Floats:
        if not self._narrows:
            return self.ask(profiles, query)
        distinct, groups = narrowed(profiles, query)
        return np.take(self.ask(distinct, query), np.array(groups, int))

    def _varies(self, inquiry: Inquiry, people: Ints, probes: Probes) -> bool:
        """Spot-check cached scores. True if the probes must bypass the cache to show the noise."""
        known = self._known(inquiry.query)
        due = probes.reference and not known.noise
        if len(people) and (due or monotonic() > known.tested_at + _TRUSTED_SECONDS):
            if (found := self._spot_check(inquiry, people)).contradiction:
                # The scorer may have been replaced since the scores were cached.
                self._known.cache_clear()
                self.forget()
                known, found = self._known(inquiry.query), self._spot_check(inquiry, people)
            if found.contradiction:
                raise self.fault(f"{found.contradiction}. {_NARROW if self._narrows else _OWN}")
            known.tested_at, known.noise = monotonic(), max(known.noise, found.noise)
        return bool(known.noise) and (probes.reference or not len(probes.sets.indices))

    def _spot_check(self, inquiry: Inquiry, people: Ints) -> SpotCheck:
        query = self.query_view(inquiry, inquiry.query)
        return spot_check(
            self._kept(inquiry, people), people, lambda p: self.ask([self.profiles[p]], query)[0]
        )

    def _redrawn(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        """For a noisy scorer: rescore the people asked about, and any who could reach the top."""
        reach, rows = _REDRAWN_REACH * self._known(inquiry.query).noise, blank_rows(probes)
        for numbers, edits, kept, eligible in self.scored(inquiry, replace(probes, reference=True)):
            watched, scores = probes.people[numbers[0]], kept.values
            best = first_ranked(scores, eligible, _MOST_REDRAWN)
            last = scores[best[: max(probes.top, _LEAST_REDRAWN)]].min(initial=inf)
            near = np.union1d(best[scores[best] >= last - reach], watched[watched >= 0])
            near = near[eligible[near]]
            scores[near] = self._plainly(inquiry, edits, near, afresh=True)
            fill(rows, numbers, outcome_of_scores(scores, eligible, watched, probes.top))
        return outcomes_of(rows)
