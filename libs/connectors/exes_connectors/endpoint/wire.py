"""The JSON that ExES sends to a user's endpoint, and the JSON that it expects back."""

from typing import Annotated, Any

from pydantic import BaseModel, Field, FiniteFloat, JsonValue

Rank = Annotated[int, Field(ge=1, lt=2**31 - 1)]
Count = Annotated[int, Field(ge=0, lt=2**31 - 1)]


class ProbeRequest(BaseModel):
    network: str
    version: str
    query: list[str]
    people: list[str] = []
    top: int = 0
    variants: list[list[dict[str, Any]]]
    weights: dict[str, float] | None = None
    least: dict[str, float] | None = None
    text: str | None = None
    context: JsonValue = None
    leader: str | None = None
    k: int | None = None
    exclude: list[str] | None = None
    system: str | None = None
    """Set if the system reads protected attributes. Pass it to `export` to get them."""


class Ranking(BaseModel):
    ranks: list[Rank | None]
    """For each of `people`; null for someone whom the system does not rank at all."""
    scores: list[FiniteFloat | None] | None = None
    ties: list[tuple[Count, Count]] | None = None
    top: list[str] = []
    top_scores: list[FiniteFloat] | None = None


class Team(BaseModel):
    team: list[str]


class Rankings(BaseModel):
    outcomes: list[Ranking]


class Teams(BaseModel):
    outcomes: list[Team]
