"""Length-prefixed messages on a socket. Waits can be cancelled, since the peer may hang."""

import socket
from collections.abc import Callable

from exes_core.interrupts import POLL_SECONDS, checkpoint

_LENGTH_BYTES = 8


def send(connection: socket.socket, message: bytes, waiting: bool = True) -> None:
    connection.settimeout(POLL_SECONDS)
    rest = memoryview(len(message).to_bytes(_LENGTH_BYTES) + message)
    while rest:
        rest = rest[_patiently(connection.send, rest, waiting) :]


def receive(connection: socket.socket, waiting: bool = True) -> bytes:
    def exactly(count: int) -> bytes:
        rest = whole = memoryview(bytearray(count))
        while rest:
            rest = rest[_patiently(connection.recv_into, rest, waiting) :]
        return whole.tobytes()

    connection.settimeout(POLL_SECONDS)
    return exactly(int.from_bytes(exactly(_LENGTH_BYTES)))


def _patiently(transfer: Callable[[memoryview], int], buffer: memoryview, waiting: bool) -> int:
    while True:
        try:
            if count := transfer(buffer):
                return count
            raise EOFError
        except TimeoutError:
            checkpoint(waiting=waiting)
