"""Ask why someone was or was not picked, and the answer."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, JsonValue

from exes_client.errors import BadInput
from exes_client.schemas.common import (
    Answer,
    AttributeValue,
    Name,
    OtherName,
    Person,
    QuerySkill,
    Summarised,
    TeamQuery,
    Tie,
    Wanted,
    WorkInfo,
    optional,
)
from exes_client.schemas.edits import Over
from exes_client.schemas.kinds.advice import Advice, AdviceOptions
from exes_client.schemas.kinds.counterfactual import Constraints
from exes_client.schemas.kinds.data_errors import DataErrors
from exes_client.schemas.kinds.rules import RuleOptions, Rules
from exes_client.schemas.kinds.saliency import Measure, Saliency
from exes_client.schemas.kinds.stability import StabilityFindings
from exes_client.schemas.kinds.tradeoffs import Tradeoffs
from exes_client.schemas.kinds.why import Why

MAX_BUDGET = 20_000_000

KindName = (
    Literal[
        "why",
        "saliency",
        "counterfactual",
        "advice",
        "tradeoffs",
        "rules",
        "data_errors",
        "stability",
    ]
    | OtherName
)

Method = Literal["auto", "beam", "exhaustive", "kernel"]


class Parameters(RuleOptions, AdviceOptions):
    """How to explain. The letters in the descriptions are the symbols that the thesis uses."""

    # Pass unknown options through for the server to check: it may know more kinds than we do.
    model_config = ConfigDict(extra="allow", json_schema_extra={"additionalProperties": False})
    __pydantic_extra__: dict[str, JsonValue] = Field(init=False)

    method: Method = Field("auto", description="auto, exhaustive, beam or kernel.")
    seed: int = Field(0, ge=0, lt=2**63, description="Seeds whatever is sampled.")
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
    constraints: Constraints = Field(Constraints(), description="Allowed edits, and their costs.")


class ExplanationRequest(Parameters, TeamQuery, extra="allow"):
    network: Name
    person: Name | None = Field(None, description="Whom it is about. Some kinds need nobody.")
    kind: KindName = Field(description="Which question to answer.")
    over: Over | Annotated[list[Over], Field(min_length=1, max_length=32)] | None = Field(
        None, description="What may be varied. By default skills and collaborations, if optional."
    )
    versus: Name | None = optional("Explain why `person` is or is not above this one.")
    observed_rank: int | None = Field(
        None, ge=1, description="The rank that the user saw. A different one is refused."
    )
    deadline: float | None = Field(
        None, gt=0, description="Seconds of running, after which the best so far is returned."
    )
    shared: bool = Field(False, description="Run it as for the person's token, which may read it.")


class FailedFilter(Answer):
    attribute: str
    wanted: Wanted | None = Field(description="Null, like `value`, if it is kept private.")
    value: AttributeValue | None = Field(description="The person's own. Null if they have none.")


class Filtering(Answer):
    """The filters that excluded someone, and the decision without those filters."""

    failed: list[FailedFilter]
    selected: bool
    rank: int | None


class Noise(Answer):
    """The system's answers vary, so the decision is the one that most runs gave."""

    runs: int
    picked_in: int
    toss_up: bool
    score_deviation: float | None = Field(None, description="From one run to the next.")


class Decision(Answer):
    selected: bool
    rank: int | None = Field(description="Null for teams, if not ranked, or if kept private.")
    score: float | None = None
    eligible: bool = True
    tie: Tie | None = None
    stage: Literal["filter", "retrieval", "ranking"] = Field(
        "ranking",
        description="Which decided. `retrieval`: they did not reach the re-ranking, or the system "
        "did not rank them at all.",
    )
    failed_filters: list[str] = Field([], description="The attributes that left them out.")
    without_filters: Filtering | None = optional()
    matches_nothing: bool = Field(False, description="Nothing that was asked for points to them.")
    noise: Noise | None = optional()


class HeldLevel(Answer):
    person: str
    skill: str
    level: str | float | None = Field(description="Null if they lack the skill.")


class Versus(Person):
    """The second person of a comparison."""

    decision: Decision
    ahead: bool = Field(
        description="What is explained: the first person ranks above this one, or is on the team "
        "while this one is not."
    )
    tied: bool = Field(description="Their scores are equal, so ids decided the order.")
    noise: Noise | None = optional("`picked_in` counts the runs in which `ahead` was true.")


class Explanation(
    StabilityFindings, DataErrors, Rules, Tradeoffs, Saliency, Advice, Why, Summarised
):
    """What every kind reports, with the findings of the kind that was asked."""

    # The findings of a kind that this client does not know are kept.
    model_config = ConfigDict(
        extra="allow", json_schema_extra=lambda schema: schema.__delitem__("additionalProperties")
    )

    person: str | None = Field(description="Null, like `name` and `decision`, for a whole query.")
    name: str | None
    query: list[str | QuerySkill]
    kind: KindName
    over: list[Over]
    k: int | None = Field(description="Null for a team of no set size.")
    forms_teams: bool
    leader: str | None = None
    decision: Decision | None
    picked: list[str] = Field(description="The top k in order, or the team.")
    probes: int
    method: Method
    seed: int
    parameters: Parameters = Field(description="As used, with the defaults filled in.")
    partial: bool = Field(False, description="A deadline cut the work short.")
    people: list[Person] = Field([], description="Everyone whom this answer mentions.")
    works: list[WorkInfo] | None = optional("Every work that this answer mentions.")
    levels: list[HeldLevel] | None = optional("As they stand, of the skills that it mentions.")
    unit: str | None = optional('What levels count, such as "project", or else "level".')
    usual_level: str | float | None = optional("Of a skill that is added without a level.")
    relative_to: str | None = optional()
    versus: Versus | None = optional()

    def rows(self) -> Sequence[Answer]:
        standings = self.stability.standings if self.stability else []
        return (
            (self.kind == "why" and self.reasons)
            or self.attributions
            or self.counterfactuals
            or self.rules
            or self.data_errors
            or standings
        )

    def to_shap(self) -> Any:
        """A `shap.Explanation`, for shap's plots."""
        if self.attributions is None:
            raise BadInput("Only saliency has Shapley values. Ask with the kind `saliency`.")
        import numpy as np
        import shap

        errors = [each.stderr for each in self.attributions]
        return shap.Explanation(
            values=np.array([each.value for each in self.attributions]),
            base_values=self.base_value,
            feature_names=[each.label for each in self.attributions],
            error_std=np.array(errors) if errors else None,  # shap fails on an empty array.
        )
