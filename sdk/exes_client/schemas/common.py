"""Parts that several requests and answers share, and the limits on them."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar, cast

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    StringConstraints,
    ValidationError,
    computed_field,
)

from exes_client.errors import BadInput
from exes_client.schemas.faults import describe_faults

if TYPE_CHECKING:
    import pandas

MAX_KEYWORDS = 200
MAX_EDITS = 10_000
MAX_PEOPLE_NAMED = 1_000_000
MAX_TEXT = 100_000

Name = Annotated[str, StringConstraints(min_length=1, max_length=1000)]
Weight = Annotated[float, Field(ge=1e-6, le=1e9)]
Level = Weight | Name
PeopleIds = Annotated[list[Name], Field(max_length=MAX_PEOPLE_NAMED)]
Operation = Literal[
    "add_skill",
    "remove_skill",
    "set_skill_level",
    "add_collaboration",
    "remove_collaboration",
    "add_keyword",
    "remove_keyword",
]


class Request(BaseModel):
    """Refuses unknown fields, so that a typo is never silently ignored."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Answer(BaseModel):
    """Ignores unknown fields, so that an older client reads a newer server."""

    def rows(self) -> Sequence[BaseModel]:
        """The main list of the answer: its people, attributions or counterfactuals."""
        return [self]

    def to_json(self) -> str:
        return self.model_dump_json()

    def to_pandas(self) -> "pandas.DataFrame":
        import pandas

        return pandas.json_normalize([row.model_dump() for row in self.rows()])


Model = TypeVar("Model", bound=BaseModel)


def validated(model: type[Model], fields: Mapping[str, Any]) -> Model:
    """Build a request, with any fault raised as `BadInput`."""
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise BadInput(describe_faults(error.errors(), model.model_fields)) from None


class QuerySkill(Request):
    skill: Name
    weight: Weight = 1.0
    least_level: Level | None = None


class SkillEdit(Request):
    op: Literal["add_skill", "remove_skill", "set_skill_level"]
    person: Name
    skill: Name
    level: Level | None = Field(None, exclude_if=lambda level: level is None)


class CollaborationEdit(Request):
    op: Literal["add_collaboration", "remove_collaboration"]
    person: Name
    other: Name


class KeywordEdit(Request):
    op: Literal["add_keyword", "remove_keyword"]
    skill: Name


Edit = Annotated[SkillEdit | CollaborationEdit | KeywordEdit, Field(discriminator="op")]
Edits = Annotated[list[Edit], Field(max_length=MAX_EDITS)]


class Versions(Request):
    """What produced an answer. Pass it back to ask the very same network and models again."""

    network: Name | None = None
    system: Name | None = None
    ranker: Name | None = None
    pruner: Name | None = None


class Question(Request):
    """What a search, a team and an explanation all start from."""

    query: list[Name | QuerySkill] = Field(max_length=MAX_KEYWORDS)
    k: int | None = Field(None, description="How many to pick. By default 10, or half the people.")
    system: Name | None = None
    text: str | None = Field(None, max_length=MAX_TEXT)
    context: JsonValue = None
    candidates: PeopleIds | None = None
    exclude: PeopleIds = []
    versions: Versions = Versions()


class TeamQuestion(Question):
    leader: Name | None = None
    ranker: Name | None = Field(None, description="The ranker that the team former consults.")


class Person(Answer):
    person: str
    name: str


class Tie(Answer):
    """Equal scores straddle the boundary, so person ids decided who is in."""

    people: int
    places: int


class Provenance(Answer):
    network: str
    system: str
    ranker: str | None = None
    versions: Versions
    unknown_skills: list[str] = []
    notes: list[str] = []


class Summary(Answer):
    text: str = Field(description="A few plain sentences. The wording may change.")
    codes: list[str] = Field(description="A stable code for each sentence, in order.")


class Summarised(Provenance):
    """Its summary is never stored: it follows from the other fields, even after they change."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> Summary:
        from exes_core.wording.summaries import Result, summarise

        return summarise(cast(Result, self))
