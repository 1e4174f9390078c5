"""One answer for a reader, and what each of its sentences rests on."""

from pydantic import Field

from exes_client.schemas.common import Answer, Findings, optional
from exes_client.schemas.edits import Edit, Feature
from exes_client.schemas.kinds.counterfactual import Counterfactuals


class Cause(Answer):
    """A sentence, with the what-if that bears it out unless it only repeats the record."""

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
