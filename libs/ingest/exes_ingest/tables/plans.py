"""Convert between a layout and a plan that the user can read and edit."""

from collections import defaultdict
from typing import Any

from exes_client.errors import BadInput, did_you_mean
from exes_client.schemas.imports import ImportOptions
from exes_client.schemas.plans import ColumnPlan, TableKind, TablePlan
from exes_core.cleaning import clean, skill_key
from exes_ingest.tables.headers import is_among
from exes_ingest.tables.layout import Layout
from exes_ingest.tables.matrices import sounds_sensitive
from exes_ingest.tables.table import Table

_OF_WORKS = "work title text tags date link"
_ROLES: dict[TableKind, str] = {
    "people": "person name skill skills skill_id level skill_column collaborator collaborators "
    f"works attribute protected {_OF_WORKS}",
    "works": f"person members member_names skill_id {_OF_WORKS}",
    "collaborations": "person collaborator",
    "skill names": "skill_id skill",
}
_NEEDED: dict[TableKind, tuple[str, ...]] = {
    "people": ("person",),
    "works": ("work or title",),
    "collaborations": ("person", "collaborator"),
    "skill names": ("skill_id", "skill"),
}
_SAFE_IF_PROTECTED = ("person", "attribute", "protected", "skill_column")
_COMPANIONS = {
    "level": "skill or skills or skill_id",
    "member_names": "members",
    **dict.fromkeys(_OF_WORKS.split()[1:], "work"),
}


def with_planned_attributes(options: ImportOptions) -> ImportOptions:
    def named(role: str, given: list[str]) -> list[str]:
        planned = (c.header for table in options.plan for c in table.columns if role in c.roles)
        return given + [header for header in planned if not is_among(header, given)]

    kept = named("attribute", options.attributes), named("protected", options.protected)
    return options.model_copy(update=dict(zip(("attributes", "protected"), kept, strict=True)))


def plan_of(layout: Layout, options: ImportOptions) -> TablePlan:
    table, roles = layout.table, defaultdict[int, list[Any]](list)
    for role, number in (*layout.roles.items(), *(("skill_column", n) for n in layout.wide)):
        roles[number].append(role)
    for name, number in layout.attributes(options).items():
        roles[number].append("protected" if name in options.protected else "attribute")
    columns = []
    for n, column in enumerate(table.columns):
        hidden = column.protected or sounds_sensitive(column.header)
        samples, reason = [] if hidden else column.examples(), layout.passed_over.get(n, "")
        columns.append(
            ColumnPlan(header=column.header, roles=roles[n], reason=reason, samples=samples)
        )
    return TablePlan(
        table=table.label,
        holds=layout.kind,
        header_row=table.header_row,
        people_in_columns=table.transposed,
        columns=[column for column in columns if column.header],
    )


def planned_layout(table: Table, plan: TablePlan, options: ImportOptions) -> Layout:
    """A column that the plan does not list is not used, so that a new one is never misread."""
    unclaimed = defaultdict[str, list[int]](list)
    for number, header in enumerate(table.headers):
        unclaimed[skill_key(header)].append(number)
    roles: dict[str, int] = {}
    wide, set_aside = [], options.ignore_columns + options.attributes + options.protected
    for column in plan.columns:
        if not (numbers := unclaimed[skill_key(clean(column.header))]):
            if column.roles:
                hint = did_you_mean(column.header, table.headers)
                raise _wrong(
                    plan, f"has the column {column.header!r}, which the table lacks.{hint}"
                )
            continue
        number = numbers.pop(0)
        for role in column.roles:
            if role not in _ROLES[plan.holds].split():
                raise _wrong(plan, f"has the role {role}, which no table of {plan.holds} has.")
            if table.columns[number].protected and role not in _SAFE_IF_PROTECTED:
                raise _wrong(plan, f"would show the protected column {column.header!r}, as {role}.")
            if role == "skill_column":
                wide += [number] * (not is_among(column.header, set_aside))
            elif (
                role not in ("attribute", "protected") and roles.setdefault(role, number) != number
            ):
                raise _wrong(plan, f"gives two columns the role {role}.")
    if {"skill", "skills"} <= roles.keys():
        raise _wrong(plan, "has both the roles skill and skills, and a table can have only one.")
    companions = [_COMPANIONS[role] for role in roles if role in _COMPANIONS]
    for needed in (
        *_NEEDED[plan.holds],
        *(c for c in companions if c != "work" or plan.holds != "works"),
    ):
        if roles.keys().isdisjoint(needed.split(" or ")):
            raise _wrong(plan, f"needs a column with the role {needed}.")
    new = {number: "not in the plan" for numbers in unclaimed.values() for number in numbers}
    return Layout(table, plan.holds, roles, wide, new)


def _wrong(plan: TablePlan, fault: str) -> BadInput:
    return BadInput(f"The plan for {plan.table} {fault} Edit it, or get a new one with --dry-run.")


def described(plan: TablePlan, rows: int) -> str:
    """Summarise a plan. Columns are recognised by heuristics, so every choice is shown."""
    groups = {"skill_column": "skill columns", "attribute": "attributes", "protected": "attributes"}
    single, grouped = [], defaultdict[str, list[str]](list)
    for column in plan.columns:
        single += [f"{role} = {column.header}" for role in column.roles if role not in groups]
        for role in groups.keys() & set(column.roles):
            grouped[groups[role]].append(column.header)
    grouped["not used"] = [
        column.header + f" ({column.reason})" * bool(column.reason)
        for column in plan.columns
        if not column.roles
    ]
    parts = [", ".join(single), *(f"{k}: {', '.join(v)}" for k, v in grouped.items() if v)]
    size = f"people in columns: {rows:,}" if plan.people_in_columns else f"rows: {rows:,}"
    return f"{plan.table} ({size}): {'; '.join(parts)}."
