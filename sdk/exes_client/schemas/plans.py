"""How an import reads each table. A dry run returns a plan, which an import accepts."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from exes_client.schemas.common import Name, Request

TableKind = Literal["people", "works", "collaborations", "skill names"]
ColumnRole = Literal[
    "person",
    "name",
    "skill",
    "skills",
    "skill_id",
    "level",
    "skill_column",
    "collaborator",
    "collaborators",
    "work",
    "works",
    "title",
    "text",
    "tags",
    "members",
    "member_names",
    "date",
    "link",
    "attribute",
    "protected",
]


class ColumnPlan(Request):
    header: Annotated[str, StringConstraints(max_length=100_000)]
    roles: list[ColumnRole] = Field([], description="None, if it is not used.")
    reason: str = Field("", description="Why a column of levels was not taken for a skill.")
    samples: list[str] = Field([], description="None from a protected or sensitive column.")


class TablePlan(Request):
    table: Name = Field(description="Its file, and its sheet if it has one.")
    holds: TableKind
    header_row: int | None = Field(None, ge=1, le=50)
    people_in_columns: bool = Field(False, description="Then `columns` lists its rows.")
    columns: list[ColumnPlan]

    def without_samples(self) -> TablePlan:
        bare = [ColumnPlan(header=c.header, roles=c.roles, reason=c.reason) for c in self.columns]
        return self.model_copy(update={"columns": bare})
