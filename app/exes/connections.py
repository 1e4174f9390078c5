"""Connect, check and disconnect users' own systems."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from exes.binding import bind, open_case
from exes.builtin import BLUEPRINTS, TRAINERS
from exes.loading import Loader
from exes_client.errors import BadInput, NotFound, did_you_mean
from exes_client.schemas.common import TeamQuestion
from exes_client.schemas.connections import CheckRequest, CheckResult, Code, Connection
from exes_connectors.definitions import blueprint_of
from exes_platform.storage.store import check_name


def connect(
    loader: Loader, network: str, system: str, connection: Connection, loaded: object = None
) -> None:
    """With `loaded`, the function or module itself, the connection lasts only for this process."""
    if check_name(system, "system") in BLUEPRINTS | TRAINERS:
        raise BadInput(f"{system!r} is built in. Give your system another name.")
    version = loader.store.catalogue(network).entry().version
    if isinstance(connection, Code):
        connection = connection.model_copy(update={"folder": connection.folder or str(Path.cwd())})
        # A wrong import path should fail now, not in someone's first job.
        blueprint_of(system, connection, loaded).build(loader.network(network, version), None, None)
    local = loader.local_connections.setdefault(network, {})
    local.pop(system, None)
    loader.forget()
    if loaded is not None:
        local[system] = (connection, loaded)
        return
    with loader.store.changing(network) as catalogue:
        catalogue.connections[system] = connection


def disconnect(loader: Loader, network: str, system: str) -> None:
    known: Mapping[str, Any] = loader.store.catalogue(network).connections
    if loader.local_connections.get(network, {}).pop(system, None):
        return
    if system not in known:
        raise NotFound(f"No system named {system!r} is connected.{did_you_mean(system, known)}")
    with loader.store.changing(network) as catalogue:
        catalogue.connections.pop(system, None)


def check(loader: Loader, network: str, system: str, request: CheckRequest) -> CheckResult:
    from exes_connectors.checks import check_system

    current = loader.network(network, loader.store.catalogue(network).entry().version)
    commonest = np.argsort(-np.diff(current.holders.indptr), kind="stable")[:2]
    query = request.query or [current.skill_names[skill] for skill in commonest]
    question = TeamQuestion(query=query, text=request.text, system=system)
    return check_system(open_case(loader, bind(loader, network, question)), request.seed)
