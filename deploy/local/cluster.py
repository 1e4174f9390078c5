"""The cluster's processes: start them, kill them and bring them back."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import httpx
import psutil

from deploy.local import servers
from deploy.local.state import made_up_secrets
from deploy.local.topology import LOOPBACK, read_topology

_START_SECONDS = 180
_MOST_STARTS = 5

Replica = tuple[str, int]


class LocalCluster:
    """`variables` stand for Compose's environment. Secrets that they lack are made up.

    With a shared volume, every process has `home`. With S3, only the gateway does, and the others
    each have a folder of their own. The servers keep their data in `state`, or else for this run.
    """

    def __init__(
        self,
        home: Path,
        logs: Path,
        variables: Mapping[str, str],
        replicas: Mapping[str, int] | None = None,
        shared_volume: bool = False,
        state: Path | None = None,
    ) -> None:
        self.variables = made_up_secrets() | {**variables}
        self.services = read_topology(self.variables)
        self._shared_volume, self._state = shared_volume, state
        if shared_volume:
            del self.services["storage"]
        self.replicas = {name: s.replicas for name, s in self.services.items()} | {
            **(replicas or {})
        }
        self.home, self.logs = home.resolve(), logs.resolve()
        self.url, self.key = self.url_of("gateway"), self.variables["EXES_API_KEY"]
        self._http = httpx.Client(trust_env=False)
        self._arguments: dict[Replica, list[str]] = {}
        self._processes: dict[Replica, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.logs.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.folder = self._state or Path(
                stack.enter_context(TemporaryDirectory(prefix="exes-"))
            )
            self.folder.chmod(0o711)
            for name in self.services.keys() & {"postgres", "storage", "redis"}:
                (self.folder / name).mkdir(mode=0o700, exist_ok=True)
            stack.callback(self._kill_all)
            servers.create_database(self.services["postgres"], self.folder / "postgres")
            self.restore()
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def url_of(self, name: str) -> str:
        return f"http://{LOOPBACK}:{self.services[name].port}"

    def home_of(self, replica: Replica) -> Path:
        if self._shared_volume or replica[0] == "gateway":
            return self.home
        return self.folder / "homes" / f"{replica[0]}.{replica[1]}"

    def log_of(self, name: str) -> str:
        return "".join(path.read_text("utf-8") for path in self.logs.glob(f"{name}.*.log"))

    def processes_of(self, name: str) -> list[psutil.Process]:
        """Each live replica's process, and those that it started."""
        found = []
        for (service, _), started in self._processes.items():
            if service == name and started.poll() is None:
                process = psutil.Process(started.pid)
                found += [process, *process.children(recursive=True)]
        return found

    def kill(self, name: str) -> None:
        """SIGKILL every replica, as if its container had died."""
        for process in self.processes_of(name):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        for replica in [replica for replica in self._processes if replica[0] == name]:
            self._processes.pop(replica).wait()

    def restart(self, name: str) -> None:
        """Stop and start one replica at a time, with the signal that its container would get."""
        # PostgreSQL's image asks for SIGINT, since on SIGTERM it waits for every client to leave.
        stop = signal.SIGINT if name == "postgres" else signal.SIGTERM
        for replica in [replica for replica in self._processes if replica[0] == name]:
            self._processes[replica].send_signal(stop)
            self._processes[replica].wait(_START_SECONDS)
            self.restore()

    def scale(self, name: str, replicas: int) -> None:
        if replicas < self.replicas[name]:
            self.kill(name)
        self.replicas[name] = replicas
        self.restore()

    def restore(self) -> None:
        """Start whatever is not running, and wait until everything is ready."""
        until, starts = time.monotonic() + _START_SECONDS, Counter[Replica]()
        wanted = [(name, n) for name, count in self.replicas.items() for n in range(count)]
        while waiting := [replica for replica in wanted if not self._is_ready(replica)]:
            if time.monotonic() > until:
                raise TimeoutError(f"{waiting[0][0]} did not start. See the logs in {self.logs}.")
            servers_first = [r for r in waiting if self.services[r[0]].command[0] != "exes"]
            for replica in servers_first or waiting:
                if not self._is_running(replica):
                    starts[replica] += 1
                    if starts[replica] > _MOST_STARTS:
                        raise ChildProcessError(f"{replica[0]} keeps exiting. See {self.logs}.")
                    self._start(replica)
            wanted = waiting
            time.sleep(0.2)

    def _kill_all(self) -> None:
        postgres = self._processes.get(("postgres", 0))
        for name in self.services.keys() - {"postgres"}:
            self.kill(name)
        if postgres is not None:
            # Killed outright, it would leave its shared memory behind.
            postgres.send_signal(signal.SIGQUIT)
            postgres.wait()

    def _is_running(self, replica: Replica) -> bool:
        return replica in self._processes and self._processes[replica].poll() is None

    def _is_ready(self, replica: Replica) -> bool:
        service = self.services[replica[0]]
        if not self._is_running(replica):
            return False
        if service.port is None:
            return self._file(replica, "alive").exists()
        try:
            if service.command[0] == "exes":
                url = f"{self.url_of(replica[0])}/readyz"
                return self._http.get(url).is_success
            socket.create_connection((LOOPBACK, service.port)).close()
        except OSError, httpx.TransportError:
            return False
        return True

    def _start(self, replica: Replica) -> None:
        service = self.services[replica[0]]
        program, *arguments = service.command
        folder = self.home_of(replica) if program == "exes" else self.folder / replica[0]
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if program == "exes":
            command = [sys.executable, "-m", "exes", *arguments]
        else:
            local = self._arguments.setdefault(replica, servers.local_arguments(service, folder))
            command = [str(servers.find_program(program)), *arguments, *local]
        self._file(replica, "alive").unlink(missing_ok=True)
        with self._file(replica, "log").open("ab") as log:
            self._processes[replica] = subprocess.Popen(
                command,
                env=self._environment(replica),
                user=servers.postgres_user() if program == "postgres" else None,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                process_group=0,
            )

    def _environment(self, replica: Replica) -> dict[str, str]:
        """Of ExES's settings, a process gets only those that the Compose file gives it."""
        service = self.services[replica[0]]
        local = {
            "EXES_HOME": str(self.home_of(replica)),
            "EXES_HOST": LOOPBACK,
            "EXES_PORT": str(service.port),
            "EXES_ALIVE_FILE": str(self._file(replica, "alive")),
        }
        local |= {"EXES_STORAGE_URL": ""} if self._shared_volume else {}
        inherited = {n: v for n, v in os.environ.items() if not n.startswith(("EXES_", "AWS_"))}
        return inherited | {name: local.get(name, v) for name, v in service.environment.items()}

    def _file(self, replica: Replica, suffix: str) -> Path:
        return self.logs / f"{replica[0]}.{replica[1]}.{suffix}"
