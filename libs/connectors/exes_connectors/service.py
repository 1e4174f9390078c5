"""Connect, check and disconnect customers' own systems."""

from collections.abc import Mapping
from pathlib import Path
from time import monotonic
from typing import Any, Protocol, runtime_checkable

import numpy as np

from exes_client.errors import BadInput, ExesError, NotFound, SystemFault, did_you_mean
from exes_client.schemas.catalogue import SystemInfo
from exes_client.schemas.common import TeamQuery
from exes_client.schemas.connections import CheckRequest, CheckResult, Code, Connection
from exes_connectors.checks import measure_noise, on_noise, run_checks
from exes_connectors.opensearch.cleanup import delete_scratch
from exes_core.case import Case
from exes_core.definitions import SystemDefinition, SystemInputs
from exes_core.interrupts import interruptible
from exes_platform.cases import open_case
from exes_platform.directory import Directory
from exes_platform.storage.names import check_name
from exes_platform.systems import (
    SYSTEMS,
    check_reach,
    connected,
    definitions,
    needs_device,
    stages_of,
)
from exes_platform.tenants import Tenant
from exes_platform.training import trainers

_MEASURING_SECONDS = 3


@runtime_checkable
class Verifiable(Protocol):
    def verify(self) -> None:
        """Refuse, with the cause, a connection that could not give true answers."""


class SystemCheck(CheckRequest):
    system: str


def connect(
    tenant: Tenant, network: str, system: str, connection: Connection, loaded: object = None
) -> SystemInfo:
    """Connect a system. One given as an object, in `loaded`, lasts only for this process."""
    if check_name(system, "system") in {*SYSTEMS, *trainers()}:
        raise BadInput(f"{system!r} is built in. Give your system another name.")
    stored = tenant.network(network)
    check_reach(tenant, connection)
    for name in connection.reads:
        stored.kept_attributes().named(name)
    if isinstance(connection, Code):
        connection = connection.model_copy(update={"folder": connection.folder or str(Path.cwd())})
    definition = connected(system, connection, loaded)
    offered = definitions(tenant, network, tenant.store.catalogue(network))
    stages_of(offered | {system: definition}, system)
    notes = _load(definition, SystemInputs(stored, stored_as=(network, "")))
    # Sweep now: once the old connection is replaced, its scratch indices cannot be found.
    delete_scratch(tenant, network, system)
    local = tenant.local_connections.setdefault(network, {})
    local.pop(system, None)
    tenant.forget()
    if loaded is not None:
        local[system] = (connection, loaded)
    else:
        tenant.store.change(network, lambda c, _: c.connections.update({system: connection}))
    info = next(info for info in Directory(tenant).systems(network) if info.name == system)
    return info.model_copy(update={"notes": notes or _on_noise(tenant, network, system) or None})


def _load(definition: SystemDefinition, inputs: SystemInputs) -> list[str]:
    """Build the system now, so that a bad import path or operation does not fail a later job."""
    try:
        built = definition.build(inputs)
    except SystemFault as fault:
        if not needs_device(definition):
            raise
        return [f"{fault} So only a cluster's GPU workers can run it."]
    if isinstance(built, Verifiable):
        built.verify()
    return []


def _on_noise(tenant: Tenant, network: str, system: str) -> list[str]:
    """Notes on the system's noise. A system that is slow or not yet running is still accepted."""
    until = monotonic() + _MEASURING_SECONDS

    def in_time(waiting: bool) -> None:
        if monotonic() > until:
            raise SystemFault(f"That takes over {_MEASURING_SECONDS} s.")

    try:
        with interruptible(in_time):
            spread = measure_noise(_trial(tenant, network, SystemCheck(system=system)))
    except ExesError as error:
        return [f"Its noise was not measured. {error}"]
    return [on_noise(spread)] * spread.varies


def disconnect(tenant: Tenant, network: str, system: str) -> None:
    known: Mapping[str, Any] = tenant.store.catalogue(network).connections
    if tenant.local_connections.get(network, {}).pop(system, None):
        return
    if system not in known:
        raise NotFound(f"No system named {system!r} is connected.{did_you_mean(system, known)}")
    delete_scratch(tenant, network, system)
    tenant.store.change(network, lambda catalogue, _: catalogue.connections.pop(system, None))


def check_system(tenant: Tenant, network: str, request: SystemCheck) -> CheckResult:
    return run_checks(_trial(tenant, network, request), request.seed)


def _trial(tenant: Tenant, network: str, request: SystemCheck) -> Case:
    current = tenant.network(network)
    commonest = np.argsort(-np.diff(current.holders.indptr), kind="stable")[:2]
    query = request.query or [current.skill_names[skill] for skill in commonest]
    asked = TeamQuery(
        query=query, text=request.text, context=request.context, system=request.system
    )
    return open_case(tenant, network, asked)
