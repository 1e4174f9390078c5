"""Issue, list and revoke keys, and subjects' tokens."""

import time
from collections.abc import Callable
from functools import partial

from sqlalchemy import Connection

from exes_client.errors import Forbidden
from exes_client.schemas.keys import KeyList, KeyRequest, NewKey, Token, TokenRequest
from exes_gateway.async_database import from_database
from exes_gateway.callers import Admin, Analyst, Caller
from exes_gateway.keyring import Subject
from exes_platform.http.routing import feature_router
from exes_platform.privacy.audit import Actor
from exes_platform.privacy.erasures import again_if_overtaken

router = feature_router("keys")


@router.post("/keys", status_code=201)
async def issue_key(request: KeyRequest, admin: Admin) -> NewKey:
    tenant, keyring = request.tenant or admin.tenant, admin.gateway.keyring
    if tenant != admin.tenant and not admin.principal.is_operator:
        raise Forbidden("You can issue keys only for your own tenant. Leave `tenant` out.")
    return await from_database(keyring.issue, admin.principal, tenant, request.role, request.label)


@router.get("/keys")
async def list_keys(admin: Admin) -> KeyList:
    return KeyList(keys=await from_database(admin.gateway.keyring.visible_to, admin.principal))


@router.delete("/keys/{key_id}", status_code=204)
async def revoke_key(key_id: str, admin: Admin) -> None:
    """Revoke a key, and the tokens that it issued."""
    await from_database(admin.gateway.keyring.revoke, admin.principal, key_id)
    admin.gateway.keyring.forget()


@router.post("/networks/{network}/tokens", status_code=201)
def issue_token(network: str, request: TokenRequest, caller: Analyst) -> Token:
    """Issue a short-lived token with which one person sees explanations of themselves."""
    issue = partial(caller.gateway.keyring.issue_token, minutes=request.minutes)
    return issue_for(caller, network, request.person, issue)


@again_if_overtaken
def issue_for(
    caller: Caller, network: str, person: str, issue: Callable[[Connection, Actor, Subject], Token]
) -> Token:
    gateway, began = caller.gateway, time.monotonic()
    subject = Subject(network, caller.directory.person(network, person).person)
    with gateway.database.transaction() as connection:
        token = issue(connection, caller.principal, subject)
        gateway.erasures.refuse_if_overtaken(connection, caller.tenant, [network], began)
    return token


@router.delete("/tokens/{token_id}", status_code=204)
async def revoke_token(token_id: str, caller: Analyst) -> None:
    await from_database(caller.gateway.keyring.revoke_token, caller.principal, token_id)
    caller.gateway.keyring.forget()
