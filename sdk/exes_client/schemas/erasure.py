"""Erase a person from a network, and from all that was derived from it."""

from pydantic import Field

from exes_client.schemas.common import Answer, JobOptions, Name, Request


class ErasureRequest(JobOptions):
    person: Name = Field(description="Their id.")


class Readmission(Request):
    person: Name = Field(description="Their id.")


class ErasureResult(Answer):
    network: str
    version: str | None = Field(description="The current one. Null if nobody else was in it.")
    versions_rewritten: int = 0
    versions_deleted: int = Field(description="Those that had nobody else, or now equal another.")
    jobs_erased: int
    notes: list[str]
