"""The methods that `Workspace`, `Client` and `AsyncClient` share.

`options` are the other fields of the HTTP request. One that is mistyped raises `BadInput`.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from exes.api.call import Call, HttpCall, given, path_of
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
from exes_client.schemas.common import QuerySkill, validated
from exes_client.schemas.connections import CheckRequest, CheckResult, Code, Endpoint
from exes_client.schemas.evaluation import EvaluationRequest, EvaluationResult
from exes_client.schemas.explanations import Explanation, ExplanationRequest, Kind, Over
from exes_client.schemas.export import NetworkExport
from exes_client.schemas.imports import ImportOptions, ImportResult, UpdateRequest
from exes_client.schemas.listings import NetworkList, SystemList, VersionList
from exes_client.schemas.search import SearchRequest, SearchResult
from exes_client.schemas.teams import TeamRequest, TeamResult
from exes_core.progress import Progress

if TYPE_CHECKING:
    from exes.operations import Operations

Skills = Sequence[str | QuerySkill | Mapping[str, Any]]


def networks() -> Call[list[NetworkInfo]]:
    """Each network, at its current version."""
    http = HttpCall("GET", path_of("networks"), lambda reply: NetworkList(**reply).networks)
    return Call(lambda operations, _: operations.networks(), http)


def versions(network: str) -> Call[list[VersionInfo]]:
    """Oldest first; the last is current."""
    path = path_of("networks", network, "versions")
    http = HttpCall("GET", path, lambda reply: VersionList(**reply).versions)
    return Call(lambda operations, _: operations.versions(network), http)


def systems(network: str) -> Call[list[SystemInfo]]:
    """The rankers and team formers, built in and connected."""
    path = path_of("networks", network, "systems")
    http = HttpCall("GET", path, lambda reply: SystemList(**reply).systems)
    return Call(lambda operations, _: operations.systems(network), http)


def skills(network: str, **options: Any) -> Call[SkillPage]:
    """A page of skills. Options: `limit`, `after`, `contains`."""
    page = validated(PageRequest, given(options))
    http = HttpCall("GET", path_of("networks", network, "skills"), SkillPage.model_validate, page)
    return Call(lambda operations, _: operations.skills(network, page), http)


def people(network: str, **options: Any) -> Call[PeoplePage]:
    """A page of people. Options: `limit`, `after`, `contains`."""
    page = validated(PageRequest, given(options))
    http = HttpCall("GET", path_of("networks", network, "people"), PeoplePage.model_validate, page)
    return Call(lambda operations, _: operations.people(network, page), http)


def export(network: str, version: str | None = None) -> Call[NetworkExport]:
    """A version's people, skills and collaborations."""
    path = path_of("networks", network, "versions", version or "current", "export")
    http = HttpCall("GET", path, NetworkExport.model_validate)
    return Call(lambda operations, _: operations.export(network, version), http)


def search(
    network: str, query: Skills, *, k: int | None = None, system: str | None = None, **options: Any
) -> Call[SearchResult]:
    """The top k for a query; with `edits`, as a what-if."""
    request = validated(SearchRequest, given(options, query=query, k=k, system=system))
    path = path_of("networks", network, "search")
    http = HttpCall("POST", path, SearchResult.model_validate, request)
    return Call(lambda operations, _: operations.search(network, request), http)


def team(
    network: str,
    query: Skills,
    *,
    leader: str | None = None,
    system: str | None = None,
    **options: Any,
) -> Call[TeamResult]:
    """A team for a query; with `edits`, as a what-if."""
    request = validated(TeamRequest, given(options, query=query, leader=leader, system=system))
    path = path_of("networks", network, "teams")
    http = HttpCall("POST", path, TeamResult.model_validate, request)
    return Call(lambda operations, _: operations.team(network, request), http)


def explain(
    network: str,
    query: Skills,
    person: str | None,
    kind: Kind,
    over: Over | Sequence[Over] | None = None,
    *,
    k: int | None = None,
    system: str | None = None,
    **options: Any,
) -> Call[Explanation]:
    """Why the person was or was not picked, or what would change that."""
    subject = {"network": network, "query": query, "person": person, "kind": kind, "over": over}
    request = validated(ExplanationRequest, given(options, **subject, k=k, system=system))
    http = HttpCall("POST", path_of("explanations"), Explanation.model_validate, request, True)
    return Call(lambda operations, progress: operations.explain(request, progress), http)


def train(
    network: str, system: str | None = None, *, seed: int = 0, **settings: Any
) -> Call[TrainResult]:
    """Train one model with its `settings`, or all that the defaults need."""
    request = validated(TrainRequest, {"system": system, "seed": seed, "options": settings})
    path = path_of("networks", network, "trainings")
    http = HttpCall("POST", path, TrainResult.model_validate, request, True)
    return Call(lambda operations, progress: operations.train(network, request, progress), http)


def import_network(network: str, *sources: Any, **options: Any) -> Call[ImportResult]:
    """Make a new version from files, folders, pandas frames or networkx graphs."""
    request = validated(ImportOptions, given(options))

    def in_process(operations: "Operations", progress: Progress) -> ImportResult:
        from exes import importing

        return importing.import_network(operations.store, network, sources, request, progress)

    path = path_of("networks", network, "imports")
    return Call(
        in_process, HttpCall("POST", path, ImportResult.model_validate, request, True, sources)
    )


def update(network: str, **changes: Any) -> Call[ImportResult]:
    """Make a new version by `add_people`, `remove_skills`, `add_works` and the like."""
    request = validated(UpdateRequest, changes)
    path = path_of("networks", network, "updates")
    http = HttpCall("POST", path, ImportResult.model_validate, request, True)
    return Call(lambda operations, progress: operations.update(network, request, progress), http)


def connect(
    network: str,
    system: str,
    *,
    url: str | None = None,
    function: str | Callable[..., Any] | None = None,
    module: str | Callable[..., Any] | None = None,
    **options: Any,
) -> Call[SystemInfo]:
    """Connect your own system. Code named by import path is stored; an object is not."""
    sources = given({}, url=url, function=function, module=module)
    if url is not None:
        endpoint = validated(Endpoint, sources | options)
        path = path_of("networks", network, "systems", system)
        http = HttpCall("PUT", path, SystemInfo.model_validate, endpoint)
        return Call(lambda operations, _: operations.connect(network, system, endpoint), http)
    loaded = next((source for source in sources.values() if not isinstance(source, str)), None)
    names = {key: s if isinstance(s, str) else f"<object {id(s)}>" for key, s in sources.items()}
    code = validated(Code, names | options)
    return Call(
        lambda operations, _: operations.connect(network, system, code, loaded),
        "A server takes only a `url`. Serve the function with `exes.endpoint`, or run "
        "`exes connect` on the server.",
    )


def disconnect(network: str, system: str) -> Call[None]:
    """Forget a connected system."""
    http = HttpCall("DELETE", path_of("networks", network, "systems", system), lambda _: None)
    return Call(lambda operations, _: operations.disconnect(network, system), http)


def check(network: str, system: str, **options: Any) -> Call[CheckResult]:
    """Test that a system can be explained. Options: `query`, `text`, `seed`."""
    request = validated(CheckRequest, given(options))
    path = path_of("networks", network, "systems", system, "checks")
    http = HttpCall("POST", path, CheckResult.model_validate, request)
    return Call(lambda operations, _: operations.check(network, system, request), http)


def evaluate(network: str, **options: Any) -> Call[EvaluationResult]:
    """Measure rankers and team formers on held-out works."""
    request = validated(EvaluationRequest, given(options))

    def in_process(operations: "Operations", progress: Progress) -> EvaluationResult:
        from exes import evaluation

        return evaluation.evaluate(operations.loader, network, request, progress)

    return Call(in_process, "A server does not evaluate. Run `exes evaluate` there.")
