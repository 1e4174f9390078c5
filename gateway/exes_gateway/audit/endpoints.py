"""The audit log of the caller's tenant."""

from typing import Annotated

from fastapi import Query

from exes_core.schemas.audit import AuditFilter, AuditPage
from exes_core.web.routing import feature_router
from exes_gateway.dependencies import Admin
from exes_gateway.waiting import from_database

router = feature_router("audit")


@router.get("/audit")
async def read_audit(wanted: Annotated[AuditFilter, Query()], admin: Admin) -> AuditPage:
    """Newest first. `person` and `pseudonym` also find the second person of a comparison."""
    return await from_database(admin.gateway.audit.page, admin.tenant, wanted)
