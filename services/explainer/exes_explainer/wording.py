"""Turn numbers back into names, and keep track of whom an answer mentions."""

from collections.abc import Iterable

from exes_client.schemas.common import Edit, Person
from exes_core.case import Case
from exes_core.edits import COLLABORATION_OPS, NOBODY, EditTable, Op
from exes_core.network import Network
from exes_core.resolving import describe_edits, describe_person
from exes_explainer.counterfactuals.space import OPS_OVER


class Wording:
    def __init__(self, case: Case) -> None:
        self._case = case
        self._network, self._query = case.network, case.inquiry.query
        self._mentioned: set[int] = set()
        self.notes = list(case.provenance.notes)

    def person(self, person: int) -> str:
        self._mentioned.add(int(person))
        return self._network.person_ids[person]

    def people(self, people: Iterable[int]) -> list[str]:
        return [self.person(person) for person in people]

    def skill(self, skill: int) -> str:
        return self._query.name_of(skill, self._network)

    def edits(self, edits: EditTable) -> list[Edit]:
        self._mentioned.update(edits.person.tolist())
        self._mentioned.update(edits.target[edits.among(COLLABORATION_OPS)].tolist())
        return describe_edits(self._network, self._query, edits)

    def mentioned(self) -> list[Person]:
        people = sorted(self._mentioned - {NOBODY})
        return [describe_person(self._network, person) for person in people]

    def note_ignored(self, ops: Iterable[Op]) -> None:
        """Say that the system declares itself deaf to these edits."""
        traits = self._case.system.traits
        heeded = [over for over, kind in OPS_OVER.items() if kind & traits.responds_to]
        advice = f" It reads only: {', '.join(heeded)}. Ask about that." if heeded else ""
        self.notes.append(
            f"{self._case.provenance.system!r} does not respond to "
            f"{', '.join(op.label for op in sorted(ops))}, so those explain nothing.{advice}"
        )


def rank_or_none(rank: int, network: Network) -> int | None:
    return rank if 1 <= rank <= network.n_people else None
