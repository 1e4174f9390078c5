"""Work out what each table holds, from its headers, its name and the other tables."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from exes_client.schemas.imports import ImportOptions
from exes_ingest.cells.levels import Levels
from exes_ingest.tables.headers import header_key, is_among, usual_role
from exes_ingest.tables.layout import Layout
from exes_ingest.tables.likely_readings import no_people
from exes_ingest.tables.matrices import SENSITIVE, SKILL_TOPIC, holds_levels, skill_columns
from exes_ingest.tables.plans import planned_layout
from exes_ingest.tables.roles import is_tickets, likely_roles
from exes_ingest.tables.table import Table

_WORK_TOPIC = re.compile(r"(?!.*(assign|member|staff|employee))(.*project|works$|papers$)", re.I)
_STRUCTURE = re.compile(r"\[.*\]|\{.*\}")
_LEAST_SHARE_OF_LISTS = 0.3


def layouts_of(tables: Sequence[Table], options: ImportOptions, levels: Levels) -> list[Layout]:
    found = [(table, likely_roles(table, options, levels)) for table in tables]
    assigned = any("work" in roles and {"person", "who"} & roles.keys() for _, roles in found)
    skill_ids, person_ids = _mentioned(found, "skill_id"), _mentioned(found, "person")
    layouts = []
    for table, roles in found:
        if plan := options.plan_for(table.label):
            layouts.append(planned_layout(table, plan, options))
        elif _is_skill_names(table, roles, skill_ids, person_ids, levels):
            chosen = _pick(roles, skill_id="skill_id id", skill="skill name")
            layouts.append(Layout(table, "skill names", chosen))
        else:
            layouts.append(_layout(table, roles, assigned, options, levels))
    listed = any(layout.lists_skills for layout in layouts)
    return [
        each if options.plan_for(each.table.label) else _with_wide(each, listed, options, levels)
        for each in layouts
    ]


def _mentioned(found: list[tuple[Table, dict[str, int]]], role: str) -> set[str]:
    """The ids in a role, in tables that pair skill ids with people or works."""
    return {
        value
        for table, roles in found
        if {role, "skill_id"} <= roles.keys() and {"person", "who", "work"} & roles.keys()
        for value in table.columns[roles[role]].ids
    }


def _is_skill_names(
    table: Table, roles: dict[str, int], skill_ids: set[str], person_ids: set[str], levels: Levels
) -> bool:
    if {"person", "who", "work", "level", "skills"} & roles.keys():
        return False
    if not {"skill", "name"} & roles.keys() or {"skill", "name"} <= roles.keys():
        return False
    if "id" not in roles:
        return "skill_id" in roles and (
            "skill" in roles or table.columns[roles["skill_id"]].is_unique
        )
    if "skill_id" in roles or not table.columns[roles["id"]].is_unique:
        return False
    about_skills = "skill" in roles or bool(SKILL_TOPIC.search(table.topic))
    ids = set(table.columns[roles["id"]].ids) if skill_ids else set()
    if skill_ids & ids:
        return about_skills or not person_ids & ids
    others = (column for n, column in enumerate(table.columns) if n not in roles.values())
    return about_skills and "name" in roles and not any(holds_levels(c, levels) for c in others)


def _layout(
    table: Table,
    roles: dict[str, int],
    assigned_elsewhere: bool,
    options: ImportOptions,
    levels: Levels,
) -> Layout:
    names_person = bool({"person", "who"} & roles.keys())
    if {"source", "target"} <= roles.keys() and not (names_person and _has_skills_or_works(roles)):
        return Layout(table, "collaborations", _pick(roles, person="source", collaborator="target"))
    if is_tickets(table) and (names_person or "members" in roles):
        tickets = _pick(roles, work="work ticket id", person="person who", date="date created")
        return Layout(table, "works", _work_roles(table, roles) | tickets)
    if not names_person and _is_works(table, roles, assigned_elsewhere):
        return Layout(table, "works", _work_roles(table, roles))
    return _people_layout(table, roles, options, levels)


def _work_roles(table: Table, roles: dict[str, int]) -> dict[str, int]:
    if "work" in roles and usual_role(table.headers[roles["work"]]) == "any_title":
        roles = {("any_title" if role == "work" else role): n for role, n in roles.items()}
    # Papers or tickets can share a title, so a table with members does not use it as the id.
    staffed = {"members", "member_ids", "who", "person"} & roles.keys()
    chosen = _pick(
        roles,
        work="work id title name" if staffed else "work id title any_title name",
        title="title any_title name summary",
        tags="tags skills skill labels",
        skill_id="skill_id",
        members="member_ids members",
        date="date",
        link="link",
    )
    titled = chosen.get("title") != roles.get("summary")
    chosen |= _pick(roles, text="text any_text summary" if titled else "text any_text")
    return chosen | (_pick(roles, member_names="members") if "member_ids" in roles else {})


def _people_layout(
    table: Table, roles: dict[str, int], options: ImportOptions, levels: Levels
) -> Layout:
    all_have_email = "email" in roles and all(table.columns[roles["email"]].values)
    keys = "person id who email name" if all_have_email else "person id who name email"
    chosen = _pick(roles, person=keys, name="name who")
    if "person" not in chosen:
        raise no_people(table, roles, levels)
    # Beside `employee` and `skill`, an `id` that never repeats only numbers the rows.
    filled = {"person", "id", "who", "name"} & roles.keys()
    if (
        filled == {"id", "who"}
        and _has_skills_or_works(roles)
        and table.columns[roles["id"]].is_unique
    ):
        chosen["person"] = roles["who"]
    if "skill" in roles and _holds_lists(table, roles["skill"], chosen["person"]):
        chosen["skills"] = roles["skill"]
    else:
        chosen |= _pick(roles, skill="skill") or _pick(roles, skills="skills")
    chosen |= _pick(roles, skill_id="skill_id", works="works", work="work title")
    chosen |= _pick(roles, collaborator="collaborator", collaborators="collaborators")
    if "work" in chosen:
        chosen |= _pick(roles, title="title", text="text", tags="tags", date="date", link="link")
    elif not {"skill", "skills", "skill_id"} & chosen.keys():
        chosen |= _pick(roles, skills="tags")
    if {"skill", "skill_id"} & roles.keys() or ("skills" in chosen and "level" in options.columns):
        chosen |= _pick(roles, level="level")
    return Layout(table, "people", chosen)


def _holds_lists(table: Table, skill: int, person: int) -> bool:
    """Whether the column holds lists: many cells have a semicolon, and each person has one cell."""
    column, people = table.columns[skill], table.columns[person]
    if column.share(_STRUCTURE.fullmatch) > 0.5:
        return True
    if column.share(lambda cell: ";" in cell) < _LEAST_SHARE_OF_LISTS:
        return False
    return len(np.unique(people.codes.astype(np.int64) << 32 | column.codes)) == len(people.written)


def _has_skills_or_works(roles: dict[str, int]) -> bool:
    return bool({"skill", "skills", "skill_id", "work", "title"} & roles.keys())


def _is_works(table: Table, roles: dict[str, int], assigned_elsewhere: bool) -> bool:
    key = _pick(roles, work="work id title any_title name").get("work")
    if key is None:
        return False
    if {"members", "member_ids"} & roles.keys():
        return True
    if not {"id", "name", "email", "last"} & roles.keys():
        return bool({"work", "title"} & roles.keys())
    about_works = _WORK_TOPIC.match(table.topic) or ("title" in roles and "name" not in roles)
    keyed_by_work = assigned_elsewhere and "work" in roles and "id" not in roles
    return bool(about_works or keyed_by_work) and table.columns[key].is_unique


def _pick(roles: dict[str, int], **wanted: str) -> dict[str, int]:
    """For each wanted role, the column of the first of its candidate roles that the table has."""
    return {
        role: roles[found[0]]
        for role, stand_ins in wanted.items()
        if (found := [name for name in stand_ins.split() if name in roles])
    }


def _with_wide(
    layout: Layout, listed_elsewhere: bool, options: ImportOptions, levels: Levels
) -> Layout:
    table = layout.table
    if layout.kind != "people":
        return layout
    taken = {*layout.roles.values(), *layout.attributes(options).values()}
    free = [n for n in range(len(table.columns)) if n not in taken]
    if named := [n for n in free if is_among(table.headers[n], options.skill_columns)]:
        return replace(layout, wide=named)
    about_skills = table.transposed or SKILL_TOPIC.search(table.topic)
    if layout.lists_skills or ((listed_elsewhere or options.skill_columns) and not about_skills):
        return layout
    free = [n for n in free if not is_among(table.headers[n], options.ignore_columns)]
    reasons = skill_columns(table, free, levels)
    sensitive = {n: "sensitive" for n in free if SENSITIVE.fullmatch(header_key(table.headers[n]))}
    passed_over = sensitive | {n: reason for n, reason in reasons.items() if reason}
    return replace(
        layout, wide=[n for n in reasons if n not in passed_over], passed_over=passed_over
    )
