"""Read docker-compose.yml, with each address moved to a free loopback port."""

import random
import re
import socket
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

COMPOSE_FILE = Path(__file__).parents[2] / "docker-compose.yml"
LOOPBACK = "127.0.0.1"

_VARIABLE = re.compile(r"\$\{(\w+):([?-])([^}]*)\}")
_ADDRESS = re.compile(r"(?<=[/@])([a-z]+):\d+")
# Below the range that outgoing connections draw on, or one could take a port during a restart.
_PORTS = range(20_000, 32_000)


@dataclass(frozen=True)
class Service:
    command: list[str]
    environment: dict[str, str]
    port: int | None
    replicas: int


def required_variables() -> set[str]:
    found = _VARIABLE.findall(COMPOSE_FILE.read_text(encoding="utf-8"))
    return {name for name, mark, _ in found if mark == "?"}


def read_topology(variables: Mapping[str, str]) -> dict[str, Service]:
    """Services that belong to a profile have no replicas until they are scaled up."""
    declared = yaml.safe_load(COMPOSE_FILE.read_bytes())["services"]
    listening = [name for name, service in declared.items() if "expose" in service]
    ports = dict(zip(listening, free_ports(len(listening)), strict=True))

    def local(text: str) -> str:
        text = _ADDRESS.sub(lambda found: f"{LOOPBACK}:{ports[found[1]]}", text)
        return _VARIABLE.sub(lambda found: variables.get(found[1]) or found[3], text)

    def environment(settings: Mapping[str, Any]) -> dict[str, str]:
        passed_on = {name: variables[name] for name in settings if name in variables}
        return passed_on | {name: local(value) for name, value in settings.items() if value}

    return {
        name: Service(
            [local(word) for word in service["command"]],
            environment(service["environment"]),
            ports.get(name),
            0 if "profiles" in service else service.get("deploy", {}).get("replicas", 1),
        )
        for name, service in declared.items()
    }


def free_ports(count: int) -> list[int]:
    ports: list[int] = []
    with ExitStack() as held:
        while len(ports) < count:
            port = random.SystemRandom().choice(_PORTS)
            with suppress(OSError):
                held.enter_context(socket.create_server((LOOPBACK, port)))
                ports.append(port)
    return ports
