"""Work out what each table holds, from its headers, its name and the other tables."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from exes_client.errors import BadInput, quoted
from exes_client.schemas.imports import ImportOptions
from exes_core.cleaning import clean, skill_key
from exes_ingest.building.draft import NetworkDraft
from exes_ingest.cells.levels import Levels
from exes_ingest.tables.headers import header_key, is_among, roles_of
from exes_ingest.tables.table import Column, Table

LayoutName = Literal["people", "skill names", "works", "collaborations"]

_SKILL_TOPIC = re.compile(r"skill|competenc|matrix", re.IGNORECASE)
_WORK_TOPIC = re.compile(r"(?!.*(assign|member|staff|employee))(.*project|works$|papers$)", re.I)
# Columns that hold small numbers or yes and no, yet say nothing of a skill.
_NOT_A_SKILL = re.compile(
    r"(job|pay)?(grade|band|level)|age|fte|floor|tenure|seniority|rank|(is)?(active|remote|manager)"
    r"|(years?|yrs|months|hours)\w*|\w*(years|hours)|experience|salary|allocation|availab\w+|status"
    r"|total\w*|sum|average|count|no|nr|number|row|index|unnamed\d*|team|department|dept|office"
    r"|location|gender|sex|role|notes?|comments?|remarks?|performance\w*|(manager|team|dept)id|"
)
_ID_SUFFIX = re.compile(r"(?:[ _-](?i:id)|[a-z]I[dD])$")
_HIGHEST_UNNAMED_LEVEL = 100


@dataclass(frozen=True)
class Layout:
    table: Table
    kind: LayoutName
    roles: dict[str, int]
    """Only the roles that count in this kind of table."""
    wide: Sequence[int] = ()
    """The columns that are each a skill."""

    def __contains__(self, role: str) -> bool:
        return role in self.roles

    def __getitem__(self, role: str) -> Column:
        return self.table.columns[self.roles[role]]

    @property
    def lists_skills(self) -> bool:
        return self.kind == "people" and bool({"skill", "skills", "skill_id"} & self.roles.keys())

    def exploded(self, role: str) -> "Layout":
        return replace(self, table=self.table.exploded(self[role]))


def layouts_of(tables: Sequence[Table], draft: NetworkDraft, levels: Levels) -> list[Layout]:
    found = [(table, _roles(table, draft, levels)) for table in tables]
    assigned = any("work" in roles and {"person", "who"} & roles.keys() for _, roles in found)
    skill_ids, person_ids = _mentioned(found, "skill_id"), _mentioned(found, "person")
    layouts = []
    for table, roles in found:
        if _is_skill_names(table, roles, skill_ids, person_ids, levels):
            chosen = _pick(roles, skill_id="skill_id id", skill="skill name")
            layouts.append(Layout(table, "skill names", chosen))
        else:
            layouts.append(_layout(table, roles, assigned))
    listed = any(layout.lists_skills for layout in layouts)
    return [replace(each, wide=_wide(each, listed, draft, levels)) for each in layouts]


def _roles(table: Table, draft: NetworkDraft, levels: Levels) -> dict[str, int]:
    """In a skills matrix, Technology and Projects are skills like the rest."""
    roles = roles_of([column.header for column in table.columns], draft.options)
    doubtful = {
        role
        for role in ("skill", "skills", "tags", "works", "others", "members")
        if role in roles
        and role not in draft.options.columns
        and "level" not in roles
        and _holds_levels(table.columns[roles[role]], levels)
    }
    others = (column for n, column in enumerate(table.columns) if n not in roles.values())
    if doubtful and sum(_holds_levels(column, levels) for column in others) > 1:
        return {role: number for role, number in roles.items() if role not in doubtful}
    return roles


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
        return "skill_id" in roles and ("skill" in roles or _is_unique(table, roles["skill_id"]))
    if "skill_id" in roles or not _is_unique(table, roles["id"]):
        return False
    about_skills = "skill" in roles or bool(_SKILL_TOPIC.search(table.topic))
    ids = set(table.columns[roles["id"]].ids) if skill_ids else set()
    if skill_ids & ids:
        return about_skills or not person_ids & ids
    others = (column for n, column in enumerate(table.columns) if n not in roles.values())
    return about_skills and "name" in roles and not any(_holds_levels(c, levels) for c in others)


def _layout(table: Table, roles: dict[str, int], assigned_elsewhere: bool) -> Layout:
    names_person = bool({"person", "who"} & roles.keys())
    if {"source", "target"} <= roles.keys() and not (names_person and _has_skills_or_works(roles)):
        return Layout(table, "collaborations", _pick(roles, person="source", other="target"))
    if not names_person and _is_works(table, roles, assigned_elsewhere):
        chosen = _pick(
            roles,
            work="work id title any_title name",
            title="title any_title name",
            text="text any_text",
            tags="tags skills skill",
            skill_id="skill_id",
            members="members",
            date="date",
            link="link",
        )
        return Layout(table, "works", chosen)
    return _people_layout(table, roles)


def _people_layout(table: Table, roles: dict[str, int]) -> Layout:
    all_have_email = "email" in roles and all(table.columns[roles["email"]].values)
    keys = "person id who email name" if all_have_email else "person id who name email"
    chosen = _pick(roles, person=keys, name="name who")
    if "name" not in roles and {"first", "last"} <= roles.keys():
        table, chosen["name"] = _with_full_names(table, roles)
        chosen.setdefault("person", chosen["name"])
    if "person" not in chosen:
        raise BadInput(
            f"{table.label} has no column of people, nor both a source and a target; it has "
            f"{quoted(column.header for column in table.columns[:12])}. Name the one that is "
            "missing, as in --column person=HEADER or --column target=HEADER."
        )
    # Beside `employee` and `skill`, an `id` that never repeats only numbers the rows.
    filled = {"person", "id", "who", "name"} & roles.keys()
    if filled == {"id", "who"} and _has_skills_or_works(roles) and _is_unique(table, roles["id"]):
        chosen["person"] = roles["who"]
    chosen |= _pick(roles, skill="skill", skill_id="skill_id", other="other", others="others")
    chosen |= {} if "skill" in roles else _pick(roles, skills="skills")
    chosen |= _pick(roles, works="works", work="work title")
    if "work" in chosen:
        chosen |= _pick(roles, title="title", text="text", tags="tags", date="date", link="link")
    elif not {"skill", "skills", "skill_id"} & chosen.keys():
        chosen |= _pick(roles, skills="tags")
    if {"skill", "skill_id"} & chosen.keys():
        chosen |= _pick(roles, level="level")
    return Layout(table, "people", chosen)


def _has_skills_or_works(roles: dict[str, int]) -> bool:
    return bool({"skill", "skills", "skill_id", "work", "title"} & roles.keys())


def _is_works(table: Table, roles: dict[str, int], assigned_elsewhere: bool) -> bool:
    key = _pick(roles, work="work id title any_title name").get("work")
    if key is None:
        return False
    if "members" in roles or not {"id", "name", "email", "last"} & roles.keys():
        return True
    about_works = _WORK_TOPIC.match(table.topic) or ("title" in roles and "name" not in roles)
    keyed_by_work = assigned_elsewhere and "work" in roles and "id" not in roles
    return bool(about_works or keyed_by_work) and _is_unique(table, key)


def _is_unique(table: Table, column: int) -> bool:
    filled = table.columns[column].where(bool)
    return bool(len(set(table.columns[column].values) - {""}) == filled.sum())


def _pick(roles: dict[str, int], **wanted: str) -> dict[str, int]:
    """For each wanted role, the column in the first of its stand-ins that is filled."""
    return {
        role: roles[found[0]]
        for role, stand_ins in wanted.items()
        if (found := [name for name in stand_ins.split() if name in roles])
    }


def _with_full_names(table: Table, roles: dict[str, int]) -> tuple[Table, int]:
    first, last = table.columns[roles["first"]], table.columns[roles["last"]]
    names = Column.of("name", [f"{first[row]} {last[row]}" for row in range(len(table))])
    others = [replace(c, header="") if c in (first, last) else c for c in table.columns]
    return replace(table, columns=[*others, names]), len(others)


def attribute_columns(layout: Layout, options: ImportOptions) -> dict[str, int]:
    """By the name that the options give each."""
    # One that is named as both is protected.
    names = {skill_key(clean(name)): name for name in options.attributes + options.protected}
    columns = enumerate(layout.table.columns if layout.kind == "people" else ())
    return {names[key]: n for n, column in columns if (key := skill_key(column.header)) in names}


def _wide(layout: Layout, listed_elsewhere: bool, draft: NetworkDraft, levels: Levels) -> list[int]:
    options = draft.options
    if layout.kind != "people":
        return []
    taken = {*layout.roles.values(), *attribute_columns(layout, options).values()}
    free = [(n, c) for n, c in enumerate(layout.table.columns) if n not in taken]
    if options.skill_columns:
        return [n for n, c in free if is_among(c.header, options.skill_columns)]
    if layout.lists_skills or (listed_elsewhere and not _SKILL_TOPIC.search(layout.table.topic)):
        return []
    wide = [
        number
        for number, column in free
        if not is_among(column.header, options.ignore_columns) and _holds_levels(column, levels)
    ]
    # One column of small numbers in a list of staff is more likely a cohort than a skill.
    if len(wide) == 1 and not _SKILL_TOPIC.search(layout.table.topic):
        meanings = map(levels.meaning, layout.table.columns[wide[0]].values)
        return wide if any(meaning and meaning[1] for meaning in meanings) else []
    return wide


def _holds_levels(column: Column, levels: Levels) -> bool:
    """Half the filled cells suffice, so that a slip in a skill's column is refused, not skipped."""
    if _NOT_A_SKILL.fullmatch(header_key(column.header)) or _ID_SUFFIX.search(column.header):
        return False
    counts = np.bincount(column.codes)
    fitting = filled = 0
    for code in np.argsort(-counts, kind="stable")[:200].tolist():
        if cell := column.values[code]:
            meaning = levels.meaning(cell)
            filled += counts[code]
            fitting += counts[code] * (meaning is not None and meaning[0] <= _HIGHEST_UNNAMED_LEVEL)
    return bool(filled and 2 * fitting >= filled)
