"""Catalogues as rows, for storage that cannot replace a file on a condition."""

import secrets
from collections.abc import Iterator

from sqlalchemy import bindparam, select
from sqlalchemy.exc import IntegrityError

from exes_platform.database.engine import Database
from exes_platform.database.tables import catalogues

_ONE = (catalogues.c.tenant == bindparam("of"), catalogues.c.network == bindparam("named"))
_STAMP = select(catalogues.c.stamp).where(*_ONE)


class CatalogueTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def places(self, tenant: str | None = None) -> Iterator[tuple[str, str]]:
        query = select(*catalogues.c["tenant", "network"])
        with self._database.statements() as connection:
            rows = connection.execute(query.filter_by(tenant=tenant) if tenant else query).all()
        return ((row.tenant, row.network) for row in rows)

    def stamp(self, tenant: str, network: str) -> str:
        with self._database.statements() as connection:
            return connection.scalar(_STAMP, {"of": tenant, "named": network}) or ""

    def read(self, tenant: str, network: str) -> tuple[str, bytes]:
        with self._database.statements() as connection:
            query = _STAMP.add_columns(catalogues.c.body)
            row = connection.execute(query, {"of": tenant, "named": network}).one()
        return row.stamp, row.body.encode()

    def swap(self, tenant: str, network: str, stamp: str, body: bytes) -> bool:
        place = {"tenant": tenant, "network": network}
        values = {"stamp": secrets.token_hex(16), "body": body.decode()}
        try:
            with self._database.transaction() as connection:
                if not stamp:
                    connection.execute(catalogues.insert(), place | values)
                    return True
                change = catalogues.update().filter_by(stamp=stamp, **place).values(values)
                return connection.execute(change).rowcount == 1
        except IntegrityError:
            return False
