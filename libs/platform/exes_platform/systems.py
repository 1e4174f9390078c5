"""The systems on offer for a network, built in or connected, and opening one."""

import hashlib
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, cast

from pydantic import TypeAdapter, ValidationError

from exes_client.errors import BadInput, NotFound, did_you_mean, quoted
from exes_client.schemas.connections import Code, Connection, Endpoint
from exes_client.schemas.faults import describe_faults
from exes_core.bundle import Bundle
from exes_core.definitions import SystemDefinition, SystemInputs, lazy
from exes_core.network import Network
from exes_core.ranking.reranking import Reranked, Scorer
from exes_core.registry import Registry
from exes_core.systems import System, Traits
from exes_platform.models import read_model
from exes_platform.storage.catalogue import Catalogue
from exes_platform.tenants import Tenant

UNTRAINED = "none"
"""The version of a built-in system with no model, or of a pruner model that is not trained."""


@dataclass(frozen=True)
class Connector:
    name: str
    """The field of a connection that says where its system is."""
    build: Callable[[str, Any, object, SystemInputs], System]
    """Takes the system's name, its connection, its code object (or None), and the inputs."""
    remote: bool = False


SYSTEMS = Registry[SystemDefinition]("exes.systems", "system")
CONNECTORS = Registry[Connector]("exes.connectors", "connector")


@dataclass(frozen=True)
class SystemRef:
    """Names one exact system, so that any process can load it."""

    tenant: str
    network: str
    network_version: str
    name: str
    version: str
    forms_teams: bool
    ranker: SystemRef | None = None
    """The ranker that a team former consults, or that chooses its leader."""
    retriever: SystemRef | None = None
    """The ranker whose top results this system re-ranks."""

    def parts(self) -> list[SystemRef]:
        """This system, followed by all the systems that it depends on."""
        asked = filter(None, [self.ranker, self.retriever])
        return [self, *(part for each in asked for part in each.parts())]

    @property
    def whole_version(self) -> str:
        return self.version + (f"+{self.retriever.whole_version}" if self.retriever else "")


def default_former(network: Network) -> str:
    return next(name for name, definition in SYSTEMS.items() if definition.suits(network))


def definitions(tenant: Tenant, network: str, catalogue: Catalogue) -> dict[str, SystemDefinition]:
    """All systems for a network: built in, connected, and from the JSON in `EXES_SYSTEMS`."""
    stored = _parse_settings(os.environ.get("EXES_SYSTEMS") or "{}") | catalogue.connections
    connections: dict[str, tuple[Connection, object]] = {n: (c, None) for n, c in stored.items()}
    connections |= tenant.local_connections.get(network, {})
    return {**SYSTEMS, **{name: connected(name, *pair) for name, pair in connections.items()}}


def definition_named(offered: Mapping[str, SystemDefinition], name: str) -> SystemDefinition:
    if name not in offered:
        hint = did_you_mean(name, offered) or f" There are {quoted(offered)}."
        raise NotFound(f"No system is named {name!r}.{hint}")
    return offered[name]


def connected(name: str, connection: Connection, loaded: object) -> SystemDefinition:
    connector = next(each for each in CONNECTORS.values() if getattr(connection, each.name, None))

    def build(inputs: SystemInputs) -> System:
        """Build the system, hiding the protected attributes that it has not declared."""
        if attributes := inputs.network.attributes:
            network = replace(inputs.network, attributes=attributes.visible(connection.reads))
            inputs = replace(inputs, network=network)
        own = connection.model_copy(update={"rerank": None})
        built = connector.build(name, own, loaded, inputs)
        if inputs.retriever is None:
            return built
        stages = inputs.retriever, cast(Scorer, built), connection.depth or 0
        return Reranked(inputs.network, *stages, Traits.declared(connection))

    return SystemDefinition(
        name,
        build,
        reads_text=Traits.declared(connection).reads_text,
        forms_teams=connection.forms_teams,
        consults_ranker=connection.needs_leader,
        connection=connection,
        remote=connector.remote,
        importable=isinstance(connection, Code) and loaded is None,
    )


def check_reach(tenant: Tenant, connection: Connection) -> None:
    if tenant.hosts is not None and isinstance(connection, Endpoint):
        from exes_platform.hosts import check_host

        check_host(connection.address, tenant.hosts, "system", "EXES_SYSTEM_HOSTS")


def version_of(connection: Connection) -> str:
    """A hash of the fields that identify the system. Credentials and limits do not affect it."""
    identity = connection.model_dump_json(include=connection.identity)
    return hashlib.sha256(identity.encode()).hexdigest()[:16]


@cache
def _parse_settings(text: str) -> dict[str, Connection]:
    if text == "{}":
        return {}
    try:
        return TypeAdapter(dict[str, Connection]).validate_json(text)
    except ValidationError as error:
        # Do not use the error's own text, which could include an auth header.
        raise BadInput(f"EXES_SYSTEMS is not valid. {describe_faults(error.errors())}") from None


def definitions_of(tenant: Tenant, ref: SystemRef) -> list[SystemDefinition]:
    """The definitions of the system and its dependencies, the system's own first."""
    offered = definitions(tenant, ref.network, tenant.store.catalogue(ref.network))
    return [definition_named(offered, part.name) for part in ref.parts()]


def open_system(tenant: Tenant, ref: SystemRef) -> System:
    parts = definitions_of(tenant, ref)
    stored = tenant.store.last_seen(ref.network).connections
    for part in parts:
        if part.connection and part.name in stored:
            check_reach(tenant, part.connection)

    apart = tenant.code_runs == "apart" and parts[0].importable

    def build() -> System:
        if apart:
            isolate = lazy("exes_platform.isolation.system:IsolatedSystem")
            return cast(System, isolate(tenant, ref, parts[0].connection))
        stored_as = ref.network, ref.network_version
        network = tenant.network(*stored_as)
        trainer = parts[0].trainer
        model = read_model(tenant, *stored_as, trainer, ref.version) if trainer else Bundle()
        ranker, retriever = (
            open_system(tenant, part) if part else None for part in (ref.ranker, ref.retriever)
        )
        place = stored_as, tenant.device, tenant.code_runs == "alone"
        inputs = SystemInputs(network, model, ranker, not ref.forms_teams, *place, retriever)
        return parts[0].build(inputs)

    # Credentials and limits do not change the version, so they must be in the cache key.
    settings = (part.connection.model_dump_json() for part in parts if part.connection)
    system = tenant.cached(ref.network, ref.network_version, (ref, *settings), build)
    if not apart:
        return system
    # Load outside `build`, which holds the tenant's lock.
    if tenant.routing is None:
        cast(Any, system).load()
        return system
    return cast(System, tenant.routing.place(system, ref, any(map(needs_device, parts))))


def needs_device(definition: SystemDefinition) -> bool:
    return isinstance(definition.connection, Code) and definition.connection.device != "cpu"


def stages_of(offered: Mapping[str, SystemDefinition], name: str) -> list[SystemDefinition]:
    """The system, the ranker that it re-ranks, and so on."""
    stages = [definition_named(offered, name)]
    while below := stages[-1].reranks:
        above = f"{stages[-1].name!r} re-ranks {below!r}"
        if below not in offered:
            raise NotFound(f"{above}, and no system has that name.{did_you_mean(below, offered)}")
        if below in (each.name for each in stages):
            raise BadInput(f"{above}, which leads back to it. Name another `rerank`.")
        if offered[below].forms_teams and not offered[below].also_ranks:
            raise BadInput(f"{above}, which forms teams and ranks nobody. Name a ranker.")
        stages.append(offered[below])
    return stages
