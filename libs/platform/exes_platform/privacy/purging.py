"""Find the rows that mention some people, and take the people out of them."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Table, Update, func, select

from exes_client.schemas.jobs import ACTIVE, Problem
from exes_core.name_patterns import REMOVED, is_word, pattern_of
from exes_platform.database.engine import Database
from exes_platform.database.tables import audit, jobs, keys, pseudonyms
from exes_platform.jobs.board import ANY_FINGERPRINT, ERASED, PART
from exes_platform.privacy.redacting import is_empty, redacted

_ROWS_AT_ONCE = 100
_FREE_TEXT = {"text", "context", "unknown_skills", "phrase", "filters", "failed", "value", "link"}
_LABELS = {
    "query",
    "skill",
    "skills",
    "title",
    "work",
    "read_as",
    "suggestions",
    "skills_from_text",
}
"""Fields with skill or work names. Labels that are plain words are not matched in these."""
_OURS = {"summary"}
"""Generated from the other fields, so they need no search of their own."""


class Purge:
    """Reading may take long, so `find` holds no lock, and `apply` only writes."""

    def __init__(
        self, database: Database, tenant: str, network: str, people: Sequence[Sequence[str]]
    ) -> None:
        """Each of `people` is an id, followed by any names."""
        self._database, self._tenant, self._network = database, tenant, network
        self._ids = {labels[0] for labels in people}
        self._labels = {label for labels in people for label in labels}
        self._in_text = pattern_of(self._labels)
        self._in_label = pattern_of(label for label in self._labels if not is_word(label))
        self._changes: list[Update] = []
        self.changed: list[str] = []
        self.emptied = 0
        self.logs: list[str] = []
        """Upload ids of review logs, for the caller to delete."""

    def find(self) -> None:
        details = select(audit.c.id, audit.c.details).where(*self._here(audit))
        with self._database.transaction() as connection:
            connection.execution_options(yield_per=_ROWS_AT_ONCE)
            for job in connection.execute(
                select(jobs).where(*self._here(jobs), jobs.c.kind != PART)
            ):
                self._plan(job)
            self._changes += [
                audit.update().filter_by(id=entry.id).values(details={})
                for entry in connection.execute(details)
                if self._mentions(entry.details)
            ]

    def apply(self, connection: Connection) -> None:
        for change in self._changes:
            connection.execute(change)
        connection.execute(jobs.delete().where(*self._here(jobs), jobs.c.kind == PART))
        for table in (keys, pseudonyms):
            theirs = table.c.person.in_(self._ids)
            connection.execute(table.delete().where(*self._here(table), theirs))

    def _plan(self, job: Row[Any]) -> None:
        row = jobs.update().filter_by(id=job.id)
        values = self._without_labels(job) | self._without_people(job)
        if "request" in values and job.batch:
            # A batch's fingerprint is a digest of all its requests, and so could confirm a guess.
            self._changes.append(jobs.update().filter_by(batch=job.batch).values(fingerprint=None))
        if "request" in values:
            # Requeue it: a running worker holds the old request, and must not write a result.
            self._changes.append(requeued(row))
        if values:
            self._changes.append(row.values(values))
            self.changed.append(job.id)

    def _without_labels(self, job: Row[Any]) -> dict[str, Any]:
        """Clear a request id or webhook URL naming the person, even on the erasure's own job."""
        values: dict[str, Any] = {}
        if self._in_text.search(job.request_id):
            values |= {"request_id": "erased"}
        if self._in_label.search(job.webhook_url or ""):
            values |= {"webhook": None, "webhook_url": None}
        return values

    def _without_people(self, job: Row[Any]) -> dict[str, Any]:
        if job.kind == "erasure" or not job.request:
            return {}
        if job.kind == "review" and self._review_may_hold_them(job):
            return self._emptied()
        if job.kind not in ("import", "update"):
            named = self._ids.intersection(job.people) or self._in_error(job)
            return self._emptied() if named or self._mentions([job.request, job.result]) else {}
        rest = {"request": self._rest_of(job), "result": job.result and self._report(job.result)}
        if job.kind == "update" and is_empty(rest["request"]):
            return self._emptied()
        if self._in_error(job):
            rest["error"] = job.error | {"detail": "The reason named someone who has been erased."}
        # Write only changed columns, since the job may finish before this is applied.
        if not (rest := {name: new for name, new in rest.items() if new != getattr(job, name)}):
            return {}
        others = [person for person in job.people if person not in self._ids]
        return rest | {"people": others, "fingerprint": ANY_FINGERPRINT}

    def _review_may_hold_them(self, job: Row[Any]) -> bool:
        """Whether a review may name the people: it is still active, or its messages quote them."""
        self.logs += [job.request["upload"]] if "upload" in job.request else []
        result = job.result or {}
        said = [*result.get("notes", []), *_texts(result, {"cause"})]
        return job.state in ACTIVE or any(self._quoted_in(text) for text in said)

    def _emptied(self) -> dict[str, Any]:
        """Column values that blank a job. Its row is kept, to say that it was erased."""
        self.emptied += 1
        ended = func.coalesce(jobs.c.finished, self._database.now)
        state = {"state": "cancelled", "finished": ended, "error": Problem.of(ERASED).model_dump()}
        blank = dict.fromkeys(("stage", "result", "subject", "fingerprint"))
        return state | blank | {"request": {}, "people": []}

    def _rest_of(self, job: Row[Any]) -> dict[str, Any]:
        if job.kind == "update":
            return redacted(job.request, self._ids.__contains__, self._labels)
        options = dict(job.request["options"])
        if "drop_people" in options:
            options["drop_people"] = [p for p in options["drop_people"] if p not in self._ids]
        if isinstance(aliases := options.get("aliases"), dict):
            kept = (pair for pair in aliases.items() if not any(map(self._in_label.search, pair)))
            options["aliases"] = dict(kept)
        return {**job.request, "options": options}

    def _report(self, result: dict[str, Any]) -> dict[str, Any]:
        """Redact an import's or update's result, whose examples and notes quote the data."""
        dropped = [
            each | {"examples": [text for text in each["examples"] if not self._quotes(text)]}
            for each in result["dropped"]
        ]
        notes = [self._in_label.sub(REMOVED, note) for note in result["notes"]]
        for person in self._ids:
            notes = [note.replace(repr(person), REMOVED) for note in notes]
        # Drop samples and plans: anyone's skills or attributes may contain the erased names.
        sample: dict[str, Any] = {key: [] for key in ("sample", "plan") if key in result}
        return result | {"dropped": dropped, "notes": notes} | sample

    def _quotes(self, example: str) -> bool:
        return example in self._ids or bool(self._in_text.search(example))

    def _in_error(self, job: Row[Any]) -> bool:
        return self._quoted_in(job.error["detail"] if job.error else "")

    def _quoted_in(self, message: str) -> bool:
        """Whether a message names the people. Labels that are plain words count only in quotes."""
        return bool(self._in_label.search(message)) or any(repr(p) in message for p in self._labels)

    def _mentions(self, document: Any) -> bool:
        return any(map(self._in_text.search, _texts(document, _FREE_TEXT))) or any(
            map(self._in_label.search, _texts(document, _LABELS))
        )

    def _here(self, table: Table) -> tuple[ColumnElement[bool], ...]:
        return table.c.tenant == self._tenant, table.c.network == self._network


def requeued(rows: Update) -> Update:
    """Requeue the running jobs among `rows`, without counting that as a crash."""
    return rows.filter_by(state="running").values(state="queued", stage=None, progress=0, due=0)


def _texts(node: Any, fields: set[str], field: str | None = None) -> Iterator[str]:
    """Yield the strings under these fields, and the keys of dicts whose keys are user input."""
    if isinstance(node, str) and field:
        yield node
    elif isinstance(node, list):
        for item in node:
            yield from _texts(item, fields, field)
    elif isinstance(node, dict):
        if field in ("context", "read_as", "suggestions"):
            yield from node
        for name in node.keys() - (set() if field else _OURS):
            yield from _texts(node[name], fields, field or (name if name in fields else None))
