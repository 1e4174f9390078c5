"""Changes that flip a decision, and the limits on them."""

from typing import Annotated, Literal

from pydantic import Field

from exes_client.schemas.common import (
    Answer,
    Findings,
    Name,
    PeopleIds,
    QuerySkill,
    Request,
    Tie,
    Weight,
    optional,
)
from exes_client.schemas.edits import Edit, Edits, OperationName

MAX_SKILLS_NAMED = 100_000
Minimality = Literal["proven", "irreducible", "unchecked"]
SkillNames = Annotated[list[Name], Field(fail_fast=True, max_length=MAX_SKILLS_NAMED)]
Operations = Annotated[list[OperationName], Field(max_length=128)]


class Costs(Request):
    """An edit costs the product of the factors that apply to it. Each is 1 unless named."""

    operations: dict[OperationName, Weight] = {}
    people: dict[Name, Weight] = Field({}, max_length=MAX_SKILLS_NAMED)
    skills: dict[Name, Weight] = Field({}, max_length=MAX_SKILLS_NAMED)


class Constraints(Request):
    """Which edits a counterfactual may use. Any other edit is never probed."""

    operations: Operations | None = Field(
        None, description="By default, removals for someone picked and additions for the rest."
    )
    people: PeopleIds | None = Field(None, description="Whose skills or collaborations may change.")
    skills: SkillNames | None = None
    forbidden_operations: Operations = []
    forbidden_people: PeopleIds = []
    forbidden_skills: SkillNames = []
    forbidden_edits: Edits = []
    least_plausibility: float = Field(0.0, ge=0, le=1)
    costs: Costs = Costs()
    max_cost: Weight | None = None


class QueryOutcome(Answer):
    query: list[str | QuerySkill]
    selected: bool
    rank: int | None


class Merits(Answer):
    """How good a counterfactual is in three respects, each from 0 to 1."""

    robustness: float = Field(description="The share of small changes elsewhere that it survives.")
    disruption: float = Field(description="How much the rest of the top k, or the team, moves.")
    generality: float | None = Field(
        description="The share of similar people for whom it works. Null if there are none."
    )


class Change(Answer):
    """A set of edits and what the system does with them applied."""

    edits: list[Edit]
    plausibilities: list[float] = Field(description="Of each edit, from 0 to 1.")
    plausibility: float = Field(description="Their product.")
    cost: float
    rank: int | None
    picked: list[str] = Field(description="The top k in order, or the team, after the edits.")
    joins: list[str]
    leaves: list[str]
    effort: float | None = optional(
        "Effort of the additions: 1 for a work, 3 for a level and 6 for a collaborator."
    )
    versus_rank: int | None = optional("In a comparison.")
    steps: list[str] | None = optional("Advice for each edit.")
    queries: list[QueryOutcome] | None = optional("After the edits, for advice on several queries.")


class Counterfactual(Change):
    minimality: Minimality
    tie: Tie | None = Field(None, description="Set if it flips the decision only on a tie.")
    holds: float | None = optional("For a noisy system: the share of fresh runs with this result.")
    runs: int | None = optional("How many runs `holds` rests on.")
    merits: Merits | None = optional("For trade-offs.")


class Space(Answer):
    """The edits that the search could use. A `proven` minimum holds over all of them."""

    description: str
    scope: str | None = optional("The same in a few words.")
    operations: list[OperationName]
    edits: int
    left_out: int = Field(description="How many of the edits were too unpromising to list.")
    examined: int = Field(description="How many of the edits were probed on their own.")
    swept_size: int = Field(description="Every set of up to this many edits was decided.")


class Counterfactuals(Findings):
    counterfactuals: list[Counterfactual] | None = optional()
    space: Space | None = optional()
    nearest_miss: Change | None = optional()
