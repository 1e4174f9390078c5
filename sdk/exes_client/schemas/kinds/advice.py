"""What someone can do to be picked."""

from typing import Literal

from pydantic import Field

from exes_client.schemas.common import Answer, Name, Request, Skills, optional
from exes_client.schemas.kinds.counterfactual import Counterfactuals, QueryOutcome
from exes_client.schemas.kinds.why import Causes

MAX_QUERIES = 20
AdviceOperation = Literal["add_skill", "set_skill_level", "add_collaboration", "add_work"]


class AdviceOptions(Request):
    queries: list[Skills] | None = optional("More queries to advise on.", max_length=MAX_QUERIES)
    wording: dict[AdviceOperation, Name] | None = optional(
        "Advice in your words: {skill}, {level}, {present}, {other} and {work}."
    )


class SkillGap(Answer):
    skill: str
    asked: bool = Field(description="Whether the query names it.")
    level: str | float | None = Field(description="The person's own. Null if they lack it.")
    picked_holders: int = Field(description="How many of those picked hold it.")
    picked_level: str | float | None = Field(description="The median among those holders.")


class Gap(Answer):
    """How the person differs from those who were picked. A description, and not a cause."""

    places: int | None = Field(description="How far below the top k. Null for teams.")
    score: float | None = Field(description="How far below the last one picked, if scored.")
    picked: int = Field(description="How many people the figures pool.")
    skills: list[SkillGap]
    collaborators: int = Field(description="The person's collaborators who hold a query skill.")
    picked_collaborators: int = Field(description="The median of that among those picked.")


class Advice(Counterfactuals, Causes):
    gap: Gap | None = optional()
    queries: list[QueryOutcome] | None = optional("As things stand, if there are several.")
