"""Put an app on a port."""

import socket

import uvicorn
from fastapi import FastAPI

from exes_client.errors import Conflict


def bind(host: str, port: int) -> socket.socket:
    """Done first, so that a server that cannot listen touches nothing."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise Conflict(f"Cannot listen on {host}:{port}: {error.strerror}. Try --port.") from error


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(app: FastAPI) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        # Longer than clients and load balancers keep a connection, so that they close it first.
        timeout_keep_alive=75,
        timeout_graceful_shutdown=3,
    )
    return uvicorn.Server(config)
