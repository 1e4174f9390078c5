"""Who holds which skill, from long tables, lists in cells and matrices."""

from collections.abc import Mapping, Sequence

import numpy as np

from exes_client.errors import BadInput
from exes_core.arrays import Floats, Ints
from exes_ingest.building.draft import NetworkDraft
from exes_ingest.cells.labels import NO_SKILL
from exes_ingest.cells.levels import Levels
from exes_ingest.cells.lists import Lists, with_levels
from exes_ingest.doubts import Choice, accepting, naming, unsure
from exes_ingest.tables.checks import check_skills
from exes_ingest.tables.layout import Layout
from exes_ingest.tables.roster import NOT_A_PERSON, Roster
from exes_ingest.tables.table import Column, Table

_NOT_HELD = "the level says that the skill is not held"


def skill_names_of(layouts: Sequence[Layout], draft: NetworkDraft) -> dict[str, str]:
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


def read_long(
    layout: Layout,
    roster: Roster,
    skill_names: Mapping[str, str],
    levels: Levels,
    draft: NetworkDraft,
) -> None:
    role = next(role for role in ("skill", "skills", "skill_id") if role in layout)
    layout = _with_a_row_for_each(layout, levels, draft) if role == "skills" else layout
    table, column = layout.table, layout[role]
    # Treat a `skill` column as ids only if every value is a known skill id.
    by_id = role == "skill_id" or skill_names.keys() >= set(column.ids) - {""}
    names = (
        _names_by_id(table, column, skill_names, draft) if by_id else _names(layout, role, draft)
    )
    named = np.array(list(map(bool, names)), bool)[column.codes]
    if role != "skills":
        table.report(draft.report, ~column.filled, "no skill")
    weights = np.ones(len(table), np.float32)
    if "level" in layout:
        weights = _weights(table, layout["level"], levels, blank=1)
        blank = np.flatnonzero(named & ~layout["level"].filled)
        if 0 < len(blank) < named.sum():
            draft.report.notes.append(
                f"{table.place(blank[0])}: no level, which counts as 1 ({len(blank):,} in all)."
            )
    table.report(draft.report, named & (weights == 0), _NOT_HELD, "skills held")
    skills = draft.skill_names.of(names)[column.codes]
    _add_skills(draft, roster.numbers(layout, "person"), skills, weights * named)


def _with_a_row_for_each(layout: Layout, levels: Levels, draft: NetworkDraft) -> Layout:
    column = layout["skills"]
    read = Lists(column.written, draft.options.separator).items
    lists = with_levels(layout.table.parsed(column, read, as_written=True), levels.is_usual)
    pairs = [[(item.name or item.id, item.level) for item in items] for items in lists]
    graded = any(item.level for items in lists for item in items)
    return layout.exploded("skills", pairs, "level" if graded else "unused")


def _names(layout: Layout, role: str, draft: NetworkDraft) -> list[str]:
    table, column = layout.table, layout[role]
    if role == "skills":
        check_skills(table.label, column.blanking(NO_SKILL.fullmatch), draft.options)
    elif (parted := column.where(lambda cell: ";" in cell)).any():
        row = int(parted.argmax())
        draft.report.notes.append(
            f"{table.place(row)}: {column[row][:60]!r} was read as one skill. If the column "
            f"holds lists, pass --column skills={column.header}."
        )
    if "odd_values" in draft.options.accept:
        return column.names
    placeholders = column.where(NO_SKILL.fullmatch)
    table.report(draft.report, placeholders, "a placeholder, such as N/A", "skills held")
    return column.blanking(NO_SKILL.fullmatch).names if placeholders.any() else column.names


def _names_by_id(
    table: Table, column: Column, skill_names: Mapping[str, str], draft: NetworkDraft
) -> list[str]:
    if not skill_names and column.filled.any():
        raise unsure(
            f"{table.label} gives skills by id, and no table names them. It can be imported "
            "together with a table of ids and names.",
            [Choice(naming(skill=column.header), "use the ids as names")],
        )
    names = [skill_names.get(each, "") for each in column.ids]
    unnamed = column.filled & ~np.array(list(map(bool, names)), bool)[column.codes]
    if unnamed.sum() > max(column.filled.sum() / 2, 1) and "lost_rows" not in draft.options.accept:
        row = int(unnamed.argmax())
        raise unsure(
            f"{table.place(row)}: the table of skills has no id {column[row]!r}, nor most others "
            f"under {column.header!r}.",
            [accepting("lost_rows", "import the rest")],
        )
    table.report(draft.report, unnamed, "the skill id has no name")
    return names


def read_wide(layout: Layout, roster: Roster, levels: Levels, draft: NetworkDraft) -> None:
    table, people = layout.table, roster.numbers(layout, "person")
    if not draft.options.skill_columns:
        check_skills(
            table.label, Column.of("", [table.headers[n] for n in layout.wide]), draft.options
        )
    for column in map(table.columns.__getitem__, layout.wide):
        weights = _weights(table, column, levels, blank=0)
        rows = np.flatnonzero(column.filled & (weights == 0))
        places = (f"{table.place(row)}, {column.header}" for row in rows)
        draft.report.drop("skills held", _NOT_HELD, len(rows), places)
        skills = np.full(len(people), draft.skill_names[column.header], np.int32)
        _add_skills(draft, people, skills, weights)


def _weights(table: Table, column: Column, levels: Levels, blank: float) -> Floats:
    numbers = levels.numbers(column.values)

    def weight(cell: str) -> float:
        return levels.weight(cell, numbers, column.values) if cell else blank

    return np.array(table.parsed(column, weight), np.float32)[column.codes]


def _add_skills(draft: NetworkDraft, people: Ints, skills: Ints, weights: Floats) -> None:
    held = (people != NOT_A_PERSON) & (weights > 0)
    draft.skills.append((people[held], skills[held], weights[held]))
