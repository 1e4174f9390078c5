"""Find the rows that mention some people, and take the people out of them."""

import re
from collections.abc import Sequence
from typing import Any

from pydantic_core import to_json
from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    Table,
    Text,
    Update,
    bindparam,
    cast,
    func,
    select,
)

from exes_client.schemas.jobs import Problem
from exes_core.name_patterns import bounded, telling
from exes_platform.database.engine import Database
from exes_platform.database.tables import audit, jobs, keys, pseudonyms
from exes_platform.jobs.board import ERASED

_ROWS_AT_ONCE = 100


def cancelling(database: Database, why: Problem) -> Update:
    """Of the job `job_id`. Its worker, if it has one, can then write nothing more."""
    ended = func.coalesce(jobs.c.finished, database.now)
    change = jobs.update().where(jobs.c.id == bindparam("job_id"))
    return change.values(state="cancelled", stage=None, finished=ended, error=why.model_dump())


class Purge:
    """Reading may take long, so `find` holds no lock, and `apply` only writes."""

    def __init__(
        self, database: Database, tenant: str, network: str, people: Sequence[Sequence[str]]
    ) -> None:
        """Each of `people` is an id, followed by any names."""
        self._database, self._tenant, self._network = database, tenant, network
        self._ids = {labels[0] for labels in people}
        labels = telling({label for labels in people for label in labels})
        as_stored = {form for label in labels for form in (label, to_json(label).decode()[1:-1])}
        self._pattern = re.compile("|".join(map(bounded, as_stored)) or "(?!)", re.IGNORECASE)
        self._changes: list[tuple[Update, dict[str, Any]]] = []

    def find(self) -> list[str]:
        """The ids of the jobs that will be erased."""
        documents = [
            cast(jobs.c[name], Text).label(name) for name in ("request", "result", "error")
        ]
        query = select(*jobs.c["id", "kind", "people", "batch", "request_id", "webhook_url"])
        details = select(audit.c.id, cast(audit.c.details, Text))
        found = {}
        with self._database.transaction() as connection:
            connection.execution_options(yield_per=_ROWS_AT_ONCE)
            for job in connection.execute(query.add_columns(*documents).where(*self._here(jobs))):
                self._plan_labels(job)
                texts = (job.request, job.result, job.error)
                named = self._ids.intersection(job.people) or any(map(self._mentions, texts))
                if named and job.kind != "erasure":
                    found[job.id] = job.batch
            audited = connection.execute(details.where(*self._here(audit)))
            entries = [entry for entry, text in audited if self._mentions(text)]
        self._plan_jobs(list(found), set(filter(None, found.values())))
        blank = audit.update().where(audit.c.id == bindparam("entry")).values(details={})
        self._changes += [(blank, {"entry": entry}) for entry in entries]
        return list(found)

    def apply(self, connection: Connection) -> None:
        for change, parameters in self._changes:
            connection.execute(change, parameters)
        for table in (keys, pseudonyms):
            theirs = table.c.person.in_(self._ids)
            connection.execute(table.delete().where(*self._here(table), theirs))

    def _plan_jobs(self, job_ids: list[str], batches: set[str]) -> None:
        """A row stays, empty, to say what became of the job."""
        empty = cancelling(self._database, Problem.of(ERASED)).values(
            request={}, result=None, people=[], subject=None, fingerprint=None
        )
        self._changes += [(empty, {"job_id": job_id}) for job_id in job_ids]
        # A batch's fingerprint is a digest of all its requests, and so could confirm a guess.
        unsigned = jobs.update().where(jobs.c.batch == bindparam("whole")).values(fingerprint=None)
        self._changes += [(unsigned, {"whole": batch}) for batch in batches]

    def _plan_labels(self, job: Row[Any]) -> None:
        """A client may put an id in these, even for the erasure's own job."""
        change = jobs.update().where(jobs.c.id == job.id)
        if self._mentions(job.request_id):
            self._changes.append((change.values(request_id="erased"), {}))
        if self._mentions(job.webhook_url):
            self._changes.append((change.values(webhook=None, webhook_url=None), {}))

    def _mentions(self, text: str | None) -> bool:
        return bool(text and self._pattern.search(text))

    def _here(self, table: Table) -> tuple[ColumnElement[bool], ...]:
        return table.c.tenant == self._tenant, table.c.network == self._network
