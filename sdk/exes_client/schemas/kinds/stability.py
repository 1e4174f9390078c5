"""How stable the top k, or the team, is under small changes."""

from pydantic import Field

from exes_client.schemas.common import Answer, Findings, optional
from exes_client.schemas.edits import Edit


class Standing(Answer):
    """How close one person's decision is to flipping."""

    person: str
    selected: bool
    rank: int | None
    margin: float | None = Field(description="Their score less the score to beat, if scored.")
    distance: int | None = Field(description="The fewest edits found to flip them, if any was.")
    at_least: int = Field(description="No fewer edits flip them. Equal to `distance` if proven.")
    edits: list[Edit]


class Boundary(Answer):
    k: int
    firmness: float = Field(description="The share of small changes that left these k the same.")
    tied: bool = Field(description="Equal scores straddle it.")


class Stability(Answer):
    standings: list[Standing] = Field(description="Those picked, then those nearest to it.")
    boundaries: list[Boundary] = Field(description="For each k near the one asked; none for teams.")
    firmness: float | None = Field(description="Of the k that was asked, or of the team.")
    suggested_k: int | None = Field(description="The nearest k that is firm, if one is.")
    trials: int


class StabilityFindings(Findings):
    stability: Stability | None = optional()
