"""Settings of servers and workers. Each is read from `EXES_<NAME>` in the environment."""

import base64
import os
import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, SecretStr, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from exes_client.errors import BadInput, Unavailable
from exes_platform.storage.names import default_home

MEBIBYTE = 2**20
_ORIGIN = re.compile(r"https?://[a-z0-9-]+(\.[a-z0-9-]+)*(:\d{1,5})?/?")
_DEFAULT_PORT = re.compile(r"^(https:.*):443$|^(http:.*):80$")


def webhook_key(secret: str) -> bytes:
    """Standard Webhooks writes a key as `whsec_` and base64. Any other secret is the key itself."""
    if not secret.startswith("whsec_"):
        return secret.encode()
    try:
        return base64.b64decode(secret.removeprefix("whsec_").rstrip("=") + "==")
    except ValueError:
        raise ValueError("After `whsec_`, EXES_WEBHOOK_SECRET must be base64") from None


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="EXES_", env_ignore_empty=True)

    home: Path = Field(default_factory=default_home)
    api_key: SecretStr | None = None
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "INFO"
    warm: bool = True

    job_threads: int = Field(2, ge=1)
    queue_limit: int = Field(10_000, ge=1)
    subject_questions: int = Field(40, ge=0)
    deadline_seconds: float = Field(600, gt=0)
    lease_seconds: float = Field(15, ge=1)
    max_crashes: int = Field(4, ge=1)
    retention_days: float = Field(7, gt=0)
    audit_days: float = Field(365, gt=0)
    max_body_bytes: int = Field(32 * MEBIBYTE, ge=1)
    max_upload_bytes: int = Field(2048 * MEBIBYTE, ge=1)

    webhook_hosts: Annotated[list[str], NoDecode] = []
    system_hosts: Annotated[list[str], NoDecode] = []
    webhook_secret: SecretStr | None = None
    card_origins: Annotated[list[str], NoDecode] = []

    database_url: SecretStr | None = None
    redis_url: SecretStr | None = None
    service_token: SecretStr | None = Field(None, min_length=16)
    ranker_url: str | None = None
    teamformer_url: str | None = None
    pruning_url: str | None = None
    explainer_url: str | None = None
    probe_queue: Literal["probes", "gpu-probes"] = "probes"
    fan_out_seconds: float = Field(0.04, ge=0)
    device: str = "cuda"

    @field_validator("home")
    @classmethod
    def _expand(cls, home: Path) -> Path:
        return home.expanduser()

    @field_validator("webhook_hosts", "system_hosts", "card_origins", mode="before")
    @classmethod
    def _split(cls, hosts: str | list[str]) -> list[str]:
        return hosts.lower().replace(",", " ").split() if isinstance(hosts, str) else hosts

    @field_validator("card_origins")
    @classmethod
    def _as_browsers_write_them(cls, origins: list[str]) -> list[str]:
        """Validate origins strictly: a wildcard in the CSP would let any site frame the card."""
        for origin in origins:
            if not _ORIGIN.fullmatch(origin):
                raise ValueError(f"{origin!r} is no origin. Write it as https://hr.example.com")
        return [_DEFAULT_PORT.sub(r"\1\2", origin.rstrip("/")) for origin in origins]

    @model_validator(mode="after")
    def _webhooks_are_signed(self) -> Self:
        if self.webhook_hosts and self.webhook_secret is None:
            raise ValueError("EXES_WEBHOOK_HOSTS needs EXES_WEBHOOK_SECRET, to sign with")
        if self.webhook_secret:
            webhook_key(self.webhook_secret.get_secret_value())
        return self

    @classmethod
    def from_environment(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            fault = error.errors()[0]
            place = f"EXES_{str(fault['loc'][0]).upper()}: " if fault["loc"] else ""
            raise BadInput(f"{place}{fault['msg'].removeprefix('Value error, ')}.") from None

    def required(self, name: str) -> str:
        """Read a setting that is optional when embedded but required in a cluster."""
        value = getattr(self, name)
        if value is None:
            raise BadInput(f"Set EXES_{name.upper()}: this part of the cluster needs it.")
        return value.get_secret_value() if isinstance(value, SecretStr) else str(value)


def check_writable(home: Path) -> None:
    """Fail at start-up, not on the first request: every process writes a cache in the home."""
    nearest = next(folder for folder in (home, *home.absolute().parents) if folder.exists())
    if not os.access(nearest, os.R_OK | os.W_OK | os.X_OK):
        raise Unavailable(f"This user, {os.getuid()}, cannot write to EXES_HOME. Change its owner.")
