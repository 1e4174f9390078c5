"""Put an app on a port."""

import asyncio
import socket
from typing import cast

import uvicorn
from anyio import to_thread
from fastapi import FastAPI
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from exes_client.errors import Conflict, Unavailable
from exes_core.interrupts import interruptible
from exes_platform.http import bodies
from exes_platform.http.edge import STOPPING

_MOST_THREADS = 1000


def bind(host: str, port: int) -> socket.socket:
    """Open the port first, so that a server that cannot listen has no side effects."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise Conflict(f"Cannot listen on {host}:{port}: {error.strerror}. Try --port.") from error


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class _Protocol(HttpToolsProtocol):
    """Closes a connection whose next request is slow to arrive. By itself, uvicorn waits for ever
    for the rest of a request's headers, or of a body that was refused."""

    _closing: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._close_unless_asked()

    def data_received(self, data: bytes | memoryview) -> None:
        super().data_received(data)
        if self.cycle is None or self.cycle.response_complete:
            self._close_unless_asked()

    def on_headers_complete(self) -> None:
        if self._closing:
            self._closing.cancel()
        self._closing = None
        super().on_headers_complete()

    def on_response_complete(self) -> None:
        if self.cycle.more_body:
            self._close_unless_asked()
        super().on_response_complete()

    def _close_unless_asked(self) -> None:
        seconds = bodies.PATIENCE_SECONDS
        self._closing = self._closing or self.loop.call_later(seconds, self.transport.close)


class _Server(uvicorn.Server):
    _out_of_patience = False

    async def serve(self, sockets: list[socket.socket] | None = None) -> None:
        with interruptible(self._end_waits):
            await super().serve(sockets)

    def _end_waits(self, waiting: bool) -> None:
        """Abort waits at shutdown: cancelling a request does not stop its thread."""
        if waiting and self._out_of_patience:
            raise Unavailable(STOPPING)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        # `Turns` limits each tenant. A small shared thread pool would let a few tenants block the
        # rest.
        to_thread.current_default_thread_limiter().total_tokens = _MOST_THREADS
        await super().startup(sockets)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for call in getattr(cast(FastAPI, self.config.app).state, "when_stopping", ()):
            call()
        await super().shutdown(sockets)
        self._out_of_patience = True


def server_for(app: FastAPI) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        http=_Protocol,
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        # Longer than clients and load balancers keep a connection, so that they close it first.
        timeout_keep_alive=75,
        timeout_graceful_shutdown=3,
    )
    return _Server(config)
