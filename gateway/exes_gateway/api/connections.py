"""Register and check a user's endpoint, and hand it the network that it is asked about."""

from typing import Annotated

from fastapi import Query

from exes_client.errors import Forbidden
from exes_client.schemas.catalogue import ExportRequest, NetworkExport, SystemInfo
from exes_client.schemas.connections import CheckRequest, CheckResult, Endpoint
from exes_connectors import service
from exes_connectors.service import SystemCheck
from exes_gateway.callers import Admin, Analyst
from exes_platform.http.routing import feature_router
from exes_platform.privacy.audit import Event

router = feature_router("connections")


@router.put("/networks/{network}/systems/{system}")
def connect(network: str, system: str, endpoint: Endpoint, admin: Admin) -> SystemInfo:
    """Connect a system by URL. Python code is connected on the command line or in settings."""
    connected = service.connect(admin.data, network, system, endpoint)
    admin.audit(Event("connection", network, details={"system": system}))
    return connected


@router.delete("/networks/{network}/systems/{system}", status_code=204)
def disconnect(network: str, system: str, admin: Admin) -> None:
    service.disconnect(admin.data, network, system)


@router.post("/networks/{network}/systems/{system}/checks")
def check(network: str, system: str, request: CheckRequest, admin: Admin) -> CheckResult:
    return admin.gateway.services.check_system(
        admin.data, network, SystemCheck(**dict(request), system=system)
    )


@router.get("/networks/{network}/versions/{version}/export")
def export(
    network: str, version: str, wanted: Annotated[ExportRequest, Query()], caller: Analyst
) -> NetworkExport:
    """People, skills, collaborations, works and attributes. `current` names the newest version."""
    if wanted.system is not None and caller.principal.role != "admin":
        raise Forbidden("Exporting what a system reads needs an admin key.")
    exported = caller.directory.export(network, version, wanted)
    details = {"versions": {"network": exported.version}} | wanted.model_dump(exclude_none=True)
    caller.audit(Event("export", network, details=details))
    return exported
