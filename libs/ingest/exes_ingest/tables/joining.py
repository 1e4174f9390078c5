"""Read tables together into a draft, since they refer to each other by id."""

from collections.abc import Sequence

from exes_client.errors import BadInput
from exes_core.cleaning import skill_key
from exes_ingest.building.draft import NetworkDraft
from exes_ingest.cells.attribute_values import attribute_values
from exes_ingest.cells.levels import Levels
from exes_ingest.tables.assignments import read_assignments
from exes_ingest.tables.headers import is_among
from exes_ingest.tables.layout import Layout
from exes_ingest.tables.planning import plan_tables
from exes_ingest.tables.roster import NOT_A_PERSON, Roster
from exes_ingest.tables.skills import read_long, read_wide, skill_names_of
from exes_ingest.tables.table import Column, Table


def read_tables(tables: Sequence[Table], draft: NetworkDraft) -> None:
    levels = Levels(draft.options.levels, draft.options.decimal_mark)
    layouts = plan_tables(tables, draft, levels)
    roster = Roster(layouts, draft)
    skill_names = skill_names_of(layouts, draft)
    for layout in layouts:
        for name, number in layout.attributes(draft.options).items():
            _read_attribute(layout, name, layout.table.columns[number], roster, draft)
        if layout.lists_skills:
            read_long(layout, roster, skill_names, levels, draft)
        if layout.wide:
            read_wide(layout, roster, levels, draft)
        if "collaborator" in layout:
            _read_pairs(layout, "collaborator", roster, draft)
        if "collaborators" in layout:
            _read_pairs(
                roster.with_a_row_for_each(layout, "collaborators"), "collaborators", roster, draft
            )
    read_assignments(layouts, roster, skill_names, draft)
    for name in draft.options.attributes + draft.options.protected:
        if not is_among(name, draft.attributes):
            raise BadInput(
                f"The column {name!r} is in no table of people, so it is nobody's attribute."
            )
    draft.levels.update(levels.named)
    held = set(draft.skill_names)
    unheld = sorted(set(skill_names.values()) - held)
    draft.report.drop("skills", "listed, but given to nobody", len(unheld), unheld)


def _read_attribute(
    layout: Layout, name: str, column: Column, roster: Roster, draft: NetworkDraft
) -> None:
    texts = attribute_values(column.values, draft.options)
    known = draft.attributes.setdefault(name, {})
    cells = zip(roster.numbers(layout, "person").tolist(), column.codes.tolist(), strict=True)
    for row, (person, code) in enumerate(cells):
        if person != NOT_A_PERSON and (text := texts[code]):
            first = known.setdefault(person, text)
            if first != text and skill_key(first) != skill_key(text):
                raise BadInput(
                    f"{layout.table.place(row)}: this person has another {name!r} on an earlier "
                    "row. Give each person one."
                )


def _read_pairs(layout: Layout, role: str, roster: Roster, draft: NetworkDraft) -> None:
    one, other = roster.numbers(layout, "person"), roster.numbers(layout, role)
    if layout.kind == "collaborations":
        layout.table.report(draft.report, ~layout[role].filled, "only one person")
    both = (one != NOT_A_PERSON) & (other != NOT_A_PERSON)
    draft.collaborations.append((one[both], other[both]))
