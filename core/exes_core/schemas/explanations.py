"""Ask why someone was or was not picked, and the answer."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, model_validator

from exes_core.errors import BadInput
from exes_core.schemas.common import (
    Answer,
    Edit,
    Edits,
    Name,
    Operation,
    PeopleIds,
    Person,
    Provenance,
    QuerySkill,
    Request,
    TeamQuestion,
    Tie,
    Weight,
)

MAX_BUDGET = 20_000_000
MAX_SALIENCY_BUDGET = 100_000
MAX_SKILLS_NAMED = 100_000

Kind = Literal["saliency", "counterfactual"]
Over = Literal["skills", "query", "collaborations"]
Method = Literal["auto", "beam", "exhaustive", "kernel"]
Measure = Literal["status", "rank", "score"]
Minimality = Literal["proven", "irreducible", "unchecked"]
Reason = Literal[
    "not_eligible",
    "leader",
    "ignored_edits",
    "no_features",
    "space",
    "constraints",
    "budget",
    "pruning",
    "deadline",
]
Operations = Annotated[list[Operation], Field(max_length=len(get_args(Operation)))]
SkillNames = Annotated[list[Name], Field(max_length=MAX_SKILLS_NAMED)]


class Costs(Request):
    """An edit costs the product of the factors that apply to it. Each is 1 unless named."""

    operations: dict[Operation, Weight] = {}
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


class Parameters(Request):
    """How to explain. The letters are the thesis's names."""

    method: Method = "auto"
    seed: int = Field(0, ge=0, lt=2**63)
    budget: int | None = Field(
        None, ge=8, le=MAX_BUDGET, description="The most distinct edit sets to probe."
    )
    radius: int | None = Field(None, ge=0, le=6, description="d: how far from the person to look.")
    answers: int = Field(5, ge=1, le=100, description="e: how many counterfactuals to return.")
    max_edits: int = Field(5, ge=1, le=12, description="γ: the most edits in a counterfactual.")
    beam_width: int = Field(30, ge=1, le=1000, description="b: the sets that `beam` keeps.")
    beam_features: int = Field(10, ge=1, le=1000, description="t: the features that `beam` tries.")
    threshold: float = Field(
        0.1, ge=0, le=1, description="τ: the share of the largest value that keeps a collaboration."
    )
    measure: Measure = Field("status", description="What saliency attributes.")
    constraints: Constraints = Constraints()


class ExplanationRequest(Parameters, TeamQuestion):
    network: Name
    person: Name
    kind: Kind
    over: Over | Annotated[list[Over], Field(min_length=1, max_length=3)]
    observed_rank: int | None = Field(
        None, ge=1, description="The rank that the user saw. A different one is refused."
    )

    @property
    def overs(self) -> list[Over]:
        """`over` as a list, in a fixed order."""
        named = [self.over] if isinstance(self.over, str) else self.over
        return [over for over in get_args(Over) if over in named]

    @model_validator(mode="after")
    def _suits_its_kind(self) -> Self:
        if self.kind != "saliency":
            if self.method == "kernel":
                raise ValueError("`kernel` is for saliency. Use auto, beam or exhaustive")
            return self
        if self.method == "beam":
            raise ValueError("`beam` is for counterfactuals. Use auto, kernel or exhaustive")
        if self.constraints != Constraints():
            raise ValueError("Saliency takes no constraints. Leave them out")
        if (self.budget or 0) > MAX_SALIENCY_BUDGET:
            raise ValueError(f"Give saliency a budget of {MAX_SALIENCY_BUDGET:,} or less")
        return self


class Decision(Answer):
    selected: bool
    rank: int | None = Field(description="Null for teams, and for someone who is not ranked.")
    score: float | None = None
    eligible: bool = True
    tie: Tie | None = None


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


class Counterfactual(Change):
    minimality: Minimality
    tie: Tie | None = Field(None, description="Set if it flips the decision only on a tie.")


class Space(Answer):
    """The edits that were open to the search. `proven` speaks of all of them."""

    description: str
    operations: list[Operation]
    edits: int
    left_out: int = Field(description="How many of the edits were too unpromising to list.")
    examined: int = Field(description="How many of the edits were probed on their own.")
    swept_size: int = Field(description="Every set of up to this many edits was decided.")


class SkillFeature(Answer):
    skill: str


class CollaborationFeature(Answer):
    person: str
    other: str


Feature = SkillFeature | CollaborationFeature


class Attribution(Answer):
    feature: Feature
    over: Over
    value: float = Field(description="Positive where the feature helps the person.")
    stderr: float
    own: float | None = Field(None, description="The part of a skill's value that is their own.")
    through_collaborators: float | None = None

    @property
    def label(self) -> str:
        """The skill, or the ids of the two collaborators."""
        return " - ".join(dict(self.feature).values())


class Unexamined(Answer):
    """Features that have no value, which is not to say that it is zero."""

    count: int
    features: list[Feature] = Field(description="The first of them.")


def _unset(value: object) -> bool:
    return value is None


class Explanation(Provenance):
    person: str
    name: str
    query: list[str | QuerySkill]
    kind: Kind
    over: list[Over]
    k: int | None = Field(description="Null for a team of no set size.")
    forms_teams: bool
    leader: str | None = None
    decision: Decision
    picked: list[str] = Field(description="The top k in order, or the team.")
    probes: int
    method: Method
    seed: int
    parameters: Parameters = Field(description="As used, with the defaults filled in.")
    partial: bool = Field(False, description="A deadline cut the work short.")
    reason: Reason | None = Field(None, description="Why there is nothing to show, if so.")
    people: list[Person] = Field([], description="Everyone whom this answer mentions.")

    counterfactuals: list[Counterfactual] | None = Field(None, exclude_if=_unset)
    space: Space | None = Field(None, exclude_if=_unset)
    nearest_miss: Change | None = Field(None, exclude_if=_unset)

    measure: Measure | None = Field(None, exclude_if=_unset)
    base_value: float | None = Field(None, exclude_if=_unset)
    outcome: float | None = Field(None, exclude_if=_unset)
    attributions: list[Attribution] | None = Field(None, exclude_if=_unset)
    exact: bool | None = Field(None, exclude_if=_unset)
    unexamined: Unexamined | None = Field(None, exclude_if=_unset)

    def rows(self) -> list[Attribution] | list[Counterfactual]:
        return self.attributions or self.counterfactuals or []

    def to_shap(self) -> Any:
        """A `shap.Explanation`, for shap's plots."""
        if self.attributions is None:
            raise BadInput("Only saliency has Shapley values. Ask with the kind `saliency`.")
        import numpy as np
        import shap

        return shap.Explanation(
            values=np.array([each.value for each in self.attributions]),
            base_values=self.base_value,
            feature_names=[each.label for each in self.attributions],
            error_std=np.array([each.stderr for each in self.attributions]),
        )
