"""Background jobs and batches."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints
from pydantic.json_schema import SkipJsonSchema

from exes_client.errors import ExesError
from exes_client.schemas.catalogue import TrainRequest, TrainResult
from exes_client.schemas.common import Answer, JobOptions, Request
from exes_client.schemas.erasure import ErasureResult
from exes_client.schemas.explanations import Explanation, ExplanationRequest
from exes_client.schemas.imports import ImportOptions, ImportResult, UpdateRequest
from exes_client.schemas.reviews import Review, ReviewRequest

MAX_BATCH = 1000
MAX_WAIT = 300

State = Literal["queued", "running", "succeeded", "failed", "cancelled"]
ACTIVE: tuple[State, ...] = ("queued", "running")
Word = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9._-]{1,64}$")]
Cursor = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{32}$")]


class Problem(Answer):
    """An error, as RFC 9457 describes it."""

    type: str
    title: str
    status: int
    detail: str
    code: str = Field(description="Stable, unlike `detail`. The last part of `type`.")

    @classmethod
    def about(cls, status: int, code: str, detail: str) -> Self:
        title = code.replace("_", " ").capitalize()
        return cls(type=f"urn:exes:{code}", title=title, status=status, detail=detail, code=code)

    @classmethod
    def of(cls, error: ExesError) -> Self:
        return cls.about(error.status, error.code, str(error))


class ExplanationJob(ExplanationRequest, JobOptions, extra="allow"):
    def question(self) -> ExplanationRequest:
        asked = self.model_fields_set - {"webhook"}
        return ExplanationRequest(**{name: value for name, value in self if name in asked})


class ImportJob(ImportOptions, JobOptions):
    pass


class UpdateJob(UpdateRequest, JobOptions):
    pass


class ReviewJob(ReviewRequest, JobOptions):
    pass


class TrainingJob(TrainRequest, JobOptions):
    pass


class BatchRequest(Request):
    explanations: list[ExplanationJob] = Field(
        min_length=1, fail_fast=True, max_length=MAX_BATCH, description="Requests."
    )


class JobSummary(Answer):
    id: str
    kind: str
    network: str
    subject: str | None = Field(description="The person whose token may read it, if anyone's.")
    batch: str | None
    state: State
    progress: float = Field(description="From 0 to 1.")
    stage: str | None
    attempts: int
    error: Problem | None
    webhook: Literal["pending", "delivered", "abandoned"] | None
    request_id: str
    created: datetime
    started: datetime | None
    finished: datetime | None

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE


if TYPE_CHECKING:
    JobResult = dict[str, Any]
else:
    # At runtime the result stays a plain dict. The models only describe it in OpenAPI.
    _Described = Explanation | ImportResult | TrainResult | ErasureResult | Review
    JobResult = Annotated[SkipJsonSchema[dict] | _Described, Field(union_mode="left_to_right")]


class Job(JobSummary):
    result: JobResult | None = Field(description="The kind's answer, once it has succeeded.")


class Batch(Answer):
    batch: str
    jobs: list[JobSummary]


class Wait(Request):
    wait: float = Field(description="Seconds to wait for it to end, up to 300.")


class JobFilter(Request):
    state: State | None = Field(None, description="Only those in this state.")
    kind: Word | None = Field(None, description="Such as `explanation`.")
    network: Word | None = None
    batch: Word | None = Field(None, description="A batch's id.")
    limit: int = Field(100, ge=1, le=1000, description="The most on a page.")
    after: Cursor | None = Field(None, description="The `next` of the page before.")


class JobPage(Answer):
    jobs: list[JobSummary]
    next: str | None
