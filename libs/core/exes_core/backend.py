"""All that the gateway and job workers may ask of one tenant's networks."""

from collections.abc import Callable
from typing import Protocol

from exes_client.schemas.catalogue import (
    NetworkInfo,
    PageRequest,
    PeoplePage,
    SkillPage,
    SystemInfo,
    TrainRequest,
    TrainResult,
    VersionInfo,
)
from exes_client.schemas.common import Person
from exes_client.schemas.connections import CheckRequest, CheckResult, Endpoint
from exes_client.schemas.explanations import Explanation, ExplanationRequest
from exes_client.schemas.export import NetworkExport
from exes_client.schemas.imports import ImportOptions, ImportResult, UpdateRequest
from exes_client.schemas.search import SearchRequest, SearchResult
from exes_client.schemas.teams import TeamRequest, TeamResult
from exes_core.progress import Progress


class Backend(Protocol):
    def networks(self) -> list[NetworkInfo]: ...

    def versions(self, network: str) -> list[VersionInfo]: ...

    def systems(self, network: str) -> list[SystemInfo]: ...

    def skills(self, network: str, page: PageRequest) -> SkillPage: ...

    def people(self, network: str, page: PageRequest) -> PeoplePage: ...

    def person(self, network: str, person: str) -> Person:
        """In the current version."""

    def names_of(self, network: str, person: str) -> list[str]:
        """The names that this id has in any stored version. Empty if none has it."""

    def search(self, network: str, request: SearchRequest) -> SearchResult: ...

    def team(self, network: str, request: TeamRequest) -> TeamResult: ...

    def pin(self, request: ExplanationRequest) -> ExplanationRequest:
        """Check a request without probing, and fix its system and versions for a later run."""

    def explain(self, request: ExplanationRequest, progress: Progress) -> Explanation: ...

    def check_training(self, network: str, request: TrainRequest) -> None:
        """Refuse at once what could only fail later."""

    def train(self, network: str, request: TrainRequest, progress: Progress) -> TrainResult: ...

    def import_upload(
        self, network: str, upload: str, options: ImportOptions, progress: Progress, job: str
    ) -> ImportResult:
        """Import the files that `Uploads` holds under this id."""

    def update(
        self, network: str, request: UpdateRequest, progress: Progress, job: str
    ) -> ImportResult:
        """Applied once, however often its job runs."""

    def export(self, network: str, version: str | None) -> NetworkExport: ...

    def connect(self, network: str, system: str, connection: Endpoint) -> SystemInfo: ...

    def disconnect(self, network: str, system: str) -> None: ...

    def check(self, network: str, system: str, request: CheckRequest) -> CheckResult: ...


Backends = Callable[[str], Backend]
"""A tenant's backend, by the tenant's name."""
