"""Records that are probably missing."""

from pydantic import Field

from exes_client.schemas.common import Answer, Findings, optional
from exes_client.schemas.edits import Edit


class DataError(Answer):
    """A skill or collaboration that the network may have missed, and what that costs."""

    person: str
    edit: Edit
    likelihood: float = Field(description="That it is true, from 0 to 1.")
    effect: float = Field(description="The share of the way to being picked that it makes up.")
    selected: bool = Field(description="Whether the person is picked with it.")
    rank_before: int | None
    rank: int | None


class DataErrors(Findings):
    data_errors: list[DataError] | None = optional()
