"""The isolated process. It answers each call on a thread, and ends when its server does."""

import faulthandler
import logging
import os
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path
from threading import Thread

from exes_client.errors import Cancelled, ExesError, SystemFault
from exes_core.bundle import Bundle
from exes_core.interrupts import interruptible
from exes_platform.isolation.messages import receive, send
from exes_platform.storage.store import Store
from exes_platform.systems import open_system
from exes_platform.tenants import Tenant
from exes_platform.transport.wire import ProbeCall, outcomes_bundle, pack

_NICENESS = 12
"""A low priority, so that the server stays responsive even if the code spins."""

log = logging.getLogger(__name__)


def main(descriptor: str, home: str, name: str, device: str) -> None:
    # On a timeout, dump the stack so that the log shows where the code hung.
    faulthandler.register(signal.SIGALRM, chain=True)
    os.nice(_NICENESS)
    tenant = Tenant(Store(Path(home), name), device or None, code_runs="alone")
    control = socket.socket(fileno=int(descriptor))
    while calls := socket.recv_fds(control, 1, 1)[1]:
        Thread(target=_serve, args=[tenant, socket.socket(fileno=calls[0])], daemon=True).start()
    os._exit(0)


def _serve(tenant: Tenant, connection: socket.socket) -> None:
    def still_wanted(waiting: bool) -> None:
        with suppress(BlockingIOError):
            connection.recv(1)
            raise Cancelled("The call was withdrawn.")

    with connection, suppress(EOFError, OSError):
        call = ProbeCall.decode(receive(connection))
        connection.setblocking(False)
        with interruptible(still_wanted):
            answer = _answer(tenant, call)
        send(connection, pack(answer))


def _answer(tenant: Tenant, call: ProbeCall) -> Bundle:
    """A call with no probes only loads the system."""
    try:
        system = open_system(tenant, call.system)
        if not len(call.probes):
            return Bundle()
        return outcomes_bundle(system.probe(call.inquiry, call.probes))
    except ExesError as error:
        return Bundle(meta={"code": error.code, "detail": str(error)})
    except Exception, SystemExit:
        log.exception("system hit an unexpected error")
        detail = "The system failed unexpectedly. The logs say why."
        return Bundle(meta={"code": SystemFault.code, "detail": detail})


if __name__ == "__main__":
    main(*sys.argv[1:])
