"""Measure how well rankers and team formers find the members of held-out works."""

from datetime import date
from typing import Annotated, Literal, Self

from pydantic import Field, JsonValue, model_validator

from exes_client.schemas.common import Answer, Name, Request

Cutoff = Annotated[int, Field(ge=1, le=1000)]


class Entrant(Request):
    system: Name
    ranker: Name | None = Field(None, description="The ranker that a team former consults.")
    options: dict[str, JsonValue] = Field({}, description="For training, as in `exes train`.")


class EvaluationRequest(Request):
    systems: list[Name | Entrant] = Field(
        [], max_length=20, description="By default the network's default ranker and team former."
    )
    k: list[Cutoff] = Field([1, 5, 10], min_length=1, max_length=20, description="The cut-offs.")
    queries: Literal["skills", "text", "both"] = Field(
        "skills", description="What is asked: a work's skills and title, its text, or both."
    )
    split: Literal["folds", "time"] = Field("folds", description="Hold out at random, or by date.")
    folds: int | None = Field(None, ge=2, le=100, description="By default 5.")
    run_folds: int | None = Field(None, ge=1, description="Run only this many of the folds.")
    since: date | None = Field(
        None, description="Where a time split's test works start. By default the latest fifth."
    )
    max_queries: int = Field(1000, ge=1, description="The most test works sampled in a fold.")
    seed: int = Field(0, ge=0, lt=2**32, description="Seeds the folds and the training.")

    @model_validator(mode="after")
    def _options_fit_the_split(self) -> Self:
        if self.split == "time" and (self.folds or self.run_folds):
            raise ValueError("A time split has no folds. Leave `folds` and `run_folds` out")
        if self.split == "folds" and self.since:
            raise ValueError("`since` belongs to a time split. Set `split` to 'time'")
        return self


class Quality(Answer):
    """Metrics at cut-off k, averaged over all test works."""

    k: int
    recall: float
    map: float
    mrr: float
    ndcg: float
    recall_stderr: float


class SystemQuality(Answer):
    system: str
    kind: Literal["ranker", "team_former", "baseline"]
    ranker: str | None = None
    options: dict[str, JsonValue] = {}
    quality: list[Quality]
    mean_listed: float = Field(description="A team may hold fewer than the largest k.")


class QualityRow(Quality):
    system: str
    ranker: str | None
    options: dict[str, JsonValue]


class EvaluationResult(Answer):
    network: str
    version: str
    split: Literal["folds", "time"]
    folds: int
    folds_run: int
    since: date | None = None
    seed: int
    queries: int = Field(description="The test works that every system was asked about.")
    skipped: int = Field(description="Test works with no skill that their fold knows.")
    systems: list[SystemQuality]
    notes: list[str] = []

    def rows(self) -> list[QualityRow]:
        """One row for each system and k."""
        return [QualityRow(**dict(who), **dict(at)) for who in self.systems for at in who.quality]
