"""Who asked what about whom."""

from datetime import datetime
from typing import Any

from pydantic import Field

from exes_client.schemas.common import Answer, Name, Request
from exes_client.schemas.jobs import Cursor, Word


class AuditEntry(Answer):
    id: str
    time: datetime
    key_id: str = Field(description="Or `environment` for EXES_API_KEY, `local` without a server.")
    role: str
    action: str
    network: str | None
    job: str | None
    pseudonym: str | None = Field(description="Whom it was about. One for a person in a network.")
    person: str | None = Field(description="The pseudonym's owner. Null once they are erased.")
    versus_pseudonym: str | None = Field(description="The second person of a comparison.")
    versus: str | None
    details: dict[str, Any] = Field(description="Such as `kind`, `query`, `system`, `versions`.")


class AuditFilter(Request):
    person: Name | None = Field(None, pattern=r"^[^\x00]+$", description="An id.")
    pseudonym: Word | None = Field(None, description="As entries give it.")
    network: Word | None = None
    action: Word | None = Field(None, description="Such as `search`.")
    key_id: Word | None = None
    limit: int = Field(100, ge=1, le=1000, description="The most on a page.")
    after: Cursor | None = Field(None, description="The `next` of the page before.")


class AuditPage(Answer):
    entries: list[AuditEntry]
    next: str | None

    def rows(self) -> list[AuditEntry]:
        return self.entries
