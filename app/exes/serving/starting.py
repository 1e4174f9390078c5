"""What `exes serve` does."""

import gc
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module

from fastapi import FastAPI

from exes_core.definitions import lazy
from exes_platform.http.server import bind, server_for, url_of
from exes_platform.logs import log_as_json
from exes_platform.settings import Settings, check_writable


def serve(name: str | None, host: str, port: int, say: Callable[[str], None]) -> None:
    """Run one part of the cluster, or with no name the embedded server, until it is stopped."""
    settings = Settings.from_environment()
    log_as_json(settings.log_level)
    check_writable(settings.home)
    # By default a busy job holds the GIL for 5 ms, which delays a poll after each of its I/O calls.
    sys.setswitchinterval(0.0005)
    # uvicorn re-raises the signal after stopping. Exit cleanly, so running jobs are requeued.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda number, frame: sys.exit(0))
    with bind(host, port) as listener, _app(name, settings, say) as app:
        say(f"ExES{f' {name}' if name else ''} is serving at {url_of(listener)}")
        # Otherwise each full garbage collection would pause requests to scan every imported module.
        gc.freeze()
        server_for(app).run([listener])


@contextmanager
def _app(name: str | None, settings: Settings, say: Callable[[str], None]) -> Iterator[FastAPI]:
    if name is not None and name != "gateway":
        yield import_module(f"exes_{name}.app").create_app()
        return
    from exes_gateway.app import create_app

    opener = lazy(
        "exes_gateway.cluster:cluster_gateway" if name else "exes.serving.embedded:embedded_gateway"
    )
    with opener(settings) as gateway:
        if first := gateway.keyring.issue_first():
            say(f"Your admin key, shown only this once: {first.key}")
        yield create_app(gateway)
