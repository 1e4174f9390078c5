"""What the audit log keeps of a request: no text, filters or edits, which may name people."""

from typing import Any

from sqlalchemy import Connection

from exes_client.schemas.common import Provenance, QueryRequest
from exes_client.schemas.jobs import Job
from exes_platform.jobs.board import NewJob
from exes_platform.privacy.audit import Event

_KEPT = ("kind", "over", "query", "k", "system", "ranker", "versions")


def job_event(connection: Connection, new_job: NewJob, job: Job) -> Event:
    asked = new_job.request
    details = {name: asked[name] for name in _KEPT if asked.get(name) is not None}
    return Event(job.kind, job.network, job.id, asked.get("person"), asked.get("versus"), details)


def search_details(question: QueryRequest, answer: Provenance) -> dict[str, Any]:
    """Without unknown skills, since people type names into search boxes."""
    skills = (item if isinstance(item, str) else item.skill for item in question.query)
    known = [skill for skill in skills if skill.strip() not in answer.unknown_skills]
    used = answer.model_dump(include={"system", "ranker", "versions"}, exclude_none=True)
    return {"query": known} | used
