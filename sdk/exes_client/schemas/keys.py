"""API keys, and tokens for the people whom explanations are about."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from exes_client.schemas.common import Answer, Name, Request

Role = Literal["admin", "analyst"]
UNNAMED = "(unnamed)"
"""Stands for any colleague's id in what a subject is shown."""


class KeyRequest(Request):
    label: str = Field(pattern=r"^[^\x00-\x1f]{1,200}$", description="What it is for.")
    role: Role = Field("analyst", description="Only an admin can change data.")
    tenant: Name | None = Field(None, description="Admins of `default` may name another tenant.")


class KeyInfo(Answer):
    id: str
    tenant: str
    role: Role
    label: str
    created: datetime
    revoked: datetime | None


class NewKey(KeyInfo):
    key: str = Field(description="Shown this once: only its hash is stored.")


class KeyList(Answer):
    keys: list[KeyInfo]


class TokenRequest(Request):
    person: Name = Field(description="Their id.")
    minutes: float = Field(15, gt=0, le=24 * 60, description="How long the token works.")


class Token(Answer):
    id: str
    network: str
    person: str
    expires: datetime
    token: str = Field(description="Sent like a key. Shown this once: only its hash is stored.")
