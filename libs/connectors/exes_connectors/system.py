"""Check what a user's system answered, and turn it into outcomes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from exes_client.errors import SystemFault
from exes_connectors.code_thread import OwnThread
from exes_connectors.views import Query, Roster, query_view
from exes_core import inquiry as inquiries
from exes_core.applying import edited_query
from exes_core.arrays import Bools, Floats, Ints
from exes_core.edits import EditTable
from exes_core.inquiry import Inquiry
from exes_core.network import Network
from exes_core.probes import Outcomes, Probes
from exes_core.protocols import Traits
from exes_core.ranking import outcome_of_scores
from exes_core.resolving import describe_edits

T = TypeVar("T")

_WEIGHTED = ("add_skill", "set_skill_level")


class UsersSystem:
    """What the three ways of connecting a system have in common."""

    def __init__(self, name: str, traits: Traits, network: Network) -> None:
        self.name = name
        self.traits = traits
        self.network = network
        self.roster = Roster(network)

    def fault(self, what: str) -> SystemFault:
        return SystemFault(f"The system {self.name!r} {what}.")

    def query_view(self, inquiry: Inquiry, query: inquiries.Query) -> Query:
        barred: list[int] = []
        if self.traits.forms_teams:
            barred = np.flatnonzero(~inquiry.eligible(self.network.n_people)).tolist()
        return query_view(self.network, inquiry, query, (self.roster.people[p] for p in barred))

    def edits_as_json(self, inquiry: Inquiry, edits: EditTable) -> list[dict[str, Any]]:
        """Each added or changed skill also carries its `weight`, so levels need no lookup."""
        described = describe_edits(self.network, inquiry.query, edits)
        return [
            edit.model_dump() | ({"weight": weight} if edit.op in _WEIGHTED else {})
            for edit, weight in zip(described, edits.weight.tolist(), strict=True)
        ]

    def worth_asking(self, inquiry: Inquiry, probes: Probes, numbers: range) -> list[int]:
        """An empty query selects nobody, so the system is not asked about sets that leave one."""
        queries = ((n, edited_query(inquiry.query, probes.sets.edits(n))) for n in numbers)
        return [number for number, query in queries if query.keywords or query.text]

    def nobody(self, people: Ints, top: int) -> Outcomes:
        if self.traits.forms_teams:
            return Outcomes(np.zeros((1, 0), np.int32))
        count = self.network.n_people
        return outcome_of_scores(np.zeros(count), np.zeros(count, bool), people, top)

    def outcome(self, answer: Any, inquiry: Inquiry, people: Ints, top: int) -> Outcomes:
        """The one-row outcome of a team, of scores, or of ids in rank order."""
        eligible = inquiry.eligible(self.network.n_people)
        if self.traits.forms_teams:
            return self._team(answer, inquiry, eligible)
        if isinstance(answer, Sequence) and all(isinstance(item, str) for item in answer):
            places = {person: -place for place, person in enumerate(answer)}
            self.refuse_repeats(answer)
            ranked = self.outcome(places, inquiry, people, top)
            return replace(ranked, scores=None, ties=None, listed_scores=None)
        scores, scored = self._scores(answer)
        return outcome_of_scores(scores, eligible & scored, people, top)

    def numbers(self, ids: Iterable[Any]) -> Ints:
        try:
            return np.array([self.roster.numbers[person] for person in ids], np.int32)
        except KeyError as error:
            raise self.fault(f"named {error.args[0]!r}, which is not a person's id") from None

    def refuse_repeats(self, ids: Sequence[Any]) -> None:
        if len(set(ids)) < len(ids):
            raise self.fault("named the same person twice in one answer")

    def _team(self, answer: Any, inquiry: Inquiry, eligible: Bools) -> Outcomes:
        if isinstance(answer, str) or not isinstance(answer, Iterable):
            raise self.fault(f"answered a {type(answer).__name__}, not a team of ids")
        ids = list(map(str, answer))
        self.refuse_repeats(ids)
        # In id order, since a set's own order differs from one process to the next.
        team = np.sort(self.numbers(ids))
        if not eligible[team].all():
            barred = self.roster.people[team[~eligible[team]][0]]
            raise self.fault(f"picked {barred!r}, who is in `exclude`")
        return Outcomes(team[np.argsort(team != inquiry.leader, kind="stable")][None])

    def _scores(self, answer: Any) -> tuple[Floats, Bools]:
        """Everyone's score, and who has one. Those left out are not ranked."""
        count = self.network.n_people
        if hasattr(answer, "items") and not isinstance(answer, Mapping):
            answer = dict(answer.items())  # A pandas Series, whose index holds the ids.
        by_id = isinstance(answer, Mapping)
        people = self.numbers(answer) if by_id else np.arange(count)
        try:
            values = np.asarray(list(answer.values()) if by_id else answer, np.float64)
        except (TypeError, ValueError, RuntimeError):
            raise self.fault("answered something other than numbers as scores") from None
        if values.shape != people.shape:
            raise self.fault(f"answered scores of shape {values.shape} for {len(people)} people")
        if not np.isfinite(values).all():
            bad = np.flatnonzero(~np.isfinite(values))[0]
            raise self.fault(f"gave {self.roster.people[people[bad]]!r} the score {values[bad]}")
        scores, scored = np.full(count, values.min(initial=0)), np.zeros(count, bool)
        scores[people], scored[people] = values, True
        return scores, scored


class CodeSystem(UsersSystem):
    """A system whose code runs in this process."""

    def __init__(self, name: str, traits: Traits, network: Network, timeout: float) -> None:
        super().__init__(name, traits, network)
        self._timeout = timeout
        self._thread = OwnThread()

    def call(self, users_code: Callable[[], T]) -> T:
        finished = self._thread.run(users_code, self._timeout)
        if finished is None:
            raise self.fault(f"timed out: no answer within {self._timeout:g} s")
        if error := finished.exception():
            raise self.fault(f"raised {type(error).__name__}: {error}") from error
        return finished.result()
