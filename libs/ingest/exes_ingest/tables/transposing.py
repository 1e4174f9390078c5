"""Transpose a skills matrix that has a column for each person."""

from dataclasses import replace

import numpy as np

from exes_client.errors import BadInput, quoted
from exes_client.schemas.imports import ImportOptions
from exes_ingest.cells.levels import Levels
from exes_ingest.doubts import Choice, listing, naming, unsure
from exes_ingest.tables.headers import is_among, roles_of
from exes_ingest.tables.matrices import holds_levels, is_staff_field
from exes_ingest.tables.skill_words import sounds_like_skill
from exes_ingest.tables.table import Column, Table

_MOST_SKILLS = 50_000


def is_named(label: str, topic: str, names: list[str]) -> bool:
    """Whether `names` includes the table's label, sheet or file."""
    return any(is_among(each, names) for each in (label, topic, label.partition(", sheet ")[0]))


def upright(table: Table, options: ImportOptions, levels: Levels) -> Table:
    plan, roles = options.plan_for(table.label), roles_of(table.headers, options)
    asked = is_named(table.label, table.topic, options.people_in_columns)
    if asked or (plan and plan.people_in_columns):
        if not (found := _axes(table, levels)):
            raise BadInput(
                f"{table.label} does not have people in its columns: that needs a column of "
                "skills, and then columns of levels."
            )
        return _transposed(table, *found)
    _refuse_adjacency(table)
    named = [header for role, header in options.named_columns() if role != "skill"]
    has_people = {"id", "who", "name"} & roles.keys()
    if plan or {"person", "email", "source", "work", "members"} & roles.keys():
        return table
    if {"skill", "skills", "level"} & roles.keys() and has_people - {"id"}:
        return table
    if "level" in roles and (has_people or roles.get("skill") != 0):
        return table
    if any(is_among(each, named) for each in table.headers) or not (found := _axes(table, levels)):
        return table
    key, people = found
    skills, headers = table.columns[key], [table.headers[n] for n in people]
    if len(people) < 2 or not skills.is_unique:
        return table
    headed = key in (roles.get("skill"), roles.get("skills"))
    first = next(column for column in table.columns if column.filled.any() and not column.is_index)
    lead = skills.share(sounds_like_skill) - sum(map(sounds_like_skill, headers)) / len(headers)
    if headed and skills is first and not has_people and lead > -0.4:
        return _transposed(table, key, people)
    if headed or lead >= 0.4:
        other = first if headed else skills
        raise unsure(
            f"{table.label} seems to have people in its columns, and skills in its rows.",
            [
                people_in_columns(table, headers),
                Choice(
                    naming(person=other.header) + listing("--skill-columns", headers),
                    f"the people are {quoted(other.examples())}",
                ),
            ],
        )
    return table


def _refuse_adjacency(table: Table) -> None:
    headers = set(table.headers[1:]) - {""}
    if len(headers) > 2 and headers <= set(table.columns[0].values):
        raise BadInput(
            f"{table.label} has the same people in its rows and its columns. An adjacency matrix "
            "is not read. Save it with a row for each pair, under `source,target`."
        )


def people_in_columns(table: Table, headers: list[str]) -> Choice:
    option = listing("--people-in-columns", [table.label])
    return Choice(option, f"the people are {quoted(headers[:3])}")


def _axes(table: Table, levels: Levels) -> tuple[int, list[int]] | None:
    """The column that holds skills, and the columns that are people. None if there are none."""
    filled = [n for n, column in enumerate(table.columns) if column.filled.any()]
    graded = {n for n in filled if holds_levels(table.columns[n], levels)}
    texts = [
        n
        for n in filled
        if n < max(graded, default=0) and table.columns[n].share(levels.meaning) < 0.5
    ]
    if not texts or len(table) > _MOST_SKILLS:
        return None
    key = max(texts, key=lambda n: (len(set(table.columns[n].values) - {""}), n))
    # Also keep people whose column is blank or has some unknown words.
    others = [
        n
        for n, column in enumerate(table.columns)
        if not is_staff_field(column.header) and (n not in filled or column.share(levels.meaning))
    ]
    return key, sorted(n for n in {*graded, *others} if n > key)


def _transposed(table: Table, key: int, people: list[int]) -> Table:
    skills, columns = table.columns[key], [table.columns[n] for n in people]
    rows = np.flatnonzero(np.any([column.filled for column in columns], 0)).tolist()
    person = Column.of("person", [column.header for column in columns])
    levels = [
        Column.of(skills[row] or f"row {table.rows[row]}", [c[row] for c in columns])
        for row in rows
    ]
    turned = replace(table, columns=[person, *levels], rows=np.array(people) + 1)
    return replace(turned, short_rows=(), transposed=True)
