"""A plain-language answer, and the evidence for each of its sentences."""

from pydantic import Field

from exes_client.schemas.common import Answer, Findings, optional
from exes_client.schemas.edits import Edit, Feature
from exes_client.schemas.kinds.counterfactual import Counterfactuals


class Cause(Answer):
    """One reason, with the what-if that supports it. A plain fact from the data has no what-if."""

    code: str
    text: str
    feature: Feature | None = optional()
    people: list[str] = Field([], description="The others whom it is about.")
    edits: list[Edit] | None = optional()
    selected: bool | None = optional("With those edits.")
    rank: int | None = optional("With those edits.")


class Causes(Findings):
    reasons: list[Cause] | None = optional(
        "The weightiest first. The summary holds those that fit."
    )


class Why(Counterfactuals, Causes):
    to_subject: bool | None = optional('It speaks to the person, as "you".')
