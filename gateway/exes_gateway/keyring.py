"""API keys and tokens. They are random, so a fast hash is as safe to store as a slow one."""

import hashlib
import secrets
from dataclasses import asdict, dataclass
from typing import Any

from cachetools import TTLCache
from pydantic import SecretStr
from sqlalchemy import ColumnElement, Connection, RowMapping, bindparam, func, select
from starlette.datastructures import Headers

from exes_client.errors import NotFound, Unauthorized
from exes_client.schemas.keys import KeyInfo, NewKey, Role, Token
from exes_gateway.async_database import from_database
from exes_platform.database.engine import Database
from exes_platform.database.tables import keys
from exes_platform.http.edge import bearer
from exes_platform.privacy.audit import Actor, Audit, Event
from exes_platform.storage.names import DEFAULT_TENANT, check_name

_TRUSTED_SECONDS = 1
"""How long a lookup is cached, and so how long a revoked or expired key may still work."""
_SUBJECT = "subject"
LINK_PREFIX = "exeslink_"
LINK_DAYS, LINK_SESSION_HOURS = 7, 8


@dataclass(frozen=True)
class Subject:
    """The one person whom a token is for."""

    network: str
    person: str


@dataclass(frozen=True)
class Principal(Actor):
    subject: Subject | None = None

    @property
    def is_operator(self) -> bool:
        """The first tenant's admins run the installation, and so may see across tenants."""
        return self.role == "admin" and self.tenant == DEFAULT_TENANT


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


def _link_digest(code: str) -> str:
    """Prefixed so that it never equals a key's digest: a link's code is useless until redeemed."""
    return f"link:{_digest(code)}"


def _new_secret(prefix: str = "exes_") -> str:
    return prefix + secrets.token_urlsafe(32)


class Keyring:
    def __init__(self, database: Database, environment_key: SecretStr | None) -> None:
        self._database, self._audit = database, Audit(database)
        # Never stored, so that changing the variable revokes it.
        self._environment_digest = environment_key and _digest(environment_key.get_secret_value())
        self._recent: TTLCache[str, Principal] = TTLCache(10_000, _TRUSTED_SECONDS)
        issuer = keys.alias()
        self._valid = (
            select(keys)
            .outerjoin(issuer, issuer.c.id == keys.c.issuer)
            .where(keys.c.digest == bindparam("digest"))
            .where(keys.c.revoked.is_(None), issuer.c.revoked.is_(None))
            .where(keys.c.expires.is_(None) | (keys.c.expires > database.now))
        )

    async def authenticate(self, headers: Headers) -> Principal:
        digest = _digest(bearer(headers))
        if digest == self._environment_digest:
            return Principal(DEFAULT_TENANT, "admin", "environment")
        if (principal := self._recent.get(digest)) is None:
            principal = self._recent[digest] = await from_database(self._find, digest)
        return principal

    def issue_first(self) -> NewKey | None:
        """Issue the first admin key, unless the installation already has one."""
        usable = (keys.c.tenant == DEFAULT_TENANT, keys.c.role == "admin", keys.c.revoked.is_(None))
        with self._database.transaction() as connection:
            admins = connection.scalar(select(func.count()).where(*usable))
        if admins or self._environment_digest:
            return None
        return self.issue(Actor.local(DEFAULT_TENANT), DEFAULT_TENANT, "admin", "first start")

    def issue(self, admin: Actor, tenant: str, role: Role, label: str) -> NewKey:
        columns = {"tenant": check_name(tenant, "tenant"), "role": role, "label": label}
        with self._database.transaction() as connection:
            secret, row = self._add(connection, columns)
            details = {"id": row["id"], "tenant": tenant, "role": role}
            self._audit.record(connection, admin, [Event("key", details=details)])
        return NewKey(**row, key=secret)

    def issue_token(
        self, connection: Connection, issuer: Actor, subject: Subject, minutes: float
    ) -> Token:
        columns = {"tenant": issuer.tenant, "role": _SUBJECT, "label": "", "issuer": issuer.key_id}
        expiry = {"expires": self._database.now + 60 * minutes}
        secret, row = self._add(connection, columns | asdict(subject) | expiry)
        details = {"id": row["id"], "minutes": minutes}
        event = Event("token", subject.network, person=subject.person, details=details)
        self._audit.record(connection, issuer, [event])
        return Token(**row, token=secret)

    def issue_link(self, connection: Connection, issuer: Actor, subject: Subject) -> Token:
        """Issue a sign-in link, whose `token` is a single-use code.

        Once it is redeemed, a copy of the link in a mailbox or browser history is useless.
        """
        token = self.issue_token(connection, issuer, subject, LINK_DAYS * 24 * 60)
        code = _new_secret(LINK_PREFIX)
        connection.execute(
            keys.update().where(keys.c.id == token.id).values(digest=_link_digest(code))
        )
        return token.model_copy(update={"token": code})

    def redeem(self, code: str) -> str:
        """Exchange a link's code for a token, which keeps the link's id and issuer."""
        secret, digest = _new_secret(), _link_digest(code)
        self._find(digest)
        expires = self._database.now + 3600 * LINK_SESSION_HOURS
        change = keys.update().where(keys.c.digest == digest)
        with self._database.transaction() as connection:
            used = connection.execute(change.values(digest=_digest(secret), expires=expires))
            if not used.rowcount:
                raise Unauthorized("This link has just been used. Ask for a new one.")
        return secret

    def visible_to(self, admin: Principal) -> list[KeyInfo]:
        query = select(keys).where(_keys_of(admin)).order_by(keys.c.created)
        with self._database.transaction() as connection:
            return [KeyInfo(**row) for row in connection.execute(query).mappings()]

    def revoke(self, admin: Principal, key_id: str) -> None:
        """Revoke a key, and the tokens that it issued."""
        self._revoke(admin, _keys_of(admin), key_id, "key")

    def revoke_token(self, analyst: Principal, token_id: str) -> None:
        tokens = (keys.c.tenant == analyst.tenant) & (keys.c.role == _SUBJECT)
        self._revoke(analyst, tokens, token_id, "token")

    def forget(self) -> None:
        """Clear the lookup cache. Call it on the event loop, where `authenticate` runs."""
        self._recent.clear()

    def delete_expired(self) -> None:
        with self._database.transaction() as connection:
            connection.execute(keys.delete().where(keys.c.expires < self._database.now))

    def _add(self, connection: Connection, columns: dict[str, Any]) -> tuple[str, RowMapping]:
        secret = _new_secret()
        insert = keys.insert().values(
            id=secrets.token_hex(8), digest=_digest(secret), created=self._database.now, **columns
        )
        return secret, connection.execute(insert.returning(keys)).mappings().one()

    def _revoke(self, actor: Actor, among: ColumnElement[bool], key_id: str, what: str) -> None:
        change = keys.update().where(keys.c.id == key_id, keys.c.revoked.is_(None))
        known = select(keys.c.id).where(among, keys.c.id == key_id)
        with self._database.transaction() as connection:
            if not (key_id.isalnum() and connection.scalar(known)):
                raise NotFound(f"No {what} has the id {key_id[:80]!r}.")
            connection.execute(change.values(revoked=self._database.now))
            self._audit.record(connection, actor, [Event("revocation", details={"id": key_id})])

    def _find(self, digest: str) -> Principal:
        with self._database.transaction() as connection:
            row = connection.execute(self._valid, {"digest": digest}).first()
        if row is None:
            raise Unauthorized("This key is unknown, revoked or expired. Ask for a new one.")
        subject = Subject(row.network, row.person) if row.role == _SUBJECT else None
        return Principal(row.tenant, row.role, row.id, subject)


def _keys_of(admin: Principal) -> ColumnElement[bool]:
    lasting = keys.c.role != _SUBJECT
    return lasting if admin.is_operator else lasting & (keys.c.tenant == admin.tenant)
