"""Erasure, and what only a server has: keys, subjects' tokens and the audit log."""

from typing import TYPE_CHECKING, Any

from exes.api.call import Call, HttpCall, given, path_of
from exes_client.schemas.audit import AuditFilter, AuditPage
from exes_client.schemas.common import validated
from exes_client.schemas.erasure import ErasureRequest, ErasureResult
from exes_client.schemas.keys import KeyInfo, KeyList, KeyRequest, NewKey, Role, Token, TokenRequest
from exes_core.progress import Progress

if TYPE_CHECKING:
    from exes.operations import Operations


def erase(network: str, person: str) -> Call[ErasureResult]:
    """Remove a person, every older version of the network, and every job that mentions them."""
    request = validated(ErasureRequest, {"person": person})

    def in_process(operations: "Operations", progress: Progress) -> ErasureResult:
        from exes import erasing

        return erasing.erase(operations, network, person, progress)

    path = path_of("networks", network, "erasures")
    return Call(in_process, HttpCall("POST", path, ErasureResult.model_validate, request, True))


def issue_key(label: str, role: Role = "analyst", *, tenant: str | None = None) -> HttpCall[NewKey]:
    """A key, shown this once. An admin of `default` starts a `tenant` by issuing its first."""
    request = validated(KeyRequest, {"label": label, "role": role, "tenant": tenant})
    return HttpCall("POST", path_of("keys"), NewKey.model_validate, request)


def list_keys() -> HttpCall[list[KeyInfo]]:
    """Oldest first, revoked ones included."""
    return HttpCall("GET", path_of("keys"), lambda reply: KeyList(**reply).keys)


def revoke_key(key_id: str) -> HttpCall[None]:
    """Revoke a key, and the tokens that it issued."""
    return HttpCall("DELETE", path_of("keys", key_id), lambda _: None)


def issue_token(network: str, person: str, *, minutes: float | None = None) -> HttpCall[Token]:
    """A token with which one person sees explanations of themselves, by default for 15 minutes."""
    request = validated(TokenRequest, given({}, person=person, minutes=minutes))
    return HttpCall("POST", path_of("networks", network, "tokens"), Token.model_validate, request)


def revoke_token(token_id: str) -> HttpCall[None]:
    """End a subject's token before it expires."""
    return HttpCall("DELETE", path_of("tokens", token_id), lambda _: None)


def audit(**options: Any) -> HttpCall[AuditPage]:
    """Newest first. Options: `person`, `pseudonym`, `network`, `action`, `key_id`, `limit`,
    `after`."""
    wanted = validated(AuditFilter, given(options))
    return HttpCall("GET", path_of("audit"), AuditPage.model_validate, wanted)
