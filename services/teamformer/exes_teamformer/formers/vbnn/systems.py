"""`vbnn` as a ranker, and as the team former that takes its top k. Both read only the query."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

from exes_core.applying import edited_query
from exes_core.arrays import Bools, Floats, Ints, offsets_of
from exes_core.bundle import Bundle
from exes_core.edits import KEYWORD_OPS, NOBODY, EditSets
from exes_core.inquiry import Inquiry, Keyword, Query
from exes_core.network import Network
from exes_core.probes import UNRANKED, Outcomes, Probes
from exes_core.protocols import Traits
from exes_core.ranking import first_ranked, outcome_of_scores
from exes_core.resolving import resolve_k
from exes_teamformer.batching import check_size, over_spans
from exes_teamformer.contests import HAIR
from exes_teamformer.formers.vbnn.posterior import Posterior

_SCORES_AT_ONCE = 4_000_000
_CHEAP_WEIGHTS = 100_000  # Each distinct query multiplies by the whole output layer.


class _Scoring:
    def __init__(self, network: Network, model: Bundle, forms_teams: bool) -> None:
        self._network, self._posterior = network, Posterior(model)
        self._unedited = lru_cache(16)(lambda query: self._scores([query])[0])
        weights = model.arrays["output"].size + len(self._posterior.experts)
        self.traits = Traits(forms_teams, KEYWORD_OPS, cheap=weights <= _CHEAP_WEIGHTS)

    def _by_query(self, inquiry: Inquiry, sets: EditSets) -> Iterator[tuple[Ints, Floats, Bools]]:
        """The sets that share an edited query, everyone's scores for it, and who may be picked."""
        eligible = inquiry.eligible(self._network.n_people)
        keyword_edits = np.isin(sets.table.op[sets.indices], list(KEYWORD_OPS))
        edited = np.diff(np.cumsum(np.append(0, keyword_edits))[sets.offsets]) > 0
        if not edited.all():
            anyone = bool(inquiry.query.keywords)
            yield np.flatnonzero(~edited), self._unedited(inquiry.query), eligible & anyone
        groups: dict[Query, list[int]] = {}
        for number in np.flatnonzero(edited).tolist():
            groups.setdefault(edited_query(inquiry.query, sets.edits(number)), []).append(number)
        queries, step = list(groups), _SCORES_AT_ONCE // self._network.n_people + 1
        for start in range(0, len(queries), step):
            some = queries[start : start + step]
            for query, scores in zip(some, self._scores(some), strict=True):
                yield np.array(groups[query]), scores, eligible & bool(query.keywords)

    def _scores(self, queries: list[Query]) -> Floats:
        """(queries, people). Those whom the model never saw in a work come last."""
        skills = self._skills(queries)
        spans = over_spans(lambda a, b: self._posterior.logits(skills[a:b]), len(queries))
        logits = np.concatenate(spans)
        scores = np.empty((len(queries), self._network.n_people))
        scores[:] = logits.min(axis=1, keepdims=True) - 1.0
        scores[:, self._posterior.experts] = logits
        return scores

    def _skills(self, queries: list[Query]) -> csr_array:
        count = self._network.n_skills
        known = [[word for word in query.keywords if word.skill < count] for query in queries]
        flat: list[Keyword] = [word for words in known for word in words]
        weights = np.array([word.weight for word in flat], np.float32)
        skills = np.array([word.skill for word in flat], np.int32)
        offsets = offsets_of([len(words) for words in known])
        return csr_array((weights, skills, offsets), shape=(len(queries), count))


class VbnnRanker(_Scoring):
    def __init__(self, network: Network, model: Bundle) -> None:
        super().__init__(network, model, forms_teams=False)

    def probe(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        shape, top = probes.people.shape, (len(probes), probes.top)
        ranks, scores = np.full(shape, UNRANKED, np.int32), np.zeros(shape)
        ties = np.zeros((*shape, 2), np.int32)
        listed, listed_scores = np.full(top, NOBODY, np.int32), np.zeros(top)
        for numbers, everyone, eligible in self._by_query(inquiry, probes.sets):
            people, places = np.unique(probes.people[numbers], return_inverse=True)
            if probes.order_only and not probes.top:
                found = _among_themselves(everyone, eligible, people)
            else:
                found = outcome_of_scores(everyone, eligible, people, probes.top)
            for whole, part in ((ranks, found.ranks), (scores, found.scores), (ties, found.ties)):
                if part is not None:
                    whole[numbers] = part[0][places]
            listed[numbers], listed_scores[numbers] = found.listed, found.listed_scores
        return Outcomes(listed, ranks, scores, None if probes.order_only else ties, listed_scores)


def _among_themselves(scores: Floats, eligible: Bools, people: Ints) -> Outcomes:
    """`people` are in id order, which a stable sort keeps among equals."""
    own = np.where(people == NOBODY, 0.0, scores[people])
    ranks = 1 + np.argsort(np.argsort(-own, kind="stable"))
    ranks[(people == NOBODY) | ~eligible[people]] = UNRANKED
    return Outcomes(np.zeros((1, 0), np.int32), ranks[None], own[None], None, np.zeros((1, 0)))


class VbnnFormer(_Scoring):
    def __init__(self, network: Network, model: Bundle) -> None:
        super().__init__(network, model, forms_teams=True)

    def probe(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        count, subjects = self._network.n_people, probes.people
        size = check_size(resolve_k(inquiry.team_size, count, int(inquiry.eligible(count).sum())))
        teams = np.full((len(probes), size), NOBODY, np.int32)
        margins, ties = np.full(subjects.shape, -1.0), np.zeros((*subjects.shape, 2), np.int32)
        for numbers, scores, eligible in self._by_query(inquiry, probes.sets):
            if not eligible.any():
                continue
            if inquiry.leader is not None:
                scores = scores.copy()
                scores[inquiry.leader] = scores.max() + 1
            first = first_ranked(scores, eligible, size + 1)
            team, people = first[:size], subjects[numbers]
            teams[numbers, : len(team)] = team
            # A member is measured against the best outsider, and an outsider the last member.
            member, last = np.isin(people, team), scores[team[-1]]
            bar = scores[first[size]] if len(first) > size else last - 1
            ahead = scores[people] - np.where(member, bar, last)
            margins[numbers] = np.where(member, np.maximum(ahead, HAIR), np.minimum(ahead, -HAIR))
            if bar == last:
                level = np.flatnonzero((scores == last) & eligible)
                before = np.searchsorted(level, people)
                around = np.stack([before, len(level) - 1 - before], axis=-1)
                ties[numbers] = around * np.isin(people, level)[..., None]
        return Outcomes(teams, scores=margins, ties=ties)

    def chances(self, query: Query, people: Ints) -> tuple[Floats, Floats]:
        everyone = np.zeros((2, self._network.n_people))
        everyone[:, self._posterior.experts] = self._posterior.chances(self._skills([query]))
        return everyone[0, people], everyone[1, people]
