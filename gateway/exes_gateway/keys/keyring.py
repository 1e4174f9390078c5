"""Keys are random, so a plain hash is as safe to store as a slow one, and quick to look up."""

import hashlib
import secrets
from dataclasses import dataclass

from cachetools import TTLCache
from pydantic import SecretStr
from sqlalchemy import func, select
from starlette.datastructures import Headers

from exes_core.database.engine import Database
from exes_core.database.tables import keys
from exes_core.errors import NotFound, Unauthorized
from exes_core.schemas.keys import KeyInfo, NewKey, Role
from exes_core.store import DEFAULT_TENANT, check_name
from exes_core.web.edge import bearer
from exes_gateway.waiting import from_database

_TRUSTED_SECONDS = 1
"""How long another replica may go on accepting a revoked key."""


@dataclass(frozen=True)
class Principal:
    tenant: str
    role: Role
    key_id: str

    @property
    def is_operator(self) -> bool:
        """The first tenant's admins run the installation, and so may see across tenants."""
        return self.role == "admin" and self.tenant == DEFAULT_TENANT


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


class Keyring:
    def __init__(self, database: Database, environment_key: SecretStr | None) -> None:
        self._database = database
        # Never stored, so that changing the variable revokes it.
        self._environment_digest = environment_key and _digest(environment_key.get_secret_value())
        self._recent: TTLCache[str, Principal] = TTLCache(10_000, _TRUSTED_SECONDS)

    async def authenticate(self, headers: Headers) -> Principal:
        digest = _digest(bearer(headers))
        if digest == self._environment_digest:
            return Principal(DEFAULT_TENANT, "admin", "environment")
        if (principal := self._recent.get(digest)) is None:
            principal = self._recent[digest] = await from_database(self._find, digest)
        return principal

    def issue_first(self) -> NewKey | None:
        """An admin key for an installation that has no other way in."""
        usable = (keys.c.tenant == DEFAULT_TENANT, keys.c.role == "admin", keys.c.revoked.is_(None))
        with self._database.transaction() as connection:
            admins = connection.scalar(select(func.count()).where(*usable))
        if admins or self._environment_digest:
            return None
        return self.issue(DEFAULT_TENANT, "admin", "first start")

    def issue(self, tenant: str, role: Role, label: str) -> NewKey:
        key = f"exes_{secrets.token_urlsafe(32)}"
        insert = keys.insert().values(
            id=secrets.token_hex(8),
            digest=_digest(key),
            tenant=check_name(tenant, "tenant"),
            role=role,
            label=label,
            created=self._database.now,
        )
        with self._database.transaction() as connection:
            return NewKey(**connection.execute(insert.returning(keys)).mappings().one(), key=key)

    def visible_to(self, admin: Principal) -> list[KeyInfo]:
        query = select(keys).order_by(keys.c.created)
        if not admin.is_operator:
            query = query.where(keys.c.tenant == admin.tenant)
        with self._database.transaction() as connection:
            return [KeyInfo(**row) for row in connection.execute(query).mappings()]

    async def revoke(self, admin: Principal, key_id: str) -> None:
        await from_database(self._revoke, admin, key_id)
        self._recent.clear()

    def _revoke(self, admin: Principal, key_id: str) -> None:
        if all(key.id != key_id for key in self.visible_to(admin)):
            raise NotFound(f"No key has the id {key_id[:80]!r}.")
        change = keys.update().where(keys.c.id == key_id, keys.c.revoked.is_(None))
        with self._database.transaction() as connection:
            connection.execute(change.values(revoked=self._database.now))

    def _find(self, digest: str) -> Principal:
        query = select(keys).where(keys.c.digest == digest, keys.c.revoked.is_(None))
        with self._database.transaction() as connection:
            row = connection.execute(query).first()
        if row is None:
            raise Unauthorized("This key is unknown or revoked. Ask an admin for one.")
        return Principal(row.tenant, row.role, row.id)
