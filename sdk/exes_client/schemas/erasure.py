"""Erase a person from a network, and from all that was derived from it."""

from pydantic import Field

from exes_client.schemas.common import Answer, JobOptions, Name


class ErasureRequest(JobOptions):
    person: Name = Field(description="Their id.")


class ErasureResult(Answer):
    network: str
    version: str | None = Field(description="The only one left. Null if nobody else was in it.")
    versions_deleted: int
    jobs_erased: int
    notes: list[str]
