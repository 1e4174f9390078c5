"""Requests to import or update a network, and the summary that answers them."""

from typing import Annotated, Literal, Self

from pydantic import AliasChoices, Field, StringConstraints, field_validator, model_validator

from exes_client.schemas.common import (
    Answer,
    AttributeValue,
    Level,
    Name,
    PeopleIds,
    Person,
    Request,
    optional,
)
from exes_client.schemas.connections import Header
from exes_client.schemas.opensearch import IndexFields
from exes_client.schemas.plans import TablePlan

MAX_CHANGES = 1_000_000

Role = Literal[
    "person",
    "name",
    "skill",
    "skills",
    "skill_id",
    "level",
    "source",
    "target",
    "work",
    "title",
    "text",
    "tags",
    "members",
    "date",
    "link",
]
Doubt = Literal["lost_rows", "odd_values"]
Text = Annotated[str, StringConstraints(max_length=1_000_000)]
Link = Annotated[str, StringConstraints(max_length=8000)]


class ImportOptions(IndexFields):
    min_works: int = Field(0, ge=0, description="Leave out people with fewer works.")
    max_members: int | None = Field(
        None,
        ge=1,
        le=1000,
        description="A larger work adds no collaborations. "
        "By default three times the median work, from 10 to 50.",
    )
    skills_from: Literal["auto", "tags_or_text", "tags", "text", "none"] = Field(
        "auto",
        description="What in a work gives its members skills. "
        "`auto` is `tags` where skills are listed, and otherwise `tags_or_text`.",
    )
    skills_per_person: int = Field(15, ge=1, le=1000, description="Mean skills taken from text.")
    max_words: int = Field(2000, ge=1, description="The most distinct skills taken from text.")
    max_tags: int | None = Field(None, ge=1, description="Keep only the most used tags.")
    half_life_days: float | None = Field(None, gt=0, description="Older works count for less.")
    drop_people: PeopleIds = Field([], description="Ids to leave out, such as service accounts.")
    keep_bots: bool = Field(False, description="Keep accounts that are named like bots.")
    columns: dict[Role, Name | list[Name]] = Field(
        {}, description="The header of the column in each role; several, if the tables differ."
    )
    skill_columns: list[Name] = Field([], description="The skills of a wide table.")
    ignore_columns: list[Name] = Field([], description="Headers not to read.")
    levels: dict[Name, Annotated[float, Field(ge=0, le=1e9)]] = Field(
        {}, description="The weight of each named level; 0 means that the skill is not held."
    )
    attributes: list[Name] = Field([], max_length=100, description="Columns to keep, for filters.")
    protected: list[Name] = Field(
        [], max_length=100, description="Columns that only systems which declare them may read."
    )
    aliases: dict[Name, Name] | Name = Field(
        {}, description="The skill that each other name stands for, or a CSV file of such pairs."
    )
    link_format: Name | None = Field(None, description="For works without a link, with `{id}`.")
    sheets: list[Name] = Field([], description="The sheets of a workbook to read; by default all.")
    date_format: Name | None = Field(None, description="For dates not in ISO form: `%d/%m/%Y`.")
    decimal_mark: Literal[".", ","] | None = Field(None, description="For numbers like 1,234.")
    separator: Name | None = Field(None, description="The separator of lists in a cell.")
    names: Literal["whole", "surname_first"] | None = Field(
        None, description="Whether `Vale, Ana` in a list of people is two names, or one."
    )
    people_in_columns: list[Name] = Field(
        [], description="Files or sheets with a column for each person and a row for each skill."
    )
    fill_down: list[Name] = Field([], description="Columns where a blank repeats the cell above.")
    accept: list[Doubt] = Field([], description="Checks that should not stop the import.")
    plan: list[TablePlan] = Field([], description="How to read each table, as a dry run gives it.")
    encoding: Name = Field("utf-8", description="Of text files without a byte-order mark.")
    dry_run: bool = Field(False, description="Show how the files would be read, and save nothing.")
    auth_header: Header | None = optional("For OpenSearch, such as `Authorization: Basic ...`.")

    @field_validator("plan")
    @classmethod
    def _without_samples(cls, plan: list[TablePlan]) -> list[TablePlan]:
        """Drop the samples: they are personal data, and options are stored with the job."""
        return [table.without_samples() for table in plan]

    def plan_for(self, table: str) -> TablePlan | None:
        return next((each for each in self.plan if each.table == table), None)

    @model_validator(mode="after")
    def _header_has_a_use(self) -> Self:
        if not self.opensearch:
            self.refuse_any("auth_header")
        return self

    def named_columns(self) -> list[tuple[str, str]]:
        """Every (role, header) pair in `columns`."""
        return [
            (role, header)
            for role, headers in self.columns.items()
            for header in ([headers] if isinstance(headers, str) else headers)
        ]


class NewPerson(Request):
    id: Name
    name: Name | None = None


class HeldSkill(Request):
    person: Name
    skill: Name


class NewSkill(HeldSkill):
    level: Level | None = None


class Collaboration(Request):
    person: Name
    other: Name


class NewMember(NewPerson):
    text: Text = Field("", description="Their own part of the work, such as their answer.")
    link: Link = ""
    date: Name | None = None


class AttributeChange(Request):
    person: Name
    attribute: Name
    value: AttributeValue | None = Field(description="Null takes it away.")


class Alias(Request):
    alias: Name
    skill: Name


class NewWork(Request):
    id: Name
    title: Text = ""
    abstract: Text = Field("", validation_alias=AliasChoices("abstract", "text"))
    link: Link = ""
    year: int | None = Field(None, ge=1, le=9999)
    date: Name | None = Field(None, description="YYYY-MM-DD")
    tags: list[Name] = Field([], fail_fast=True)
    members: list[NewMember | Name] = Field(min_length=1, fail_fast=True)


class UpdateRequest(Request):
    """Removals happen before additions, so one request can replace a work or a person."""

    add_people: list[NewPerson] = Field(
        [], fail_fast=True, max_length=MAX_CHANGES, description="{id, name}"
    )
    remove_people: PeopleIds = Field([], description="Ids.")
    add_skills: list[NewSkill] = Field(
        [], fail_fast=True, max_length=MAX_CHANGES, description="{person, skill, level}"
    )
    remove_skills: list[HeldSkill] = Field(
        [], fail_fast=True, max_length=MAX_CHANGES, description="{person, skill}"
    )
    add_collaborations: list[Collaboration] = Field(
        [], fail_fast=True, max_length=MAX_CHANGES, description="{person, other}"
    )
    remove_collaborations: list[Collaboration] = Field(
        [], fail_fast=True, max_length=MAX_CHANGES, description="{person, other}"
    )
    add_works: list[NewWork] = Field(
        [], fail_fast=True, max_length=MAX_CHANGES, description="{id, title, tags, members, ...}"
    )
    remove_works: list[Name] = Field([], fail_fast=True, max_length=MAX_CHANGES, description="Ids.")
    set_attributes: list[AttributeChange] = Field(
        [], fail_fast=True, max_length=MAX_CHANGES, description="{person, attribute, value}"
    )
    add_aliases: list[Alias] = Field(
        [], fail_fast=True, max_length=MAX_CHANGES, description="{alias, skill}"
    )
    remove_aliases: list[Name] = Field(
        [], fail_fast=True, max_length=MAX_CHANGES, description="Names."
    )


class Counts(Answer):
    people: int
    skills: int
    skills_held: int
    collaborations: int
    works: int
    people_without_skills: int
    people_without_collaborators: int


class Dropped(Answer):
    what: str
    reason: str
    count: int
    examples: list[str] = []


class SampledPerson(Person):
    skills: dict[str, str] = Field(description="Their strongest, each with its level in words.")
    attributes: dict[str, AttributeValue] = Field(description="Excludes protected ones.")
    works: int
    collaborators: int


class ImportResult(Answer):
    name: str
    version: str
    counts: Counts
    dropped: list[Dropped]
    levels: dict[str, float] = {}
    attributes: list[str] = []
    protected: list[str] = []
    notes: list[str] = []
    sample: list[SampledPerson] | None = optional("Only in a dry run: a few people, as read.")
    plan: list[TablePlan] | None = optional("Only in a dry run: how each table was read.")
