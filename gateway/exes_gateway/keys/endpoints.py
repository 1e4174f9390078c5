"""Issue, list and revoke keys."""

from exes_core.errors import Forbidden
from exes_core.schemas.keys import KeyList, KeyRequest, NewKey
from exes_core.web.routing import feature_router
from exes_gateway.dependencies import Admin
from exes_gateway.waiting import from_database

router = feature_router("keys")


@router.post("/keys", status_code=201)
async def issue_key(request: KeyRequest, admin: Admin) -> NewKey:
    tenant = request.tenant or admin.tenant
    if tenant != admin.tenant and not admin.principal.is_operator:
        raise Forbidden("You can issue keys only for your own tenant. Leave `tenant` out.")
    return await from_database(admin.gateway.keyring.issue, tenant, request.role, request.label)


@router.get("/keys")
async def list_keys(admin: Admin) -> KeyList:
    return KeyList(keys=await from_database(admin.gateway.keyring.visible_to, admin.principal))


@router.delete("/keys/{key_id}", status_code=204)
async def revoke_key(key_id: str, admin: Admin) -> None:
    await admin.gateway.keyring.revoke(admin.principal, key_id)
