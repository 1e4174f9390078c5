"""Find a home's databases, for commands that run without going through a server."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from io import BytesIO
from pathlib import Path

from sqlalchemy import select

from exes_client.errors import BadInput, Conflict
from exes_platform.database.engine import SQLITE_FILE, Database
from exes_platform.database.tables import identity
from exes_platform.storage.installation import Storage, storage_at

_MARK = "cluster-database"


def claim_storage(storage: Storage, database: Database) -> None:
    """Record that a cluster serves this storage, and with which database."""
    marked, ours = _marked(storage), _identity(database)
    if marked not in (None, ours) and storage.is_remote:
        # Two clusters would each treat the other's files as orphans, and delete them.
        raise Conflict(
            "EXES_STORAGE_URL belongs to another database. Check EXES_DATABASE_URL, or give this "
            "cluster a bucket or a prefix of its own."
        )
    if marked != ours:
        storage.objects.put(_MARK, BytesIO(ours.encode()))


@contextmanager
def databases_of(home: Path) -> Iterator[list[Database]]:
    """Open the cluster's database, then the embedded one. Raises if the cluster's is not set."""
    url, found = os.environ.get("EXES_DATABASE_URL"), []
    with ExitStack() as stack:

        def add(database: Database) -> None:
            found.append(stack.enter_context(closing(database)))
            database.migrate()

        if url:
            add(Database.on_server(url))
        if (marked := _marked(storage_at(home))) and marked not in map(_identity, found):
            raise BadInput(
                "A cluster keeps this home's jobs and keys in another database. Set "
                "EXES_DATABASE_URL as its gateway has it. If that database is gone for good, "
                f"delete the file `{_MARK}` in EXES_HOME."
            )
        if not url or (home / SQLITE_FILE).exists():
            add(Database.in_folder(home))
        yield found


def _marked(storage: Storage) -> str | None:
    try:
        return storage.objects.read(_MARK).decode()
    except FileNotFoundError:
        return None


def _identity(database: Database) -> str:
    with database.transaction() as connection:
        return str(connection.scalar(select(identity.c.id)))
