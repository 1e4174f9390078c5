"""A user's own ranker or team former, and what checking it found."""

from typing import Annotated, Self

from pydantic import AnyHttpUrl, Field, StringConstraints, model_validator

from exes_client.schemas.common import (
    MAX_KEYWORDS,
    MAX_TEXT,
    Answer,
    Name,
    Operation,
    QuerySkill,
    Request,
)

MAX_TIMEOUT = 3600

Header = Annotated[
    str, StringConstraints(pattern=r"^[A-Za-z0-9-]+: *[!-~][ -~]*$", max_length=8000)
]


class Declarations(Request):
    """What the owner says of a system, however it is reached."""

    forms_teams: bool = False
    needs_leader: bool = Field(False, description="Without a leader, name the top-ranked person.")
    ignores: list[Operation] = Field([], description="Edits that cannot change its answer.")
    cheap: bool = Field(False, description="Hundreds of thousands of probes are affordable.")
    revision: Name | None = Field(None, description="Change it whenever the system changes.")


class Endpoint(Declarations):
    url: AnyHttpUrl
    auth_header: Header | None = Field(None, description="Such as `Authorization: Bearer ...`.")
    batch_size: int = Field(64, ge=1, le=100_000)
    concurrency: int = Field(4, ge=1, le=64)
    requests_per_second: float | None = Field(None, ge=0.01, le=1e6)
    timeout: float = Field(30, gt=0, le=MAX_TIMEOUT)
    retries: int = Field(3, ge=0, le=20)


class Code(Declarations):
    """Python that runs inside ExES, so the HTTP API never accepts one."""

    function: Name | None = None
    module: Name | None = None
    folder: str | None = Field(None, description="Searched after the installed packages.")
    batched: bool = False
    device: Name = "cpu"
    timeout: float = Field(300, gt=0, le=MAX_TIMEOUT)

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.function is None) == (self.module is None):
            raise ValueError("give exactly one of url, function and module")
        return self


Connection = Endpoint | Code


class CheckRequest(Request):
    query: list[Name | QuerySkill] | None = Field(
        None, max_length=MAX_KEYWORDS, description="By default, the two commonest skills."
    )
    text: str | None = Field(None, max_length=MAX_TEXT)
    seed: int = Field(0, ge=0, lt=2**32)


class Finding(Answer):
    check: str
    passed: bool
    detail: str


class CheckResult(Answer):
    network: str
    system: str
    passed: bool
    findings: list[Finding]
    seems_to_ignore: list[Operation] = []
    seconds_per_probe: float | None = None

    def rows(self) -> list[Finding]:
        return self.findings
