"""An HTTP endpoint, in any language, as a system."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from exes_client.errors import BadInput
from exes_client.schemas.connections import Endpoint
from exes_connectors.endpoint import wire
from exes_connectors.endpoint.caller import EndpointCaller
from exes_connectors.system import NO_TEAM
from exes_core.arrays import Bools, Floats, Ints
from exes_core.definitions import SystemInputs
from exes_core.edits import NOBODY
from exes_core.edits.dispatch import edited_query
from exes_core.inquiry import Inquiry
from exes_core.probes import UNRANKED, Outcomes, Probes
from exes_core.ranking.rows import blank_rows, outcomes_of

_MOST_FOR_COUNTING_TIES = 500


@dataclass(frozen=True)
class _Filter:
    """Eligibility, applied on this side so that no endpoint has to know of it.

    The endpoint also ranks the eligible people or the others, whichever are fewer.
    """

    eligible: Bools
    watched: Ints
    watches_eligible: bool

    @classmethod
    def of(cls, eligible: Bools) -> "_Filter":
        few = 2 * int(eligible.sum()) < len(eligible)
        return cls(eligible, np.flatnonzero(eligible == few), few)


class EndpointSystem(EndpointCaller):
    def __init__(self, name: str, endpoint: Endpoint, loaded: object, inputs: SystemInputs) -> None:
        super().__init__(name, endpoint, inputs.network)
        if inputs.stored_as is None:
            raise BadInput(f"{name!r} runs elsewhere, so it knows only stored networks.")
        self._address = dict(zip(("network", "version"), inputs.stored_as, strict=True))
        self._omits_ties = False

    def probe(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        """Where a ranker gives scores but no `ties`, everyone's scores show them, if few."""
        self.traits.admit(probes.sets)
        count = self.network.n_people
        if self.traits.forms_teams:
            return self._probe(inquiry, probes, _Filter.of(np.ones(count, bool)))
        eligible = inquiry.eligible(count)
        few = eligible.sum() <= _MOST_FOR_COUNTING_TIES
        if not (few and self._omits_ties):
            outcomes = self._probe(inquiry, probes, _Filter.of(eligible))
            if not few or outcomes.scores is None or outcomes.ties is not None:
                return outcomes
            self._omits_ties = True
        return self._probe(inquiry, probes, _Filter(eligible, np.flatnonzero(eligible), True))

    def _probe(self, inquiry: Inquiry, probes: Probes, filter_: _Filter) -> Outcomes:
        # An empty query selects nobody, so the system is not asked about sets that leave one.
        queries = (edited_query(inquiry.query, probes.sets.edits(n)) for n in range(len(probes)))
        live = [number for number, query in enumerate(queries) if query.keywords or query.text]
        size = self.endpoint.batch_size
        batches = [live[start : start + size] for start in range(0, len(live), size)]
        asked = [
            np.setdiff1d(np.append(probes.people[batch], filter_.watched), NOBODY)
            for batch in batches
        ]
        top = (
            probes.top + len(filter_.watched) if probes.top and not filter_.watches_eligible else 0
        )
        bodies = [
            self._body(inquiry, probes, *pair, top) for pair in zip(batches, asked, strict=True)
        ]
        rows = {}
        for batch, people, reply in zip(batches, asked, self.post(bodies), strict=True):
            for number, answer in zip(batch, self._outcomes(reply, len(batch)), strict=True):
                wanted = probes.people[number]
                if isinstance(answer, wire.Team):
                    rows[number] = self.team(answer.team, inquiry)
                else:
                    rows[number] = self._ranking(answer, people, filter_, wanted, probes.top)
        blank = outcomes_of(blank_rows(probes.take(np.zeros(1, int))))
        nobody = NO_TEAM if self.traits.forms_teams else blank
        return Outcomes.join([rows.get(number, nobody) for number in range(len(probes))])

    def _body(
        self, inquiry: Inquiry, probes: Probes, batch: list[int], people: Ints, top: int
    ) -> bytes:
        query = self.query_view(inquiry, inquiry.query)
        return (
            wire.ProbeRequest(
                **self._address,
                query=query,
                people=[self.roster.people[person] for person in people.tolist()],
                top=min(top, self.network.n_people),
                variants=[
                    self.edits_as_json(inquiry, probes.sets.edits(number)) for number in batch
                ],
                text=query.text,
                **query.extras(),
                leader=query.leader,
                k=query.k,
                exclude=sorted(query.exclude) or None,
                system=self.name if self.endpoint.reads else None,
            )
            .model_dump_json(exclude_none=True)
            .encode()
        )

    def _outcomes(self, reply: bytes, count: int) -> Sequence[wire.Ranking | wire.Team]:
        outcomes = (
            self.parse(wire.Teams, reply).outcomes
            if self.traits.forms_teams
            else self.parse(wire.Rankings, reply).outcomes
        )
        if len(outcomes) != count:
            raise self.fault(f"gave {len(outcomes)} outcomes for {count} variants")
        return outcomes

    def _ranking(
        self, answer: wire.Ranking, asked: Ints, filter_: _Filter, wanted: Ints, top: int
    ) -> Outcomes:
        ranks, scores = self._checked_columns(answer, len(asked))
        watched = np.searchsorted(asked, filter_.watched)
        watched = watched[ranks[watched] != UNRANKED]
        real = wanted != NOBODY
        # Padding reads the extra last entry: unranked, with a score of 0.
        mine = np.where(real, np.searchsorted(asked, wanted), len(asked))
        ranked = real & filter_.eligible[wanted] & (ranks[mine] != UNRANKED)
        ahead = ranks[watched] < ranks[mine, None]
        behind = ranks[watched] > ranks[mine, None]
        equal = scores[watched] == scores[mine, None]
        tied = np.stack([(equal & ahead).sum(axis=1), (equal & behind).sum(axis=1)], axis=1)
        if filter_.watches_eligible:
            rank, ties = 1 + ahead.sum(axis=1), tied
            first = watched[np.argsort(ranks[watched])]
            listed, listed_scores = asked[first], scores[first]
        else:
            rank = ranks[mine] - ahead.sum(axis=1)
            ties = np.array([*(answer.ties or []), (0, 0)])[mine] - tied if answer.ties else tied
            listed, listed_scores = self._top(answer, filter_.eligible, asked, ranks[:-1], top)
        scored = answer.scores is not None
        knows_ties = scored and (filter_.watches_eligible or answer.ties is not None)
        knows_top = scored if filter_.watches_eligible else answer.top_scores is not None
        padding = (0, max(0, top - len(listed)))
        return Outcomes(
            listed=np.pad(listed[:top], padding, constant_values=NOBODY).astype(np.int32)[None],
            ranks=np.where(ranked, rank, UNRANKED).astype(np.int32)[None],
            scores=scores[mine][None] if scored else None,
            ties=(ties * ranked[:, None]).astype(np.int32)[None] if knows_ties else None,
            listed_scores=np.pad(listed_scores[:top], padding)[None] if knows_top else None,
        )

    def _checked_columns(self, answer: wire.Ranking, count: int) -> tuple[Ints, Floats]:
        """Ranks and scores of the people asked about, and one more entry for padding."""
        for name in ("ranks", "scores", "ties"):
            column = getattr(answer, name)
            if column is not None and len(column) != count:
                raise self.fault(f"gave {len(column)} {name} for {count} people")
        given = [rank for rank in answer.ranks if rank is not None]
        if max(given, default=0) > self.network.n_people:
            raise self.fault(f"gave the rank {max(given)} among {self.network.n_people} people")
        if len(set(given)) < len(given):
            raise self.fault("gave two people the same rank; it must break ties")
        scores = answer.scores or [0.0] * count
        if any(score is None and rank for score, rank in zip(scores, answer.ranks, strict=True)):
            raise self.fault("gave a ranked person the score null, as JSON writers do for NaN")
        ranks = np.array([*(rank or UNRANKED for rank in answer.ranks), UNRANKED])
        return ranks, np.array([*(score or 0.0 for score in scores), 0.0])

    def _top(
        self, answer: wire.Ranking, eligible: Bools, asked: Ints, ranks: Ints, top: int
    ) -> tuple[Ints, Floats]:
        self.refuse_repeats(answer.top)
        listed = self.numbers(answer.top)
        if answer.top_scores is not None and len(answer.top_scores) != len(listed):
            raise self.fault(f"gave {len(answer.top_scores)} top_scores for {len(listed)} people")
        known_to_exist = min(top, int(ranks[ranks != UNRANKED].max(initial=0)))
        if len(listed) < known_to_exist:
            raise self.fault(f"listed {len(listed)} people in `top`, where {top} were asked for")
        within = ranks <= len(listed)
        if (listed[ranks[within] - 1] != asked[within]).any() or np.isin(
            asked[~within], listed
        ).any():
            raise self.fault("gave `ranks` that contradict its `top`; ranks start at 1")
        scores = np.array(answer.top_scores or [0.0] * len(listed))
        return listed[eligible[listed]], scores[eligible[listed]]
