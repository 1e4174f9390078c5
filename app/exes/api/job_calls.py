"""The methods that only a client has, since only a server runs jobs."""

from collections.abc import Mapping, Sequence
from typing import Any

from exes.api.call import HttpCall, given, path_of
from exes_client.schemas.common import Request, validated
from exes_client.schemas.jobs import Batch, BatchRequest, ExplanationJob, Job, JobFilter, JobPage


class _Wait(Request):
    wait: float


def submit(**request: Any) -> HttpCall[Job]:
    """Start an explanation without waiting. Takes `explain`'s fields, `deadline` and `webhook`."""
    job = validated(ExplanationJob, request)
    return HttpCall("POST", path_of("explanations"), Job.model_validate, job)


def submit_many(explanations: Sequence[Mapping[str, Any]]) -> HttpCall[Batch]:
    """Start many explanations, which yield to single ones."""
    batch = validated(BatchRequest, {"explanations": explanations})
    return HttpCall("POST", path_of("batches"), Batch.model_validate, batch)


def job(job_id: str, wait: float = 0) -> HttpCall[Job]:
    """The job once it has ended, or as it stands after `wait` seconds."""
    return HttpCall("GET", path_of("jobs", job_id), Job.model_validate, _Wait(wait=wait))


def jobs(**options: Any) -> HttpCall[JobPage]:
    """Newest first. Options: `state`, `kind`, `network`, `batch`, `limit`, `after`."""
    wanted = validated(JobFilter, given(options))
    return HttpCall("GET", path_of("jobs"), JobPage.model_validate, wanted)


def cancel(job_id: str) -> HttpCall[Job]:
    """Stop a job that has not ended."""
    return HttpCall("POST", path_of("jobs", job_id, "cancel"), Job.model_validate)


def replay(job_id: str) -> HttpCall[Job]:
    """Run a job again, on the versions that it began with."""
    return HttpCall("POST", path_of("jobs", job_id, "replay"), Job.model_validate)
