"""An edit family and a kind of question, added from outside: pip install examples/extension

`go_on_leave` takes someone's skills out of the network. `rivals` says who is just ahead.
"""

from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field

from exes_client.schemas.common import Findings, Name, Request
from exes_core.arrays import canonical
from exes_core.edits import SKILLS, EditTable, Family, Operation
from exes_core.edits.candidates import Candidates
from exes_core.edits.features import Features, Players
from exes_core.wording.phrases import Names, Sentence, counted
from exes_core.wording.tables import Table
from exes_explainer.kinds.base import Kind


class LeaveEdit(Request):
    op: Literal["go_on_leave"]
    person: Name


def leading_people(request):
    people = request.leading[request.leading != request.focus.person]
    people = people[request.limits.open_people(people)]
    ones = np.ones(len(people))
    return Candidates(EditTable.of(GO_ON_LEAVE, people, 0, 0), ones / 10, ones, ones)


GO_ON_LEAVE = Operation(
    100,
    "go_on_leave",
    leading_people,
    "anyone else near the top going on leave",
    form=("Someone goes on leave", "person"),
)


class Leave(Family):
    name, noun = "leave", "presence"
    operations, removal, schema = (GO_ON_LEAVE,), GO_ON_LEAVE, LeaveEdit

    def edit_network(self, network, edits):
        present = ~np.isin(np.arange(network.n_people), edits.person)
        return replace(network, skills=canonical(network.skills * present[:, None]))

    def resolve(self, network, query, edit):
        return network.person(edit.person), 0, 0.0

    def describe(self, network, query, edit):
        return {"person": network.person_ids[edit.person]}

    def phrase(self, edit, names):
        return f"{names[edit.person]} goes on leave"

    def usual(self, focus, selected):
        return [GO_ON_LEAVE]

    def features(self, focus, radius, budget):
        near = focus.neighbourhood(radius).people
        return Features(Players.one_each(EditTable.of(GO_ON_LEAVE, near, 0, 0)))


LEAVE = Leave()


class RivalOptions(Request):
    places: int = Field(3, ge=1, le=100)


class Rivals(Findings):
    rivals: list[str] = []
    rival_count: int = 0


class RivalsKind(Kind):
    name, topic, options, findings = "rivals", "Rivals", RivalOptions, Rivals
    budgets, takes_constraints = {"auto": (8, 8)}, False
    prompts = {None: "Who is just ahead?"}
    subject_families, subject_options = (SKILLS,), ("places",)
    safe_fields = {Rivals: "rival_count"}

    def answer(self, study):
        ahead = study.main.leading(int(study.main.base["rank"]))[:-1]
        rivals = study.names.people(ahead[-self.options_of(study.request).places :])
        return Rivals(rivals=rivals, rival_count=len(rivals))

    def sentences(self, result):
        count = self.findings_in(result).rival_count
        yield Sentence("rivals", f"They have {counted(count, 'rival')} just ahead.")

    def tables(self, result):
        names = Names(result.people)
        rows = [[names[person]] for person in self.findings_in(result).rivals]
        yield Table("rivals", "Just ahead", ["Name"], rows)


RIVALS = RivalsKind()
