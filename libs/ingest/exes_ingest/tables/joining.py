"""Read tables together into a draft, since they refer to each other by id."""

import re
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from exes_client.errors import BadInput
from exes_core.arrays import Floats, Ints
from exes_core.cleaning import skill_key
from exes_ingest.building.draft import NetworkDraft
from exes_ingest.cells.attribute_values import attribute_values
from exes_ingest.cells.levels import Levels
from exes_ingest.tables.assignments import read_assignments
from exes_ingest.tables.headers import is_among
from exes_ingest.tables.junk import without_junk
from exes_ingest.tables.layouts import Layout, attribute_columns, layouts_of
from exes_ingest.tables.roster import NOT_A_PERSON, Roster
from exes_ingest.tables.table import Column, Table
from exes_ingest.tables.unpivoting import unpivoted

_NOT_HELD = "the level says that the skill is not held"
_SHOWN_COLUMNS = 30
_LEAST_SHARE_OF_LISTS = 0.3


def read_tables(tables: Sequence[Table], draft: NetworkDraft) -> None:
    levels = Levels(draft.options.levels)
    layouts = [
        without_junk(each, draft.report)
        for each in layouts_of(list(map(unpivoted, tables)), draft, levels)
    ]
    roster = Roster(layouts, draft)
    skill_names = _skill_names(layouts, draft)
    for layout in layouts:
        attributes = attribute_columns(layout, draft.options)
        draft.report.notes.append(_reading(layout, attributes.values()))
        for name, number in attributes.items():
            _read_attribute(layout, name, layout.table.columns[number], roster, draft)
        if layout.lists_skills:
            _read_long(layout, roster, skill_names, levels, draft)
        if layout.wide:
            _read_wide(layout, roster, levels, draft)
        if "other" in layout:
            _read_pairs(layout, "other", roster, draft)
        if "others" in layout:
            _read_pairs(layout.exploded("others"), "others", roster, draft)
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


def _reading(layout: Layout, attributes: Collection[int]) -> str:
    """Columns are recognised by rule of thumb, so the user is shown every choice."""
    headers = [column.header for column in layout.table.columns]
    used = {*layout.roles.values(), *layout.wide, *attributes}
    parts = [", ".join(f"{role} = {headers[n]}" for role, n in layout.roles.items())]
    for label, names in (
        ("skill columns", [headers[n] for n in layout.wide]),
        ("attributes", [headers[n] for n in attributes]),
        ("not used", [name for n, name in enumerate(headers) if name and n not in used]),
    ):
        more = f" and {len(names) - _SHOWN_COLUMNS} more" if len(names) > _SHOWN_COLUMNS else ""
        parts += [f"{label}: {', '.join(names[:_SHOWN_COLUMNS])}{more}"] if names else []
    return f"{layout.table.label} (rows: {len(layout.table):,}): {'; '.join(parts)}."


def _read_attribute(
    layout: Layout, name: str, column: Column, roster: Roster, draft: NetworkDraft
) -> None:
    texts = attribute_values(column.values, draft.options.date_format)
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


def _skill_names(layouts: Sequence[Layout], draft: NetworkDraft) -> dict[str, str]:
    lists = [layout for layout in layouts if layout.kind == "skill names"]
    if lists and len(lists) == len(layouts) and not draft.people:
        raise BadInput(
            f"{lists[0].table.label} lists skills, but not who holds them. Import it together "
            "with a table of people and skill ids."
        )
    names: dict[str, str] = {}
    for layout in lists:
        for row, code in enumerate(layout["skill_id"].codes.tolist()):
            skill_id, name = layout["skill_id"].ids[code], layout["skill"][row]
            if names.setdefault(skill_id, name) != name:
                raise BadInput(
                    f"{layout.table.place(row)}: the id {skill_id!r} is both {names[skill_id]!r} "
                    f"and {name!r}. Give each skill its own."
                )
    return names


def _read_long(
    layout: Layout,
    roster: Roster,
    skill_names: Mapping[str, str],
    levels: Levels,
    draft: NetworkDraft,
) -> None:
    role = next(role for role in ("skill", "skills", "skill_id") if role in layout)
    is_list = role == "skills" or _holds_lists(layout, role, draft)
    layout = layout.exploded(role) if is_list else layout
    table, column = layout.table, layout[role]
    if role == "skill_id" and not skill_names:
        raise BadInput(
            f"{table.label} gives skills by id, and no table names them. Import it together with "
            f"a table of ids and names, or use the ids as names: --column skill={column.header}."
        )
    # A column of names is read as ids only if it holds nothing else.
    by_id = role == "skill_id" or skill_names.keys() >= set(column.ids) - {""}
    names = [skill_names.get(each, "") for each in column.ids] if by_id else column.names
    named = np.array(list(map(bool, names)), bool)[column.codes]
    filled = column.where(bool)
    table.report(draft.report, filled & ~named, "the skill id has no name")
    if not is_list:
        table.report(draft.report, ~filled, "no skill")
    weights = np.ones(len(table), np.float32)
    if "level" in layout:
        weights = _weights(table, layout["level"], levels, blank=1)
        blank = np.flatnonzero(named & ~layout["level"].where(bool))
        if 0 < len(blank) < named.sum():
            draft.report.notes.append(
                f"{table.place(blank[0])}: no level, which counts as 1 ({len(blank):,} in all)."
            )
    table.report(draft.report, named & (weights == 0), _NOT_HELD, "skills held")
    skills = draft.skill_names.of(names)[column.codes]
    _add_skills(draft, roster.numbers(layout, "person"), skills, weights * named)


def _holds_lists(layout: Layout, role: str, draft: NetworkDraft) -> bool:
    """A semicolon may be part of a name. Lists are common in their column, and one to a person."""
    column, people = layout[role], layout["person"]
    parted = column.where(lambda cell: ";" in cell)
    if not parted.any():
        return False
    cells = np.unique(people.codes.astype(np.int64) << 32 | column.codes)
    if len(cells) == len(people.written) and parted.mean() >= _LEAST_SHARE_OF_LISTS:
        return True
    row = int(parted.argmax())
    draft.report.notes.append(
        f"{layout.table.place(row)}: {column[row][:60]!r} was read as one skill. If the column "
        f"holds lists, pass --column skills={column.header}."
    )
    return False


def _read_wide(layout: Layout, roster: Roster, levels: Levels, draft: NetworkDraft) -> None:
    people = roster.numbers(layout, "person")
    for number in layout.wide:
        column = layout.table.columns[number]
        weights = _weights(layout.table, column, levels, blank=0)
        rows = np.flatnonzero(column.where(bool) & (weights == 0))
        places = (f"{layout.table.place(row)}, {column.header}" for row in rows)
        draft.report.drop("skills held", _NOT_HELD, len(rows), places)
        skills = np.full(len(people), draft.skill_names[column.header], np.int32)
        _add_skills(draft, people, skills, weights)


def _weights(table: Table, column: Column, levels: Levels, blank: float) -> Floats:
    decimal_commas = any(re.search(r"\d,\d", cell) for cell in column.values)

    def weight(cell: str) -> float:
        if decimal_commas and re.match(r"\d+\.\d{3}\b", cell):
            raise BadInput(
                f"the point in {cell!r} may part thousands, since the column has decimal commas. "
                "Write numbers without thousands separators."
            )
        return levels.weight(cell) if cell else blank

    return np.array(table.parsed(column, weight), np.float32)[column.codes]


def _add_skills(draft: NetworkDraft, people: Ints, skills: Ints, weights: Floats) -> None:
    held = (people != NOT_A_PERSON) & (weights > 0)
    draft.skills.append((people[held], skills[held], weights[held]))


def _read_pairs(layout: Layout, role: str, roster: Roster, draft: NetworkDraft) -> None:
    one, other = roster.numbers(layout, "person"), roster.numbers(layout, role)
    if layout.kind == "collaborations":
        layout.table.report(draft.report, ~layout[role].where(bool), "only one person")
    both = (one != NOT_A_PERSON) & (other != NOT_A_PERSON)
    draft.collaborations.append((one[both], other[both]))
