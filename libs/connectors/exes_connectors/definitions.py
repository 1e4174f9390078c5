"""Turn a stored connection into a system."""

import hashlib
import os
from functools import cache, partial

from pydantic import TypeAdapter, ValidationError

from exes_client.errors import BadInput
from exes_client.schemas.connections import Code, Connection, Endpoint
from exes_client.schemas.faults import describe_faults
from exes_core.bundle import Bundle
from exes_core.definitions import Blueprint
from exes_core.edits import Op
from exes_core.network import Network
from exes_core.protocols import Ranker, System, Traits

_IDENTITY = {"url", "function", "module", "folder", "forms_teams", "revision"}


def version_of(connection: Connection) -> str:
    """Changes with which system is meant, not with credentials or limits."""
    return hashlib.sha256(connection.model_dump_json(include=_IDENTITY).encode()).hexdigest()[:16]


def connections_in_settings() -> dict[str, Connection]:
    """`EXES_SYSTEMS`: a JSON object of connections by name, offered on every network."""
    return _parse_settings(os.environ.get("EXES_SYSTEMS") or "{}")


@cache
def _parse_settings(text: str) -> dict[str, Connection]:
    if text == "{}":
        return {}
    try:
        return TypeAdapter(dict[str, Connection]).validate_json(text)
    except ValidationError as error:
        # Not the error's own text, which would repeat an auth header.
        raise BadInput(f"EXES_SYSTEMS is not valid. {describe_faults(error.errors())}") from None


def blueprint_of(name: str, connection: Connection, loaded: object = None) -> Blueprint:
    """`loaded` is the function or module itself, where it was handed over as an object."""
    return Blueprint(
        build=partial(_build, name, connection, loaded),
        forms_teams=connection.forms_teams,
        consults_ranker=connection.needs_leader,
        reach=partial(_reach, name, connection) if isinstance(connection, Endpoint) else None,
    )


def _traits(connection: Connection) -> Traits:
    return Traits(
        forms_teams=connection.forms_teams,
        responds_to=frozenset(op for op in Op if op.label not in connection.ignores),
        cheap=connection.cheap,
        needs_leader=connection.needs_leader,
        reads_text=True,
    )


def _build(
    name: str,
    code: Connection,
    loaded: object,
    network: Network,
    model: Bundle | None,
    ranker: Ranker | None,
) -> System:
    from exes_connectors.function.system import FunctionSystem, import_object

    if not isinstance(code, Code):
        raise BadInput(f"{name!r} runs elsewhere, so it can be asked only about a stored network.")
    if loaded is None:
        loaded = import_object(code.function or code.module or "", code.folder)
    if code.module is None:
        return FunctionSystem(name, _traits(code), network, loaded, code.batched, code.timeout)
    from exes_connectors.pyg.system import ModuleSystem

    return ModuleSystem(name, _traits(code), network, loaded, code.device, code.timeout)


def _reach(
    name: str, endpoint: Endpoint, network: Network, network_name: str, version: str
) -> System:
    from exes_connectors.endpoint.system import EndpointSystem

    return EndpointSystem(name, _traits(endpoint), network, endpoint, network_name, version)
