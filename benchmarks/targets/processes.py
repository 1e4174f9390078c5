"""Run `exes` as users do: as a command, or as a server in a process of its own."""

import os
import secrets
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

import exes

_EXES = str(Path(sys.executable).with_name("exes"))


def run_command(*words: str) -> tuple[float, float]:
    """Wall seconds, and peak memory in GB."""
    start = time.perf_counter()
    process = subprocess.Popen([_EXES, *words], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    assert process.stderr is not None
    errors = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"exes {words[0]} failed: {errors.decode()}")
    return time.perf_counter() - start, usage.ru_maxrss / 2**20


@contextmanager
def serving(
    workspace: exes.Workspace, variables: Mapping[str, str] = {}
) -> Iterator[tuple[str, str, psutil.Process]]:
    """Serves the workspace's home, with a job database that is thrown away. Yields the URL, an
    admin's key and the process."""
    key = secrets.token_urlsafe()
    with TemporaryDirectory() as home:
        Path(home, "tenants").symlink_to((workspace.tenant.store.home / "tenants").resolve())
        settings = {"HOME": home, "API_KEY": key, "LOG_LEVEL": "WARNING", "WARM": "0"}
        environment = {**os.environ, **variables} | {f"EXES_{n}": v for n, v in settings.items()}
        with subprocess.Popen(
            [_EXES, "serve", "--port", "0"], env=environment, stdout=subprocess.PIPE, text=True
        ) as process:
            try:
                assert process.stdout is not None
                yield process.stdout.readline().split()[-1], key, psutil.Process(process.pid)
            finally:
                process.terminate()


@contextmanager
def server(workspace: exes.Workspace) -> Iterator[tuple[exes.Client, psutil.Process]]:
    with serving(workspace) as (url, key, process), exes.Client(url, key) as client:
        yield client, process
