"""The counterfactuals that no other beats in every respect."""

from pydantic import Field

from exes_client.schemas.common import Answer, optional
from exes_client.schemas.kinds.counterfactual import Counterfactuals


class Weighing(Answer):
    """What the Pareto set was chosen from."""

    compared: int = Field(description="How many counterfactuals were weighed.")
    trials: int = Field(description="How many small changes robustness was measured on.")
    similar_people: list[str] = Field(description="Whom generality was measured on.")


class Tradeoffs(Counterfactuals):
    weighing: Weighing | None = optional()
