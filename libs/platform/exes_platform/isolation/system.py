"""The server's side: start the process, and pass it probes.

Each call has its own socket pair, so closing the pair cancels only that call.
"""

import os
import signal
import socket
import subprocess
import sys
import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from threading import Lock
from weakref import WeakValueDictionary

import numpy as np

from exes_client.errors import SystemFault, error_for
from exes_client.schemas.connections import Code
from exes_core.bundle import Bundle
from exes_core.edits import EditSets
from exes_core.inquiry import Inquiry, Query
from exes_core.probes import Outcomes, Probes
from exes_core.systems import Traits
from exes_platform.isolation.messages import receive, send
from exes_platform.systems import SystemRef
from exes_platform.tenants import Tenant
from exes_platform.transport.wire import ProbeCall, unpack

_PROCESSES: WeakValueDictionary[tuple[object, ...], _Process] = WeakValueDictionary()


class _Process:
    """A child process that starts on demand, restarts if it dies, and is killed when unused."""

    def __init__(self, tenant: Tenant) -> None:
        self._arguments = [str(tenant.store.home.resolve()), tenant.name, tenant.device or ""]
        self._lock = Lock()
        self._end: Callable[[], None] = lambda: None
        self._running: tuple[subprocess.Popen[bytes], socket.socket] | None = None

    def call(self) -> tuple[socket.socket, subprocess.Popen[bytes]]:
        ours, theirs = socket.socketpair()
        with self._lock, theirs:
            if self._running is None or self._running[0].poll() is not None:
                self._running = self._start()
            child, control = self._running
            with suppress(OSError):  # If it just died, the caller finds out on reading.
                socket.send_fds(control, [b"."], [theirs.fileno()])
        return ours, child

    def _start(self) -> tuple[subprocess.Popen[bytes], socket.socket]:
        control, theirs = socket.socketpair()
        command = [sys.executable, "-m", f"{__package__}.process", str(theirs.fileno())]
        with theirs:
            child = subprocess.Popen(
                [*command, *self._arguments],
                stdin=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                pass_fds=[theirs.fileno()],
                process_group=0,  # A stop signal to the server's group must not kill it.
            )
        self._end()
        self._end = weakref.finalize(self, _end, child, control)
        return child, control


def _end(child: subprocess.Popen[bytes], control: socket.socket) -> None:
    control.close()
    child.kill()
    child.wait()


class IsolatedSystem:
    def __init__(self, tenant: Tenant, ref: SystemRef, code: Code) -> None:
        self.traits, self._ref, self._code = Traits.declared(code), replace(ref, ranker=None), code
        # An erasure changes the epoch, which starts a new process and drops the code's own caches.
        epoch = tenant.store.last_seen(ref.network).epoch
        key = id(tenant), ref.network, epoch, ref.name, code.model_dump_json()
        self._process = _PROCESSES.setdefault(key, _Process(tenant))
        self._loaded_in: subprocess.Popen[bytes] | None = None

    def load(self) -> None:
        """Load the system. Start-up does not count towards a question's deadline."""
        if self._loaded_in is None or self._loaded_in.poll() is not None:
            nothing = Probes.about([], EditSets.single()).take(np.arange(0))
            self._ask(ProbeCall(self._ref, Inquiry(Query(())), nothing), waiting=False)

    def probe(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        return Outcomes(**self._ask(ProbeCall(self._ref, inquiry, probes), waiting=True).arrays)

    def _ask(self, call: ProbeCall, waiting: bool) -> Bundle:
        connection, child = self._process.call()
        try:
            with connection:
                send(connection, call.encode(), waiting)
                answer = unpack(receive(connection, waiting))
        except EOFError, OSError:
            raise SystemFault(f"The system {self._ref.name!r} {self._end_of(child)}.") from None
        if "code" in answer.meta:
            raise error_for(answer.meta["code"], answer.meta["detail"])
        self._loaded_in = child
        return answer

    def _end_of(self, child: subprocess.Popen[bytes]) -> str:
        child.kill()
        if (status := child.wait()) == -signal.SIGALRM:
            return f"timed out: no answer within {self._code.timeout:g} s, so it was stopped"
        return f"ended its process, with the status {status}. It may have run out of memory"
