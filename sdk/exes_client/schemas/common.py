"""Parts that several requests and answers share, and the limits on them."""

import datetime
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    StrictBool,
    StringConstraints,
    ValidationError,
)
from pydantic.json_schema import SkipJsonSchema

from exes_client.errors import BadInput
from exes_client.schemas.faults import describe_faults

if TYPE_CHECKING:
    import pandas

MAX_KEYWORDS = 200
MAX_PEOPLE_NAMED = 1_000_000
MAX_TEXT = 100_000

Name = Annotated[str, StringConstraints(min_length=1, max_length=1000)]
OtherName = SkipJsonSchema[Name]
"""Allows names beyond a `Literal`, since a server may know more. Hidden from OpenAPI."""
Weight = Annotated[float, Field(ge=1e-6, le=1e9)]
Level = Weight | Name
PeopleIds = Annotated[list[Name], Field(fail_fast=True, max_length=MAX_PEOPLE_NAMED)]


Reason = (
    Literal[
        "not_eligible",
        "leader",
        "ignored_edits",
        "no_features",
        "space",
        "constraints",
        "budget",
        "pruning",
        "noise",
        "out_of_reach",
        "deadline",
        "already_selected",
        "imprecise",
        "no_candidates",
        "no_effect",
        "no_firm_boundary",
        "too_few_colleagues",
        "not_by_these",
        "nothing_of_their_own",
    ]
    | OtherName
)


class Request(BaseModel):
    """Refuses unknown fields, so that a typo is never silently ignored."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Answer(BaseModel):
    """Ignores unknown fields, so that an older client reads a newer server."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    def rows(self) -> Sequence[BaseModel]:
        """The main list of the answer: its people, attributions or counterfactuals."""
        return [self]

    def to_json(self) -> str:
        return self.model_dump_json()

    def to_pandas(self) -> pandas.DataFrame:
        import pandas

        return pandas.json_normalize([row.model_dump() for row in self.rows()])


def validated[Model: BaseModel](
    model: type[Model], fields: Mapping[str, Any], hints: Iterable[str] = ()
) -> Model:
    """Build a request, raising any validation error as `BadInput`."""
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise BadInput(describe_faults(error.errors(), [*model.model_fields, *hints])) from None


def optional(description: str | None = None, **limits: Any) -> Any:
    """A field that is None by default, and is then left out of the JSON."""
    return Field(None, exclude_if=lambda value: value is None, description=description, **limits)


class QuerySkill(Request):
    skill: Name
    weight: Weight = 1.0
    least_level: Level | None = None


class Versions(Request):
    """The versions behind an answer. Pass them back to query the same network and models."""

    network: Name | None = None
    system: Name | None = None
    ranker: Name | None = None
    pruner: Name | None = None


Skills = Annotated[list[Name | QuerySkill], Field(fail_fast=True, max_length=MAX_KEYWORDS)]


AttributeValue = Name | StrictBool | int | float


class Range(Request):
    """For an attribute whose values are numbers, or dates written as YYYY-MM-DD."""

    least: AttributeValue | None = optional()
    most: AttributeValue | None = optional()


Wanted = (
    Range
    | Annotated[list[AttributeValue], Field(min_length=1, max_length=10_000, fail_fast=True)]
    | AttributeValue
)
Filters = Annotated[dict[Name, Wanted], Field(max_length=100)]


class QueryRequest(Request):
    """The fields that search, team and explanation requests share."""

    query: Skills = Field([], description="Skills, each a name or {skill, weight, least_level}.")
    k: int | None = Field(None, description="How many to pick. By default 10, or half the people.")
    system: Name | None = Field(None, description="A ranker or former. By default the network's.")
    text: str | None = Field(
        None, max_length=MAX_TEXT, description="Free text. It is enough alone."
    )
    filters: Filters = Field({}, description="By attribute, the values allowed or {least, most}.")
    context: JsonValue = Field(None, description="Any JSON, for a system of your own.")
    candidates: PeopleIds | None = Field(None, description="Pick only among these ids.")
    exclude: PeopleIds = Field([], description="Never pick these ids.")
    versions: Versions = Field(Versions(), description="An earlier answer's `versions`, to reuse.")


class TeamQuery(QueryRequest):
    leader: Name | None = Field(None, description="Whom the team grows around.")
    ranker: Name | None = Field(None, description="The ranker that the team former consults.")


class Person(Answer):
    person: str
    name: str


class WorkInfo(Answer):
    work: str
    title: str
    link: str | None = Field(description="To the person's own part of it, if that has one.")
    date: datetime.date | None
    members: list[str] = []


class Tie(Answer):
    """Equal scores straddle the boundary, so person ids decided who is in."""

    people: int
    places: int


class Reranking(Answer):
    """The system re-ranks only the top `depth` people of the system named here."""

    system: str
    depth: int


class Provenance(Answer):
    network: str
    system: str
    ranker: str | None = None
    reranks: Reranking | None = optional()
    versions: Versions
    text: str | None = optional()
    filters: dict[str, Wanted] | None = optional()
    unknown_skills: list[str] = []
    dropped_skills: list[str] | None = optional("Unknown skills not sent to the system.")
    suggestions: dict[str, list[str]] | None = optional("For unknown skills, the nearest.")
    read_as: dict[str, list[str]] | None = optional("The skills that other names were taken for.")
    skills_from_text: list[str] | None = optional("For a system that reads only skills.")
    unmet_levels: list[str] | None = optional("Skills that nobody has at the level asked for.")
    notes: list[str] = []


class Summary(Answer):
    text: str = Field(description="A few plain sentences. The wording may change.")
    codes: list[str] = Field(description="A stable code for each sentence, in order.")


class Summarised(Provenance):
    summary: Summary = Summary(text="", codes=[])


class Findings(Answer):
    """What one kind of question adds to an explanation."""

    reason: Reason | None = Field(None, description="Why there is nothing to show, if so.")


class JobOptions(Request):
    webhook: Name | None = Field(None, description="A URL that is told when the job ends.")
