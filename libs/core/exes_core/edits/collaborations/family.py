"""How collaboration edits are read, applied, valued and said."""

from dataclasses import replace
from typing import Any

import numpy as np

from exes_client.errors import BadInput
from exes_client.schemas.edits import CollaborationEdit, CollaborationFeature
from exes_core.arrays import Floats, Ints, with_cells
from exes_core.edits.collaborations.operations import ADD_COLLABORATION, REMOVE_COLLABORATION
from exes_core.edits.family import Family, Operation, refuse_unless
from exes_core.edits.features import Features, Label, Players
from exes_core.edits.focus import Focus
from exes_core.edits.table import EditTable, Row
from exes_core.inquiry import Query
from exes_core.network import Network
from exes_core.selection import best_first
from exes_core.wording.phrases import Names


class _Collaborations(Family):
    name = noun = "collaborations"
    operations = (ADD_COLLABORATION, REMOVE_COLLABORATION)
    schema, removal, target = CollaborationEdit, REMOVE_COLLABORATION, "person"
    safe_fields = {CollaborationEdit: "op person"}

    def cells(self, edits: EditTable) -> Ints:
        """The same from either end."""
        ends = edits.person.astype(np.int64) + 1, edits.target + 1
        return np.asarray(-(np.minimum(*ends) << 28 | np.maximum(*ends)))

    def edit_network(self, network: Network, edits: EditTable) -> Network:
        return replace(
            network, collaborations=with_cells(network.collaborations, *both_ways(edits))
        )

    def resolve(
        self, network: Network, query: Query, edit: CollaborationEdit
    ) -> tuple[int, int, float]:
        person, other = network.person(edit.person), network.person(edit.other)
        if person == other:
            raise BadInput(f"{edit.person!r} cannot collaborate with themselves. Name two people.")
        linked, adding = other in network.collaborators(person), edit.op == "add_collaboration"
        fact = f"{edit.person!r} and {edit.other!r} {'already' if linked else 'do not'} collaborate"
        refuse_unless(linked != adding, fact, edit.op)
        return person, other, float(adding)

    def describe(self, network: Network, query: Query, edit: Row) -> dict[str, Any]:
        return {"person": network.person_ids[edit.person], "other": network.person_ids[edit.target]}

    def phrase(self, edit: CollaborationEdit, names: Names) -> str:
        verb = "starts" if edit.op == "add_collaboration" else "stops"
        return f"{names[edit.person]} {verb} working with {names[edit.other]}"

    def fact(self, edit: CollaborationEdit, names: Names) -> str:
        return f"{names[edit.person]} has worked with {names[edit.other]}"

    def usual(self, focus: Focus, selected: bool) -> list[Operation]:
        return [REMOVE_COLLABORATION if selected else ADD_COLLABORATION]

    def features(self, focus: Focus, radius: int, budget: int) -> Features:
        """The person's own, most promising first. Saliency follows those that matter outwards."""
        others = focus.network.collaborators(focus.person)
        match = focus.network.skills[others].sqrt() @ focus.relevance
        others = others[best_first(match / np.sqrt(focus.degrees(others) + 1), len(others))]
        return Features(Players.one_each(EditTable.of(self.removal, focus.person, others, 0)))

    def label(self, feature: CollaborationFeature, person: str | None, names: Names) -> Label:
        others = [names[end] for end in (feature.person, feature.other) if end != person]
        lead = "working with" if len(others) == 1 else "the work of"
        return Label(" with ".join(others), " with ".join(others), lead, lead)

    def samples(
        self, network: Network, query: Query, picked: Ints, people: Ints
    ) -> list[EditTable]:
        linked = network.collaborations[picked].tocoo()
        apart = network.collaborations[picked][:, people].toarray() == 0
        one, other = np.nonzero(apart & (picked[:, None] != people))
        return [
            EditTable.of(ADD_COLLABORATION, picked[one], people[other], 1),
            EditTable.of(REMOVE_COLLABORATION, picked[linked.row], linked.col, 0),
        ]


COLLABORATIONS = _Collaborations()


def both_ways(edits: EditTable) -> tuple[Ints, Ints, Floats]:
    """The rows, columns and new values of the adjacency matrix's cells."""
    rows, columns = np.append(edits.person, edits.target), np.append(edits.target, edits.person)
    return rows, columns, np.tile(edits.op == ADD_COLLABORATION, 2).astype(np.float32)
