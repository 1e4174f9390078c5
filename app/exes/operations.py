"""What ExES does for one tenant. The Python API, the CLI, the gateway and workers all call this."""

from contextlib import suppress
from dataclasses import replace

from exes import connections as managing
from exes import listing, training
from exes.binding import Binding, bind, open_case
from exes.loading import Loader, pruner_version
from exes_client.errors import NotFound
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
from exes_client.schemas.common import Person, Question
from exes_client.schemas.connections import CheckRequest, CheckResult, Connection
from exes_client.schemas.explanations import Explanation, ExplanationRequest
from exes_client.schemas.export import NetworkExport
from exes_client.schemas.imports import ImportResult, UpdateRequest
from exes_client.schemas.search import SearchRequest, SearchResult
from exes_client.schemas.teams import TeamRequest, TeamResult
from exes_connectors.definitions import version_of
from exes_connectors.endpoint.export import export_network
from exes_core.case import Case
from exes_core.edits import EditTable
from exes_core.network import Network
from exes_core.progress import Progress
from exes_core.protocols import Pruner
from exes_core.resolving import describe_person, resolve_edits
from exes_ranker.service import search
from exes_teamformer.loading import default_former


class Operations:
    def __init__(self, loader: Loader) -> None:
        self.loader = loader
        self.store = loader.store

    def network(self, name: str, version: str | None = None) -> Network:
        return self.loader.network(name, self.store.catalogue(name).entry(version).version)

    def networks(self) -> list[NetworkInfo]:
        return [
            NetworkInfo(name=name, **dict(self.store.catalogue(name).entry()))
            for name in self.store.names()
        ]

    def versions(self, network: str) -> list[VersionInfo]:
        return [VersionInfo(**dict(entry)) for entry in self.store.catalogue(network).versions]

    def systems(self, network: str) -> list[SystemInfo]:
        catalogue = self.store.catalogue(network)
        entry = catalogue.entry()
        defaults = {entry.default_ranker, default_former(self.network(network))}
        versions = {name: model.version for name, model in entry.models.items()} | {
            name: version_of(connection)
            for name, connection in self.loader.connections(network, catalogue).items()
        }
        return [
            SystemInfo(
                name=name,
                kind="team_former" if blueprint.forms_teams else "ranker",
                ready=blueprint.trainer is None or name in entry.models,
                default=name in defaults,
                version=versions.get(name),
                stale=name in entry.models and entry.models[name].stale,
            )
            for name, blueprint in self.loader.blueprints(network, catalogue).items()
        ]

    def skills(self, network: str, page: PageRequest) -> SkillPage:
        return listing.skill_page(self.network(network), page)

    def people(self, network: str, page: PageRequest) -> PeoplePage:
        return listing.people_page(self.network(network), page)

    def person(self, network: str, person: str) -> Person:
        current = self.network(network)
        return describe_person(current, current.person(person))

    def names_of(self, network: str, person: str) -> list[str]:
        self.store.folder(network)
        names = set()
        for entry in self.versions(network) if network in self.store.names() else []:
            with suppress(NotFound, FileNotFoundError):  # Another erasure may be deleting it.
                stored = self.store.read_network(network, entry.version)
                if (number := stored.find_person(person)) is not None:
                    names.add(stored.person_names[number])
        return sorted(names)

    def case(self, network: str, question: Question) -> Case:
        return open_case(self.loader, bind(self.loader, network, question))

    def search(self, network: str, request: SearchRequest) -> SearchResult:
        return search(*self._what_if(network, request))

    def team(self, network: str, request: TeamRequest) -> TeamResult:
        from exes_teamformer.service import form_team

        return form_team(*self._what_if(network, request))

    def pin(self, request: ExplanationRequest) -> ExplanationRequest:
        provenance = self._bind_explanation(request).provenance
        pinned = {name: getattr(provenance, name) for name in ("system", "ranker", "versions")}
        return request.model_copy(update=pinned)

    def explanation_case(self, request: ExplanationRequest) -> tuple[Case, Pruner]:
        binding = self._bind_explanation(request)
        version = binding.provenance.versions.pruner or ""
        pruner = self.loader.pruner(request.network, binding.entry.version, version)
        return open_case(self.loader, binding), pruner

    def explain(self, request: ExplanationRequest, progress: Progress) -> Explanation:
        from exes_explainer import explain

        return explain(*self.explanation_case(request), request, progress)

    def check_training(self, network: str, request: TrainRequest) -> None:
        training.check_training(self.loader, network, request)

    def train(self, network: str, request: TrainRequest, progress: Progress) -> TrainResult:
        return training.train(self.loader, network, request, progress)

    def export(self, network: str, version: str | None) -> NetworkExport:
        version = self.store.catalogue(network).entry(version).version
        return export_network(self.loader.network(network, version), network, version)

    def connect(
        self, network: str, system: str, connection: Connection, loaded: object = None
    ) -> SystemInfo:
        managing.connect(self.loader, network, system, connection, loaded)
        return next(info for info in self.systems(network) if info.name == system)

    def disconnect(self, network: str, system: str) -> None:
        managing.disconnect(self.loader, network, system)

    def check(self, network: str, system: str, request: CheckRequest) -> CheckResult:
        return managing.check(self.loader, network, system, request)

    def update(
        self, network: str, request: UpdateRequest, progress: Progress, job: str | None = None
    ) -> ImportResult:
        from exes.importing import update_network

        return update_network(self.store, network, request, progress, job=job)

    def _what_if(
        self, network: str, request: SearchRequest | TeamRequest
    ) -> tuple[Case, EditTable]:
        case = self.case(network, request)
        return case, resolve_edits(case.network, case.inquiry.query, request.edits)

    def _bind_explanation(self, request: ExplanationRequest) -> Binding:
        from exes_explainer import check

        binding = bind(self.loader, request.network, request)
        check(binding.network, request)
        pruner = request.versions.pruner or pruner_version(binding.entry)
        versions = binding.provenance.versions.model_copy(update={"pruner": pruner})
        return replace(
            binding, provenance=binding.provenance.model_copy(update={"versions": versions})
        )
