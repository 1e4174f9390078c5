"""How work edits are read, applied, valued and said."""

from dataclasses import replace
from typing import Any

import numpy as np

from exes_client.schemas.common import WorkInfo
from exes_client.schemas.edits import WorkEdit, WorkFeature
from exes_core.arrays import Ints, row_of, with_cells
from exes_core.edits.collaborations.family import COLLABORATIONS
from exes_core.edits.family import Family, Operation, refuse_unless
from exes_core.edits.features import Features, Label, Players
from exes_core.edits.focus import Focus
from exes_core.edits.skills.family import SKILLS
from exes_core.edits.table import NOBODY, EditTable, Row, SetRows
from exes_core.edits.works.collaborations import collaboration_changes
from exes_core.edits.works.operations import ADD_WORK, REMOVE_WORK, models_of, own_works
from exes_core.edits.works.skills import skill_changes
from exes_core.inquiry import Query
from exes_core.network import Network
from exes_core.wording.phrases import Names, quote

_LEAST_VALUED = 24
_PROBES_A_WORK = 42


class _Works(Family):
    name = noun = "works"
    operations = (ADD_WORK, REMOVE_WORK)
    schema, removal, target = WorkEdit, REMOVE_WORK, "work"
    implies, most_probes, most_coalitions = (SKILLS, COLLABORATIONS), 6000, 1024
    defaults = {"max_edits": 10}  # Each work is a small part of a long record.
    safe_fields = {
        WorkEdit: "op person work",
        WorkFeature: "work",
        WorkInfo: "work title link date",
    }

    def check(self, network: Network, query: Query) -> None:
        network.past_works()

    def edit_network(self, network: Network, edits: EditTable) -> Network:
        works, gone = network.past_works(), edits.take(edits.op == REMOVE_WORK)
        copies = sorted((each.person, each.target) for each in edits if each.op == ADD_WORK)
        members = with_cells(works.members, gone.target, gone.person, gone.weight)
        return replace(
            network, works=replace(works, members=members, copies=(*works.copies, *copies))
        )

    def implied(self, network: Network, query: Query, edits: SetRows) -> SetRows:
        if network.origin is None:  # It came from an export, and its edits come with what follows.
            return SetRows.join([])
        adding = edits.table.op == ADD_WORK
        links = collaboration_changes(network, edits.take(~adding))
        return SetRows.join([skill_changes(network, edits, adding), links])

    def resolve(self, network: Network, query: Query, edit: WorkEdit) -> tuple[int, int, float]:
        works, adding = network.past_works(), edit.op == "add_work"
        person, work = network.person(edit.person), works.number(edit.work)
        fact = f"{edit.person!r} had no part in {edit.work!r}"
        refuse_unless(adding or person in row_of(works.members, work), fact, edit.op)
        return person, work, float(adding)

    def describe(self, network: Network, query: Query, edit: Row) -> dict[str, Any]:
        named = {} if edit.person == NOBODY else {"person": network.person_ids[edit.person]}
        return named | {"work": network.past_works().ids[edit.target]}

    def phrase(self, edit: WorkEdit, names: Names) -> str:
        verb = "does one more work like" if edit.op == "add_work" else "had no part in"
        return f"{names[edit.person]} {verb} {quote(names.title(edit.work))}"

    def usual(self, focus: Focus, selected: bool) -> list[Operation]:
        return [REMOVE_WORK if selected else ADD_WORK]

    def describe_space(self, op: Operation, focus: Focus, selected: bool, near: str) -> str:
        return op.space.format(models=models_of(focus)[1])

    def features(self, focus: Focus, radius: int, budget: int) -> Features:
        """A work that two compared people share is one feature."""
        edits, most = own_works(focus)[0], max(_LEAST_VALUED, budget // _PROBES_A_WORK)
        works = list(dict.fromkeys(edits.target.tolist()))
        names = EditTable.of(REMOVE_WORK, NOBODY, works, 0)
        places = {work: place for place, work in enumerate(works)}
        players = Players(names, edits, np.array([places[each.target] for each in edits], int))
        features = Features(players.take(np.arange(len(works)) < most))
        if len(works) > most:
            features.unexamined.append(names.take(slice(most, None)))
            features.notes.append(
                f"The {most} works nearest to the query were varied, and the other "
                f"{len(works) - most:,} were left in place."
            )
        return features

    def label(self, feature: WorkFeature, person: str | None, names: Names) -> Label:
        title = names.title(feature.work)
        return Label(title, quote(title), "their work", "their works", " (work)")

    def samples(
        self, network: Network, query: Query, picked: Ints, people: Ints
    ) -> list[EditTable]:
        if network.works is None:
            return []
        held = network.works.of_people[picked].tocoo()
        return [
            EditTable.of(REMOVE_WORK, picked[held.row], held.col, 0),
            EditTable.of(ADD_WORK, np.resize(people, len(held.col)), held.col, 1),
        ]


WORKS = _Works()
