"""Who may call each route, and how much they may send. Both are checked before the body is read."""

from fastapi import Request
from fastapi.routing import APIRoute

from exes_gateway.callers import check_role
from exes_gateway.keyring import Principal
from exes_platform.http.turns import LARGE_BYTES, Allowance
from exes_platform.settings import Settings
from exes_platform.time_sharing import note_serving

_STRANGERS_BYTES = 2**16
_SUBJECTS_BYTES = 2**18
_LISTING_PEOPLE = {"search", "form_team", "explain", "explain_many", "update"}
_UPLOADING = {"import_files", "preview_files", "review", "estimate_review"}
_ONLY_WAITING = {"read_job"}


def allowance_for(settings: Settings, route: APIRoute, request: Request) -> Allowance:
    principal: Principal | None = request.scope.get("user")
    if principal is None:
        return Allowance(_STRANGERS_BYTES)
    check_role(route.dependant, principal)
    if route.name not in _ONLY_WAITING:
        note_serving(principal.tenant)
    if uploading := route.name in _UPLOADING:
        limit = settings.max_upload_bytes
    elif principal.subject:
        limit = min(_SUBJECTS_BYTES, settings.max_body_bytes)
    else:
        limit = settings.max_body_bytes
        limit = limit if route.name in _LISTING_PEOPLE else min(LARGE_BYTES, limit)
    if route.name in _ONLY_WAITING:
        return Allowance(limit)
    return Allowance(limit, principal.tenant, principal.key_id, paced=not uploading)
