"""What every connected system shares: how it is asked, and how its answers are checked."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from exes_client.errors import SystemFault
from exes_client.schemas.connections import Declarations
from exes_connectors.views import Query, Roster, query_view
from exes_core import inquiry as inquiries
from exes_core.arrays import Ints
from exes_core.edits import EditTable
from exes_core.edits.dispatch import describe_edits, operation
from exes_core.inquiry import Inquiry
from exes_core.network import Network
from exes_core.probes import STRANGER, Outcomes
from exes_core.systems import Traits

_FEW_STRANGERS = 2
NO_TEAM = Outcomes(np.zeros((1, 0), np.int32))


class ConnectedSystem:
    def __init__(self, name: str, declared: Declarations, network: Network) -> None:
        self.name, self.network, self.roster = name, network, Roster(network)
        self.traits = Traits.declared(declared)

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
            edit.model_dump() | ({"weight": weight} if operation(edit.op).levelled else {})
            for edit, weight in zip(described, edits.weight.tolist(), strict=True)
        ]

    def numbers(self, ids: Iterable[Any], whole: bool = True) -> Ints:
        """Map ids to person numbers, with `STRANGER` for people whom the network lacks.

        Mostly unknown ids suggest the wrong kind of id, and raise. A list that is not `whole` may
        always have a few.
        """
        ids = list(ids)
        numbers = np.array([self.roster.numbers.get(each, STRANGER) for each in ids], np.int32)
        strangers = np.flatnonzero(numbers == STRANGER)
        too_many = len(strangers) > max(len(ids) // 2, 0 if whole else _FEW_STRANGERS)
        for stray in (ids[at] for at in strangers):
            if too_many or not isinstance(stray, str):
                raise self.fault(f"named {stray!r}, which is not a person's id")
        return numbers

    def refuse_repeats(self, ids: Sequence[Any]) -> None:
        if len(set(ids)) < len(ids):
            raise self.fault("named the same person twice in one answer")

    def team(self, answer: Any, inquiry: Inquiry) -> Outcomes:
        eligible = inquiry.eligible(self.network.n_people)
        if isinstance(answer, str) or not isinstance(answer, Iterable):
            raise self.fault(f"answered a {type(answer).__name__}, not a team of ids")
        ids = list(map(str, answer))
        self.refuse_repeats(ids)
        # In id order, since a set's own order differs from one process to the next.
        named = np.sort(self.numbers(ids))
        team = named[named != STRANGER]
        if not eligible[team].all():
            barred = self.roster.people[team[~eligible[team]][0]]
            raise self.fault(f"picked {barred!r}, who is in `exclude`")
        team = team[np.argsort(team != inquiry.leader, kind="stable")]
        return Outcomes(np.append(team, named[named == STRANGER])[None])
