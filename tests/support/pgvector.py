"""A real PostgreSQL with pgvector, on a socket in a folder of its own."""

import os
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from tests.support.servers import eventually

PROGRAMS = Path(__file__).parents[2] / ".tools/pgvector/bin"


@contextmanager
def pgvector_server():
    """Yields its address."""
    user = "nobody" if os.getuid() == 0 else None
    with TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        run = {"user": user, "cwd": folder, "stdout": subprocess.DEVNULL}
        subprocess.run(
            [PROGRAMS / "initdb", "-A", "trust", "-U", "test", "data"], check=True, **run
        )
        command = [PROGRAMS / "postgres", "-D", "data", "-k", folder, "-h", ""]
        address = f"host={folder} user=test dbname=postgres"

        def ready():
            with suppress(psycopg.OperationalError), psycopg.connect(address) as database:
                return database.execute("CREATE EXTENSION vector")

        with subprocess.Popen(command, stderr=subprocess.DEVNULL, **run) as server:
            try:
                eventually(ready)
                yield address
            finally:
                server.send_signal(signal.SIGINT)
