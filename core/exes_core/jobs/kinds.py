"""What each kind of job does with its stored request."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from exes_core.backend import Backend
from exes_core.progress import Progress
from exes_core.schemas.catalogue import TrainRequest
from exes_core.schemas.imports import ImportOptions, UpdateRequest
from exes_core.schemas.jobs import ExplanationJob

Stored = dict[str, Any]


@dataclass(frozen=True)
class JobKind:
    run: Callable[[Backend, str, Stored, Progress], BaseModel]
    """(the tenant's backend, the network, the request, progress) -> the result."""
    changes_data: bool = False
    """Only an admin may cancel it, and it cannot be replayed."""


class _Timed(Progress):
    def __init__(self, whole: Progress, seconds: float | None) -> None:
        self._whole = whole
        self._end = None if seconds is None else time.monotonic() + seconds

    def report(self, stage: str, fraction: float) -> None:
        self._whole.report(stage, fraction)

    def out_of_time(self) -> bool:
        return self._end is not None and time.monotonic() >= self._end


def _explain(backend: Backend, network: str, request: Stored, progress: Progress) -> BaseModel:
    job = ExplanationJob(**request)
    return backend.explain(job.question(), _Timed(progress, job.deadline))


def _train(backend: Backend, network: str, request: Stored, progress: Progress) -> BaseModel:
    return backend.train(network, TrainRequest(**request), progress)


def _import(backend: Backend, network: str, request: Stored, progress: Progress) -> BaseModel:
    options = ImportOptions(**request["options"])
    return backend.import_upload(network, request["upload"], options, progress)


def _update(backend: Backend, network: str, request: Stored, progress: Progress) -> BaseModel:
    return backend.update(network, UpdateRequest(**request), progress)


KINDS = {
    "explanation": JobKind(_explain),
    "training": JobKind(_train, changes_data=True),
    "import": JobKind(_import, changes_data=True),
    "update": JobKind(_update, changes_data=True),
}
