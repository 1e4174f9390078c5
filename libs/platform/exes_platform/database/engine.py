"""Connections to the database, which fail quickly when it is down."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from pydantic_core import from_json, to_json
from sqlalchemy import (
    URL,
    ColumnElement,
    Connection,
    Double,
    Engine,
    create_engine,
    event,
    exc,
    func,
    literal_column,
    make_url,
    select,
)

from exes_client.errors import Conflict, Unavailable
from exes_platform.database.tables import metadata

SQLITE_FILE = "exes.sqlite"
POSTGRES_OPTIONS: dict[str, Any] = {
    "connect_timeout": 2,
    "keepalives_idle": 5,
    "keepalives_interval": 1,
    "tcp_user_timeout": 5000,
}
_MIGRATION_LOCK = 0x65786573
_CLOCKS = {
    "sqlite": "((julianday('now') - 2440587.5) * 86400.0)",
    "postgresql": "date_part('epoch', statement_timestamp())",
}

log = logging.getLogger(__name__)


class Database:
    def __init__(self, url: URL) -> None:
        self.url = url
        self.is_shared = url.get_backend_name() == "postgresql"
        self._engine = create_engine(
            url,
            connect_args=POSTGRES_OPTIONS if self.is_shared else {"timeout": 30},
            pool_pre_ping=self.is_shared,
            pool_timeout=3 if self.is_shared else 30,
            hide_parameters=True,
            json_serializer=lambda value: to_json(value).decode(),
            json_deserializer=from_json,
        )
        self._bare = self._engine.execution_options(isolation_level="AUTOCOMMIT")
        if not self.is_shared:
            event.listen(self._engine, "connect", _tune_sqlite)
        self.now: ColumnElement[float] = literal_column(_CLOCKS[url.get_backend_name()], Double)
        """The database's clock, which all hosts share."""

    @classmethod
    def in_folder(cls, home: Path) -> Database:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not (path := home / SQLITE_FILE).exists():
            path.touch(mode=0o600)
        return cls(URL.create("sqlite", database=str(path)))

    @classmethod
    def on_server(cls, url: str) -> Database:
        return cls(make_url(url).set(drivername="postgresql+psycopg"))

    def transaction(self) -> AbstractContextManager[Connection]:
        return self._connected(self._engine)

    def statements(self) -> AbstractContextManager[Connection]:
        """A connection in autocommit mode."""
        return self._connected(self._bare)

    @contextmanager
    def _connected(self, engine: Engine) -> Iterator[Connection]:
        try:
            with engine.begin() as connection:
                yield connection
        except (exc.OperationalError, exc.InterfaceError, exc.TimeoutError) as error:
            log.warning("The database failed: %s", getattr(error, "orig", error))
            raise Unavailable("The database is not answering. Try again shortly.") from error

    def take_turn(self, connection: Connection, name: str) -> None:
        """Take a named lock until the transaction ends. Call it first in the transaction."""
        if self.is_shared:
            connection.execute(select(func.pg_advisory_xact_lock(func.hashtext(name))))
        else:
            connection.exec_driver_sql("BEGIN IMMEDIATE")

    def ping(self) -> None:
        with self.transaction() as connection:
            connection.execute(select(1))

    def compact(self) -> None:
        """Vacuum away deleted rows. For SQLite this removes every byte, in the WAL too."""
        with self.statements() as bare:
            if self.is_shared:
                bare.exec_driver_sql(f"VACUUM (ANALYZE) {', '.join(metadata.tables)}")
                return
            # VACUUM needs room for a copy. If it is skipped, `secure_delete` has still zeroed the
            # rows.
            if (
                shutil.disk_usage(path := Path(str(self.url.database))).free
                > 2 * path.stat().st_size
            ):
                bare.exec_driver_sql("VACUUM")
            if bare.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                raise Unavailable("Another process is holding the database open. Try again.")

    def migrate(self) -> None:
        """Bring the tables up to date. Several replicas may do so at once."""
        from alembic import command, config, util

        setup = config.Config()
        setup.set_main_option("script_location", "exes_platform.database:migrations")
        with self.transaction() as connection:
            if self.is_shared:
                connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            else:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            setup.attributes["connection"] = connection
            try:
                command.upgrade(setup, "head")
            except util.CommandError as error:
                raise Conflict(f"A newer ExES wrote this database. Upgrade. ({error})") from error

    def close(self) -> None:
        self._engine.dispose()


def _tune_sqlite(connection: Any, _record: object) -> None:
    # With a write-ahead log readers never wait. FULL makes a commit outlive a power cut.
    for pragma in ("journal_mode = WAL", "synchronous = FULL", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")
