"""What each kind of job does with its stored request."""

import time
from collections.abc import Callable

from pydantic import BaseModel

from exes_client.schemas.catalogue import TrainRequest
from exes_client.schemas.imports import ImportOptions, UpdateRequest
from exes_client.schemas.jobs import ExplanationJob
from exes_core.backend import Backend
from exes_core.progress import Progress
from exes_platform.jobs.leases import Claim

Handler = Callable[[Backend, Claim, Progress], BaseModel]
"""(the tenant's backend, the job, progress) -> the result."""


class _Timed(Progress):
    def __init__(self, whole: Progress, seconds: float | None) -> None:
        self._whole = whole
        self._end = None if seconds is None else time.monotonic() + seconds

    def report(self, stage: str, fraction: float) -> None:
        self._whole.report(stage, fraction)

    def out_of_time(self) -> bool:
        return self._end is not None and time.monotonic() >= self._end


def _explain(backend: Backend, claim: Claim, progress: Progress) -> BaseModel:
    job = ExplanationJob(**claim.request)
    return backend.explain(job.question(), _Timed(progress, job.deadline))


def _train(backend: Backend, claim: Claim, progress: Progress) -> BaseModel:
    return backend.train(claim.network, TrainRequest(**claim.request), progress)


def _import(backend: Backend, claim: Claim, progress: Progress) -> BaseModel:
    options = ImportOptions(**claim.request["options"])
    return backend.import_upload(
        claim.network, claim.request["upload"], options, progress, claim.id
    )


def _update(backend: Backend, claim: Claim, progress: Progress) -> BaseModel:
    return backend.update(claim.network, UpdateRequest(**claim.request), progress, claim.id)


KINDS: dict[str, Handler] = {
    "explanation": _explain,
    "training": _train,
    "import": _import,
    "update": _update,
}
