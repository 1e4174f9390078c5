"""The audit log of the caller's tenant."""

from typing import Annotated

from fastapi import Query

from exes_client.schemas.audit import AuditFilter, AuditPage
from exes_gateway.async_database import from_database
from exes_gateway.callers import Admin
from exes_platform.http.routing import feature_router

router = feature_router("audit")


@router.get("/audit")
async def read_audit(wanted: Annotated[AuditFilter, Query()], admin: Admin) -> AuditPage:
    """List audit entries, newest first.

    `person` and `pseudonym` also match the second person of a comparison.
    """
    return await from_database(admin.gateway.audit.page, admin.tenant, wanted)
