"""Catalogues as database rows, for storage that has no conditional writes."""

import secrets
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from sqlalchemy import Executable, Row, bindparam, select
from sqlalchemy.exc import IntegrityError

from exes_client.errors import Unavailable
from exes_platform.database.engine import Database
from exes_platform.database.tables import catalogues

_READERS = 4
_PATIENCE_SECONDS = 3
_ONE = (catalogues.c.tenant == bindparam("of"), catalogues.c.network == bindparam("named"))
_STAMP = select(catalogues.c.stamp).where(*_ONE)


class CatalogueTable:
    def __init__(self, database: Database) -> None:
        self._database, self._readers = database, ThreadPoolExecutor(_READERS, "exes-catalogue")

    def places(self, tenant: str | None = None) -> Iterator[tuple[str, str]]:
        query = select(*catalogues.c["tenant", "network"])
        rows = self._rows(query.filter_by(tenant=tenant) if tenant else query)
        return ((row.tenant, row.network) for row in rows)

    def stamp(self, tenant: str, network: str) -> str:
        return next((row.stamp for row in self._rows(_STAMP, of=tenant, named=network)), "")

    def read(self, tenant: str, network: str) -> tuple[str, bytes]:
        (row,) = self._rows(_STAMP.add_columns(catalogues.c.body), of=tenant, named=network)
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

    def _rows(self, query: Executable, **values: str) -> Sequence[Row[Any]]:
        """Query on another thread with a timeout, since a frozen server may never answer."""

        def run() -> Sequence[Row[Any]]:
            with self._database.statements() as connection:
                return connection.execute(query, values).all()

        answer = self._readers.submit(run)
        try:
            return answer.result(_PATIENCE_SECONDS)
        except TimeoutError:
            answer.cancel()
            raise Unavailable("The database is not answering. Try again shortly.") from None
