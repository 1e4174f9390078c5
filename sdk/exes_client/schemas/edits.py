"""Edits and features as JSON, for each family that ships with ExES.

A server may know more families than this client. Their names pass through, for it to check.
"""

from typing import Annotated, Any, Literal, get_args

from pydantic import Discriminator, Field, Tag
from pydantic.json_schema import SkipJsonSchema

from exes_client.schemas.common import (
    MAX_TEXT,
    Answer,
    AttributeValue,
    Level,
    Name,
    OtherName,
    Request,
    optional,
)

MAX_EDITS = 10_000

SkillOperation = Literal["add_skill", "remove_skill", "set_skill_level"]
CollaborationOperation = Literal["add_collaboration", "remove_collaboration"]
KeywordOperation = Literal["add_keyword", "remove_keyword"]
WorkOperation = Literal["add_work", "remove_work"]
OperationName = (
    Literal[
        SkillOperation,
        CollaborationOperation,
        KeywordOperation,
        WorkOperation,
        "set_attribute",
        "remove_phrase",
    ]
    | OtherName
)
Over = Literal["skills", "query", "collaborations", "works", "attributes", "text"] | OtherName


class SkillEdit(Request):
    op: SkillOperation
    person: Name
    skill: Name
    level: Level | None = optional()


class CollaborationEdit(Request):
    op: CollaborationOperation
    person: Name
    other: Name


class KeywordEdit(Request):
    op: KeywordOperation
    skill: Name


class WorkEdit(Request):
    """`add_work`: as if they had also done a work like this one, alone."""

    op: WorkOperation
    person: Name
    work: Name


class AttributeEdit(Request):
    op: Literal["set_attribute"]
    person: Name
    attribute: Name
    value: AttributeValue


class PhraseEdit(Request):
    op: Literal["remove_phrase"]
    phrase: str = Field(min_length=1, max_length=MAX_TEXT)


class OtherEdit(Request, extra="allow"):
    """An edit from a family that an extension adds."""

    op: Name


def _schema_of(edit: Any) -> str:
    op = edit.get("op") if isinstance(edit, dict) else getattr(edit, "op", None)
    known = (SkillEdit, CollaborationEdit, KeywordEdit, WorkEdit, AttributeEdit, PhraseEdit)
    named = (each for each in known if op in get_args(each.__annotations__["op"]))
    return next(named, OtherEdit).__name__


Edit = Annotated[
    Annotated[SkillEdit, Tag("SkillEdit")]
    | Annotated[CollaborationEdit, Tag("CollaborationEdit")]
    | Annotated[KeywordEdit, Tag("KeywordEdit")]
    | Annotated[WorkEdit, Tag("WorkEdit")]
    | Annotated[AttributeEdit, Tag("AttributeEdit")]
    | Annotated[PhraseEdit, Tag("PhraseEdit")]
    | Annotated[OtherEdit, SkipJsonSchema(), Tag("OtherEdit")],
    Discriminator(_schema_of),
]
Edits = Annotated[
    list[Edit], Field(fail_fast=True, max_length=MAX_EDITS, description="Make it a what-if.")
]


class SkillFeature(Answer):
    skill: str


class CollaborationFeature(Answer):
    person: str
    other: str


class WorkFeature(Answer):
    work: str


class AttributeFeature(Answer):
    attribute: str


class PhraseFeature(Answer):
    phrase: str


Feature = Annotated[
    SkillFeature
    | CollaborationFeature
    | WorkFeature
    | AttributeFeature
    | PhraseFeature
    | SkipJsonSchema[dict[str, str]],
    Field(union_mode="left_to_right"),
]
