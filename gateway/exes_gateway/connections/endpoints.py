"""Register and check a user's endpoint, and hand it the network that it is asked about."""

from exes_client.schemas.catalogue import SystemInfo
from exes_client.schemas.connections import CheckRequest, CheckResult, Endpoint
from exes_client.schemas.export import NetworkExport
from exes_gateway.callers import Admin, Analyst
from exes_platform.http.routing import feature_router

router = feature_router("connections")


@router.put("/networks/{network}/systems/{system}")
def connect(network: str, system: str, endpoint: Endpoint, admin: Admin) -> SystemInfo:
    """Only a URL. Python code is connected on the command line or in settings."""
    connected = admin.backend.connect(network, system, endpoint)
    admin.note("connection", network, {"system": system})
    return connected


@router.delete("/networks/{network}/systems/{system}", status_code=204)
def disconnect(network: str, system: str, admin: Admin) -> None:
    admin.backend.disconnect(network, system)


@router.post("/networks/{network}/systems/{system}/checks")
def check(network: str, system: str, request: CheckRequest, admin: Admin) -> CheckResult:
    return admin.backend.check(network, system, request)


@router.get("/networks/{network}/versions/{version}/export")
def export(network: str, version: str, caller: Analyst) -> NetworkExport:
    """People, skills and collaborations. `current` names the newest version."""
    exported = caller.backend.export(network, None if version == "current" else version)
    caller.note("export", network, {"versions": {"network": exported.version}})
    return exported
