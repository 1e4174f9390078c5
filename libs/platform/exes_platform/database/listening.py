"""Hear from PostgreSQL which jobs have changed, whichever process changed them."""

from collections.abc import Callable
from threading import Event

import psycopg

from exes_platform.database.engine import POSTGRES_OPTIONS, Database


def listen(database: Database, changed: Callable[[str], None], stop: Event) -> None:
    """Call `changed(job_id)` until `stop` is set. Changes during an outage are missed."""
    # Build the arguments as the pool does, since libpq parses a re-rendered URL differently.
    options = database.url.get_dialect()().create_connect_args(database.url)[1]
    while not stop.is_set():
        try:
            with psycopg.connect(autocommit=True, **{**options, **POSTGRES_OPTIONS}) as connection:
                connection.execute("LISTEN exes_jobs")
                while not stop.is_set():
                    for notice in connection.notifies(timeout=0.5):
                        changed(notice.payload)
        except psycopg.OperationalError:
            stop.wait(0.5)
