"""All that the gateway and job workers may ask of one tenant's networks."""

from typing import Protocol

from exes_core.progress import Progress
from exes_core.schemas.catalogue import (
    NetworkInfo,
    PageRequest,
    PeoplePage,
    SkillPage,
    SystemInfo,
    TrainRequest,
    TrainResult,
    VersionInfo,
)
from exes_core.schemas.explanations import Explanation, ExplanationRequest
from exes_core.schemas.search import SearchRequest, SearchResult
from exes_core.schemas.teams import TeamRequest, TeamResult


class Backend(Protocol):
    def networks(self) -> list[NetworkInfo]: ...

    def versions(self, network: str) -> list[VersionInfo]: ...

    def systems(self, network: str) -> list[SystemInfo]: ...

    def skills(self, network: str, page: PageRequest) -> SkillPage: ...

    def people(self, network: str, page: PageRequest) -> PeoplePage: ...

    def search(self, network: str, request: SearchRequest) -> SearchResult: ...

    def team(self, network: str, request: TeamRequest) -> TeamResult: ...

    def pin(self, request: ExplanationRequest) -> ExplanationRequest:
        """Check a request without probing, and fix its system and versions for a later run."""

    def explain(self, request: ExplanationRequest, progress: Progress) -> Explanation: ...

    def train(self, network: str, request: TrainRequest, progress: Progress) -> TrainResult: ...
