"""The audit log. Its rows hold pseudonyms; only the table of pseudonyms says whose they are."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from sqlalchemy import ColumnElement, Connection, select
from sqlalchemy.dialects import postgresql, sqlite

from exes_client.schemas.audit import AuditEntry, AuditFilter, AuditPage
from exes_platform.database.engine import Database
from exes_platform.database.tables import audit, pseudonyms
from exes_platform.jobs.board import new_id

_DELETED_AT_ONCE = 1000


@dataclass(frozen=True)
class Actor:
    tenant: str
    role: str
    key_id: str

    @classmethod
    def local(cls, tenant: str) -> Self:
        """An actor with direct access to the files and the database, who needs no key."""
        return cls(tenant, "admin", "local")


@dataclass(frozen=True)
class Event:
    action: str
    network: str | None = None
    job: str | None = None
    person: str | None = None
    versus: str | None = None
    details: dict[str, Any] = field(default_factory=dict)


class Audit:
    def __init__(self, database: Database) -> None:
        self._database = database
        insert = postgresql.insert if database.is_shared else sqlite.insert
        self._insert = insert(audit).values(time=database.now)
        self._assign = (
            insert(pseudonyms)
            .values(used=database.now)
            .on_conflict_do_update(
                index_elements=["tenant", "network", "person"], set_={"used": database.now}
            )
            .returning(pseudonyms.c.pseudonym)
        )

    def record(self, connection: Connection, actor: Actor, events: Sequence[Event]) -> None:
        """Add entries inside the action's own transaction, so that both commit or neither does."""
        named = {(e.network, who) for e in events for who in (e.person, e.versus) if who}
        known = {}
        # Lock rows in sorted order, to avoid deadlocks.
        for network, person in sorted(named):
            place = {"tenant": actor.tenant, "network": network, "person": person}
            fresh = {"pseudonym": secrets.token_hex(12)}
            known[network, person] = connection.scalar(self._assign, place | fresh)
        rows = [
            _row(actor, event)
            | {"pseudonym": known.get((event.network, event.person or ""))}
            | {"versus_pseudonym": known.get((event.network, event.versus or ""))}
            for event in events
        ]
        connection.execute(self._insert, rows)

    def write(self, actor: Actor, event: Event) -> None:
        """Add an entry in its own transaction. Call before replying, so no read goes unlogged."""
        with self._database.transaction() as connection:
            self.record(connection, actor, [event])

    def page(self, tenant: str, wanted: AuditFilter) -> AuditPage:
        """Newest first."""
        first, second = pseudonyms.alias(), pseudonyms.alias()
        query = (
            select(audit, first.c.person, second.c.person.label("versus"))
            .outerjoin(first, first.c.pseudonym == audit.c.pseudonym)
            .outerjoin(second, second.c.pseudonym == audit.c.versus_pseudonym)
            .where(audit.c.tenant == tenant, *_conditions(tenant, wanted))
            .order_by(audit.c.id.desc())
        )
        with self._database.transaction() as connection:
            rows = connection.execute(query.limit(wanted.limit + 1)).mappings().all()
        found = [AuditEntry(**row) for row in rows[: wanted.limit]]
        return AuditPage(entries=found, next=found[-1].id if len(rows) > wanted.limit else None)

    def delete_older_than(self, seconds: float) -> None:
        limit = self._database.now - seconds
        old = select(audit.c.id).where(audit.c.time < limit).limit(_DELETED_AT_ONCE)
        with self._database.transaction() as connection:
            connection.execute(audit.delete().where(audit.c.id.in_(old)))
            connection.execute(pseudonyms.delete().where(pseudonyms.c.used < limit))


def _row(actor: Actor, event: Event) -> dict[str, Any]:
    who = {"tenant": actor.tenant, "role": actor.role, "key_id": actor.key_id}
    what = {name: getattr(event, name) for name in ("action", "network", "job", "details")}
    return {"id": new_id()} | who | what


def _conditions(tenant: str, wanted: AuditFilter) -> list[ColumnElement[bool]]:
    exact = wanted.model_dump(include={"network", "action", "key_id"}, exclude_none=True)
    conditions = [audit.c[name] == value for name, value in exact.items()]
    if wanted.after:
        conditions.append(audit.c.id < wanted.after)
    if wanted.pseudonym:
        conditions.append(_about([wanted.pseudonym]))
    if wanted.person:
        owner = (pseudonyms.c.tenant == tenant, pseudonyms.c.person == wanted.person)
        conditions.append(_about(select(pseudonyms.c.pseudonym).where(*owner)))
    return conditions


def _about(known_as: Any) -> ColumnElement[bool]:
    return audit.c.pseudonym.in_(known_as) | audit.c.versus_pseudonym.in_(known_as)
