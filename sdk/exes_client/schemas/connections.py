"""A user's own ranker or team former, and what checking it found."""

import re
from typing import Annotated, ClassVar, Self

from pydantic import AnyHttpUrl, Field, JsonValue, StringConstraints, model_validator

from exes_client.schemas.common import MAX_TEXT, Answer, Name, Request, Skills, optional
from exes_client.schemas.edits import OperationName, Over
from exes_client.schemas.opensearch import MAX_TEMPLATE, IndexFields

MAX_TIMEOUT = 3600
MAX_DEPTH = 10_000
_USUAL_DEPTH = 100
_PROFILES_AT_ONCE = 512
_TAG_WITH_TEXT = re.compile(r"\{\{[#^&]?\s*(text|query)\s*\}\}|\}\}\s*(text|query)\s*\{\{/")

Header = Annotated[
    str, StringConstraints(pattern=r"^[A-Za-z0-9-]+: *[!-~][ -~]*$", max_length=8000)
]


class Declarations(Request):
    """What the owner declares about a system, for every kind of connection."""

    identity: ClassVar[set[str]] = {
        *("url", "scorer_url", "function", "module", "scorer", "folder"),
        *("forms_teams", "revision", "rerank", "depth", "asked_skills_only"),
        *(*IndexFields.model_fields, "template", "skills_repeated"),
    }
    """The fields that identify the system. Credentials and limits are left out."""

    forms_teams: bool = Field(False, description="It forms teams, and does not rank.")
    needs_leader: bool = Field(False, description="Without a leader, name the top-ranked person.")
    ignores: list[OperationName] = Field([], description="Edits that cannot change its answer.")
    families: list[Over] | None = Field(
        None,
        max_length=32,
        description="The edits that it can be sent. By default skills, query and collaborations, "
        "and for a scorer or a function that is not batched also the others.",
    )
    reads: list[Name] = Field([], max_length=100, description="The protected attributes it needs.")
    skills_only: bool = Field(False, description="It reads no text, so send it the text's skills.")
    cheap: bool = Field(False, description="Hundreds of thousands of probes are affordable.")
    revision: Name | None = Field(None, description="Change it whenever the system changes.")
    rerank: Name | None = optional("For a scorer: the system whose first people it orders.")
    depth: int | None = optional("How many it re-ranks. By default 100.", ge=1, le=MAX_DEPTH)
    asked_skills_only: bool | None = optional(
        "For a scorer: it reads nothing of a profile but its levels of the skills asked for."
    )

    @property
    def scores_profiles(self) -> bool:
        return any(getattr(self, name, None) for name in ("scorer", "scorer_url"))

    @property
    def sees_edited_records(self) -> bool:
        """Whether the system receives already edited data, and so need not apply edits itself."""
        return self.scores_profiles

    @model_validator(mode="after")
    def _only_scorers_rerank(self) -> Self:
        for name in ("rerank", "asked_skills_only"):
            if getattr(self, name) and not self.scores_profiles:
                raise ValueError(f"`{name}` is only for a scorer or a scorer_url")
        if self.depth and not self.rerank:
            raise ValueError("`depth` needs `rerank`, the system whose first people are re-ranked")
        if self.rerank:
            self.__dict__["depth"] = self.depth or _USUAL_DEPTH
        return self


class Endpoint(IndexFields, Declarations):
    url: AnyHttpUrl | None = optional("An endpoint that applies edits and ranks.")
    scorer_url: AnyHttpUrl | None = optional("An endpoint that scores profiles.")
    template: str | None = optional("The search's body, in mustache.", max_length=MAX_TEMPLATE)
    skills_repeated: bool | None = optional("A skill is written once for each level.")
    auth_header: Header | None = Field(None, description="Such as `Authorization: Bearer ...`.")
    batch_size: int = Field(
        64, ge=1, le=100_000, description="The most variants, or profiles, in one request."
    )
    concurrency: int = Field(4, ge=1, le=64, description="Requests at a time.")
    requests_per_second: float | None = Field(None, ge=0.01, le=1e6, description="At most.")
    timeout: float = Field(
        30, gt=0, le=MAX_TIMEOUT, description="Seconds. For code, by default 300."
    )
    retries: int = Field(3, ge=0, le=20, description="Retries after a transient failure.")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        _insist_on_one(self.url, self.scorer_url, self.opensearch)
        if self.opensearch:
            self.insist_on("template")
            self.__dict__["skills_only"] |= not _TAG_WITH_TEXT.search(self.template or "")
        else:
            self.refuse_any("template", "skills_repeated")
        if self.scorer_url and "batch_size" not in self.model_fields_set:
            self.__dict__["batch_size"] = _PROFILES_AT_ONCE
        return self

    @property
    def address(self) -> str:
        return str(self.url or self.scorer_url or self.opensearch)


class Code(Declarations):
    """Python code that runs inside ExES. For that reason the HTTP API never accepts it."""

    function: Name | None = Field(None, description="A Python function, or `module:name`.")
    module: Name | None = Field(None, description="A PyG module, or `module:name`.")
    scorer: Name | None = optional("A function that scores profiles, or `module:name`.")
    folder: str | None = Field(None, description="Searched after the installed packages.")
    batched: bool = Field(False, description="The function takes variants of edits.")
    device: Name = Field(
        "cpu", description="What it runs on. A cluster routes it to workers with that."
    )
    timeout: float = Field(300, gt=0, le=MAX_TIMEOUT)

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        _insist_on_one(self.function, self.module, self.scorer)
        return self

    @property
    def sees_edited_records(self) -> bool:
        return bool(self.scorer or (self.function and not self.batched))


def _insist_on_one(*sources: object) -> None:
    if sum(source is not None for source in sources) != 1:
        raise ValueError(
            "give exactly one of scorer, scorer_url, function, module and url, or opensearch"
        )


Connection = Endpoint | Code


class CheckRequest(Request):
    query: Skills | None = Field(None, description="By default, the two commonest skills.")
    text: str | None = Field(None, max_length=MAX_TEXT, description="Sent with the query.")
    context: JsonValue = Field(None, description="Sent with the query.")
    seed: int = Field(0, ge=0, lt=2**32, description="Seeds the sample of edits.")


class Finding(Answer):
    check: str
    passed: bool
    detail: str


class CheckResult(Answer):
    network: str
    system: str
    passed: bool
    findings: list[Finding]
    seems_to_ignore: list[OperationName] = []
    seconds_per_probe: float | None = None

    def rows(self) -> list[Finding]:
        return self.findings
