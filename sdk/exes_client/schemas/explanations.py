"""Ask why someone was or was not picked, and the answer."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, model_validator

from exes_client.errors import BadInput
from exes_client.schemas.common import (
    MAX_KEYWORDS,
    Answer,
    Edit,
    Edits,
    Name,
    Operation,
    PeopleIds,
    Person,
    QuerySkill,
    Request,
    Summarised,
    TeamQuestion,
    Tie,
    Weight,
)
from exes_client.schemas.questions import (
    Condition,
    DataError,
    Gap,
    Merits,
    QueryOutcome,
    Rule,
    Stability,
    Weighing,
)

MAX_BUDGET = 20_000_000
MAX_SALIENCY_BUDGET = 100_000
MAX_SKILLS_NAMED = 100_000
MAX_QUERIES = 20
RELATIVE_TO = (
    "This describes how the system behaves on this version of the network, and not anyone's merit."
)

Kind = Literal[
    "saliency", "counterfactual", "advice", "tradeoffs", "rules", "data_errors", "stability"
]
AdviceOperation = Literal["add_skill", "set_skill_level", "add_collaboration"]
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
    "already_selected",
    "imprecise",
    "no_candidates",
    "no_effect",
    "no_firm_boundary",
    "too_few_colleagues",
]
Operations = Annotated[list[Operation], Field(max_length=len(get_args(Operation)))]
SkillNames = Annotated[list[Name], Field(max_length=MAX_SKILLS_NAMED)]
Skills = Annotated[list[Name | QuerySkill], Field(max_length=MAX_KEYWORDS)]

_ABOUT_A_QUERY = ("rules", "data_errors", "stability")
_ONLY_FOR = {
    "versus": ("saliency", "counterfactual"),
    "queries": ("advice",),
    "wording": ("advice",),
    "precision": ("rules",),
}


def _unset(value: object) -> bool:
    return value is None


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
    queries: list[Skills] | None = Field(
        None, max_length=MAX_QUERIES, exclude_if=_unset, description="More queries to advise on."
    )
    wording: dict[AdviceOperation, Name] | None = Field(
        None, exclude_if=_unset, description="Advice in your words: {skill}, {level} and {other}."
    )
    precision: float | None = Field(
        None, ge=0.5, le=1, exclude_if=_unset, description="What a rule aims for. By default 0.95."
    )


class ExplanationRequest(Parameters, TeamQuestion):
    network: Name
    person: Name | None = Field(None, description="Optional for rules, data errors and stability.")
    kind: Kind
    over: Over | Annotated[list[Over], Field(min_length=1, max_length=3)] | None = Field(
        None, description="Plain saliency and counterfactuals need it. Otherwise, all but `query`."
    )
    versus: Name | None = Field(
        None, exclude_if=_unset, description="Explain why `person` is or is not above this one."
    )
    observed_rank: int | None = Field(
        None, ge=1, description="The rank that the user saw. A different one is refused."
    )

    @property
    def overs(self) -> list[Over]:
        """`over` as a list, in a fixed order."""
        named = [self.over] if isinstance(self.over, str) else self.over
        return [over for over in get_args(Over) if over in (named or ["skills", "collaborations"])]

    @property
    def is_plain(self) -> bool:
        """Whether it asks for saliency or counterfactuals of one person's being picked."""
        return self.kind in ("saliency", "counterfactual") and self.versus is None

    @model_validator(mode="after")
    def _lists_ten_errors(self) -> Self:
        if self.kind == "data_errors" and "answers" not in self.model_fields_set:
            self.answers = 10
        return self

    @model_validator(mode="after")
    def _names_what_it_needs(self) -> Self:
        if self.person is None and (self.kind not in _ABOUT_A_QUERY or self.observed_rank):
            raise ValueError("`person` is required. Name whom this is about")
        if self.over is None and self.is_plain:
            raise ValueError("`over` is required. Give skills, query or collaborations")
        if self.versus is not None and self.versus == self.person:
            raise ValueError("`versus` is the person themselves. Name someone else")
        for field, kinds in _ONLY_FOR.items():
            if getattr(self, field) is not None and self.kind not in kinds:
                raise ValueError(f"`{field}` is only for {' and '.join(kinds)}. Leave it out")
        return self

    @model_validator(mode="after")
    def _suits_its_kind(self) -> Self:
        if "query" in self.overs and self.kind in ("advice", *_ABOUT_A_QUERY):
            raise ValueError(f"`{self.kind}` keeps the query as it is. Leave `query` out of `over`")
        if self.kind in ("rules", "data_errors") and self.method != "auto":
            raise ValueError(f"`{self.kind}` has only the method `auto`. Leave `method` out")
        if self.kind != "saliency" and self.method == "kernel":
            raise ValueError("`kernel` is for saliency. Use auto, beam or exhaustive")
        if self.kind == "saliency" and self.method == "beam":
            raise ValueError("`beam` is for counterfactuals. Use auto, kernel or exhaustive")
        if self.kind in ("saliency", "rules"):
            if self.constraints != Constraints():
                raise ValueError(f"The kind `{self.kind}` takes no constraints. Leave them out")
            if (self.budget or 0) > MAX_SALIENCY_BUDGET:
                raise ValueError(f"Give {self.kind} a budget of {MAX_SALIENCY_BUDGET:,} or less")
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
    versus_rank: int | None = Field(None, exclude_if=_unset, description="In a comparison.")
    steps: list[str] | None = Field(None, exclude_if=_unset, description="Advice for each edit.")
    queries: list[QueryOutcome] | None = Field(
        None, exclude_if=_unset, description="After the edits, for advice on several queries."
    )


class Counterfactual(Change):
    minimality: Minimality
    tie: Tie | None = Field(None, description="Set if it flips the decision only on a tie.")
    merits: Merits | None = Field(None, exclude_if=_unset, description="For trade-offs.")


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


class Versus(Person):
    """The second person of a comparison."""

    decision: Decision
    ahead: bool = Field(
        description="What is explained: the first person ranks above this one, or is on the team "
        "while this one is not."
    )
    tied: bool = Field(description="Their scores are equal, so ids decided the order.")


class Explanation(Summarised):
    person: str | None = Field(description="Null, like `name` and `decision`, for a whole query.")
    name: str | None
    query: list[str | QuerySkill]
    kind: Kind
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
    reason: Reason | None = Field(None, description="Why there is nothing to show, if so.")
    people: list[Person] = Field([], description="Everyone whom this answer mentions.")
    relative_to: str | None = Field(None, exclude_if=_unset)
    versus: Versus | None = Field(None, exclude_if=_unset)

    gap: Gap | None = Field(None, exclude_if=_unset)
    queries: list[QueryOutcome] | None = Field(
        None, exclude_if=_unset, description="As things stand, for advice on several queries."
    )
    counterfactuals: list[Counterfactual] | None = Field(None, exclude_if=_unset)
    space: Space | None = Field(None, exclude_if=_unset)
    nearest_miss: Change | None = Field(None, exclude_if=_unset)

    measure: Measure | None = Field(None, exclude_if=_unset)
    base_value: float | None = Field(None, exclude_if=_unset)
    outcome: float | None = Field(None, exclude_if=_unset)
    attributions: list[Attribution] | None = Field(None, exclude_if=_unset)
    exact: bool | None = Field(None, exclude_if=_unset)
    unexamined: Unexamined | None = Field(None, exclude_if=_unset)

    weighing: Weighing | None = Field(None, exclude_if=_unset)
    rules: list[Rule] | None = Field(None, exclude_if=_unset)
    varied: list[Condition] | None = Field(
        None, exclude_if=_unset, description="The facts that a person's rules were probed over."
    )
    nearest_rule: Rule | None = Field(None, exclude_if=_unset)
    data_errors: list[DataError] | None = Field(None, exclude_if=_unset)
    stability: Stability | None = Field(None, exclude_if=_unset)

    @model_validator(mode="after")
    def _has_a_base_value(self) -> Self:
        """With nothing to value, nothing is taken away, so the base is the decision itself."""
        nothing_to_value = self.attributions == [] and self.reason != "too_few_colleagues"
        if nothing_to_value and self.base_value is None and self.decision is not None:
            status = self.versus.ahead if self.versus else self.decision.selected
            self.measure, self.base_value, self.outcome = "status", float(status), float(status)
        return self

    def rows(self) -> Sequence[Answer]:
        if self.stability is not None:
            return self.stability.standings
        return self.attributions or self.counterfactuals or self.rules or self.data_errors or []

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
            error_std=np.array(errors) if errors else None,  # shap fails on an empty one.
        )
