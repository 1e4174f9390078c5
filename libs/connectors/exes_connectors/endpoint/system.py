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
from exes_core.probes import STRANGER, UNRANKED, Outcomes, Probes
from exes_core.ranking.rows import blank_rows, outcomes_of

_MOST_FOR_COUNTING_TIES = 500


@dataclass(frozen=True)
class _Filter:
    """Applies eligibility on our side, so that endpoints need not support it.

    To correct the ranks, we also ask for those of the eligible or the ineligible people
    (`watched`), whichever are fewer.
    """

    eligible: Bools
    watched: Ints
    watches_eligible: bool
    closed: bool

    @classmethod
    def of(cls, eligible: Bools, closed: bool, whole: bool = False) -> _Filter:
        if not whole and 2 * int(eligible.sum()) >= len(eligible):
            return cls(eligible, np.flatnonzero(~eligible), False, closed)
        # If people outside the network count, watch everyone: outsiders show as gaps in the ranks.
        return cls(eligible, np.flatnonzero(eligible | (not closed)), True, closed)


class EndpointSystem(EndpointCaller):
    def __init__(self, name: str, endpoint: Endpoint, loaded: object, inputs: SystemInputs) -> None:
        super().__init__(name, endpoint, inputs.network)
        if inputs.stored_as is None:
            raise BadInput(f"{name!r} runs elsewhere, so it knows only stored networks.")
        self._address = dict(zip(("network", "version"), inputs.stored_as, strict=True))
        self._omits_ties = False

    def probe(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        self.traits.admit(probes.sets)
        count = self.network.n_people
        if self.traits.forms_teams:
            return self._probe(inquiry, probes, _Filter.of(np.ones(count, bool), False))
        eligible = inquiry.eligible(count)
        few = eligible.sum() <= _MOST_FOR_COUNTING_TIES
        if not (few and self._omits_ties):
            outcomes = self._probe(inquiry, probes, _Filter.of(eligible, inquiry.closed))
            untold = outcomes.scores is not None and outcomes.ties is None
            self._omits_ties |= untold
            # With many eligible people, fetch all scores only for probes whose ties are reported.
            reported = (len(probes) == 1 or probes.reference) and _may_tie(outcomes)
            intruded = inquiry.closed and (outcomes.listed == STRANGER).any()
            if not (intruded or (untold and (few or reported))):
                return outcomes
        return self._probe(inquiry, probes, _Filter.of(eligible, inquiry.closed, whole=True))

    def _probe(self, inquiry: Inquiry, probes: Probes, filter_: _Filter) -> Outcomes:
        # An empty query selects nobody, so skip the edit sets that empty the query.
        queries = (edited_query(inquiry.query, probes.sets.edits(n)) for n in range(len(probes)))
        live = [number for number, query in enumerate(queries) if query.keywords or query.text]
        top = (
            probes.top + len(filter_.watched) if probes.top and not filter_.watches_eligible else 0
        )

        def asked(batch: Sequence[int]) -> Ints:
            return np.setdiff1d(np.append(probes.people[list(batch)], filter_.watched), NOBODY)

        def body(batch: Sequence[int]) -> bytes:
            return self._body(inquiry, probes, batch, asked(batch), top)

        rows = {}
        for batch, reply in self.post_in_batches(live, body):
            people = asked(batch)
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
        self, inquiry: Inquiry, probes: Probes, batch: Sequence[int], people: Ints, top: int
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
        passing = filter_.eligible[asked[watched]]
        rivals, barred = watched[passing], watched[~passing]
        places = ranks - np.searchsorted(np.sort(ranks[barred]), ranks)
        if filter_.watches_eligible:
            if filter_.closed:
                places = 1 + np.searchsorted(np.sort(ranks[rivals]), ranks)
            ties, first = _equals(ranks, scores, mine, rivals), rivals[places[rivals] <= top]
            listed = np.full(min(top, places[rivals].max(initial=0)), STRANGER)
            listed_scores = np.full(len(listed), np.nan)
            listed[places[first] - 1], listed_scores[places[first] - 1] = (
                asked[first],
                scores[first],
            )
        else:
            told = np.array([*(answer.ties or [(0, 0)] * len(asked)), (0, 0)])
            ties = told[mine] - _equals(ranks, scores, mine, barred)
            listed, listed_scores = self._top(answer, filter_.eligible, asked, ranks[:-1], top)
        scored = answer.scores is not None
        knows_ties = scored and (filter_.watches_eligible or answer.ties is not None)
        knows_top = scored if filter_.watches_eligible else answer.top_scores is not None
        padding = (0, max(0, top - len(listed)))
        return Outcomes(
            listed=np.pad(listed[:top], padding, constant_values=NOBODY).astype(np.int32)[None],
            ranks=np.where(ranked, places[mine], UNRANKED).astype(np.int32)[None],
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
        # The system may know people added since.
        if max(given, default=0) > 2 * self.network.n_people:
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
        listed = self.numbers(answer.top, whole=False)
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
        kept = (listed == STRANGER) | eligible[np.maximum(listed, 0)]
        return listed[kept], scores[kept]


def _may_tie(outcomes: Outcomes) -> bool:
    """Whether a requested person may be tied with someone, judging by the listed scores."""
    if outcomes.scores is None or outcomes.listed_scores is None or not outcomes.listed.size:
        return bool(outcomes.ranks is not None and outcomes.ranks.size)
    equals = outcomes.scores[:, :, None] == outcomes.listed_scores[:, None, :]
    return bool(equals[:, :, -1].any() or (equals.sum(axis=2) > 1).any())


def _equals(ranks: Ints, scores: Floats, mine: Ints, others: Ints) -> Ints:
    """For each of `mine`, how many `others` with the same score rank ahead and behind."""
    equal = scores[others] == scores[mine, None]
    sides = ranks[others] < ranks[mine, None], ranks[others] > ranks[mine, None]
    return np.stack([(equal & side).sum(axis=1) for side in sides], axis=1)
