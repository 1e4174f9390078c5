"""Shapley values."""

from typing import Literal

from pydantic import Field

from exes_client.schemas.common import Answer, Findings, optional
from exes_client.schemas.edits import Feature, Over

Measure = Literal["status", "rank", "score"]


class Attribution(Answer):
    feature: Feature
    over: Over
    value: float = Field(description="Positive where the feature helps the person.")
    stderr: float
    stands_out: bool | None = optional("For sampled values: whether the summary names it.")
    own: float | None = Field(None, description="The part of a skill's value that is their own.")
    through_collaborators: float | None = None
    rivals: int | None = optional("How many of their collaborators have the skill and are picked.")

    @property
    def label(self) -> str:
        """The skill, attribute or phrase, or the ids of the work or the two collaborators."""
        return " - ".join(dict(self.feature).values())


class Unexamined(Answer):
    """Features that were not evaluated. Their values are unknown, not zero."""

    count: int
    features: list[Feature] = Field(description="The first of them.")


class Saliency(Findings):
    measure: Measure | None = optional()
    base_value: float | None = optional()
    outcome: float | None = optional()
    attributions: list[Attribution] | None = optional()
    exact: bool | None = optional()
    unexamined: Unexamined | None = optional()
