"""The roles that a table's headers suggest, less those that its cells or its kind rule out."""

import re

from exes_client.schemas.imports import ImportOptions
from exes_ingest.cells.levels import Levels
from exes_ingest.tables.headers import header_key, roles_of, usual_role
from exes_ingest.tables.matrices import holds_levels
from exes_ingest.tables.table import Table

_ASSIGNEE = {"assignee", "assignees", "assignedto"}


def likely_roles(table: Table, options: ImportOptions, levels: Levels) -> dict[str, int]:
    if table.transposed:
        return {"person": 0}
    roles = roles_of(table.headers, options)
    if is_tickets(table):
        named = {role: roles[role] for role in options.columns if role in roles}
        return roles_of(_about_the_ticket(table.headers), options) | named
    if "who" in roles:
        _reconsider_who(table, roles, levels)
    # In a skills matrix, Technology and Projects are skills like the rest.
    doubtful = {
        role
        for role in ("skill", "skills", "tags", "works", "collaborators", "members")
        if role in roles
        and role not in options.columns
        and "level" not in roles
        and holds_levels(table.columns[roles[role]], levels)
    }
    others = (column for n, column in enumerate(table.columns) if n not in roles.values())
    if doubtful and sum(holds_levels(column, levels) for column in others) > 1:
        return {role: number for role, number in roles.items() if role not in doubtful}
    return roles


def is_tickets(table: Table) -> bool:
    usual = set(map(usual_role, table.headers))
    assigned = not _ASSIGNEE.isdisjoint(map(header_key, table.headers))
    described = not usual.isdisjoint(("summary", "any_title"))
    if "ticket" in usual:
        return assigned or described
    return assigned and described and usual.isdisjoint(("work", "person", "name", "email"))


def _about_the_ticket(headers: list[str]) -> list[str]:
    """Hide misleading headers: a ticket's project is shared, and its author is not the worker."""
    assigned = not _ASSIGNEE.isdisjoint(map(header_key, headers))
    aside = re.compile(r"project.*|author|user" if assigned else r"project.*")
    return ["" if aside.fullmatch(header_key(header)) else header for header in headers]


def _reconsider_who(table: Table, roles: dict[str, int], levels: Levels) -> None:
    column = table.columns[roles["who"]]
    key, about_people = header_key(column.header), {"person", "members", "skill", "skills"}
    if key == "author" and "any_title" in roles and about_people.isdisjoint(roles):
        roles["members"] = roles.pop("who")  # A paper's Author may be several people.
    elif key in _ASSIGNEE and {"name", "person", "email"} & roles.keys():
        del roles["who"]  # In a staff list, "assigned to" is a manager or a site.
    elif levels.meaning(column.header) and holds_levels(column, levels):
        del roles["who"]  # The "header" is really data: the level Expert.
