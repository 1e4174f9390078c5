"""If-then rules, for one person or for anyone."""

from typing import Literal

from pydantic import Field

from exes_client.schemas.common import Answer, Findings, Request, optional


class RuleOptions(Request):
    precision: float | None = optional("What a rule aims for. By default 0.95.", ge=0.5, le=1)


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


class Rules(Findings):
    rules: list[Rule] | None = optional()
    varied: list[Condition] | None = optional("The facts that a person's rules were probed over.")
    nearest_rule: Rule | None = optional()
