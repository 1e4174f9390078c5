"""The parts of an explanation that answer advice, trade-offs, rules, data errors and stability."""

from typing import Literal

from pydantic import Field

from exes_client.schemas.common import Answer, Edit, QuerySkill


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


class QueryOutcome(Answer):
    query: list[str | QuerySkill]
    selected: bool
    rank: int | None


class Merits(Answer):
    """Each is from 0 to 1."""

    robustness: float = Field(description="The share of small changes elsewhere that it survives.")
    disruption: float = Field(description="How much the rest of the top k, or the team, moves.")
    generality: float | None = Field(
        description="The share of similar people for whom it works. Null if there are none."
    )


class Weighing(Answer):
    """What the Pareto set was chosen from."""

    compared: int = Field(description="How many counterfactuals were weighed.")
    trials: int = Field(description="How many small changes robustness was measured on.")
    similar_people: list[str] = Field(description="Whom generality was measured on.")


class Condition(Answer):
    """Having, or lacking, either a skill or a collaboration."""

    has: bool
    skill: str | None = None
    least_level: str | float | None = None
    other: str | None = Field(None, description="The collaborator.")


class Rule(Answer):
    """`sufficient`: while all the conditions hold, the decision is `selected`. `necessary`: the
    decision is `selected` only while at least one holds. `general`: anyone who is made to meet
    all the conditions gets the decision `selected`."""

    role: Literal["sufficient", "necessary", "general"]
    conditions: list[Condition]
    selected: bool
    precision: float = Field(description="The share of fresh probes in which the rule held.")
    precision_low: float = Field(description="The lower end of a 99% interval.")
    precision_high: float
    trials: int
    exact: bool = Field(description="Every case was probed, so the interval has no width.")
    coverage: float = Field(
        description="Of the variations that keep the decision (for `necessary`: that lose it), the "
        "share that the rule accounts for. For `general`, of the people who have the decision."
    )


class DataError(Answer):
    """A skill or collaboration that the network may have missed, and what that costs."""

    person: str
    edit: Edit
    likelihood: float = Field(description="That it is true, from 0 to 1.")
    effect: float = Field(description="The share of the way to being picked that it makes up.")
    selected: bool = Field(description="Whether the person is picked with it.")
    rank_before: int | None
    rank: int | None


class Standing(Answer):
    """How far one person is from the other side of the boundary."""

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
