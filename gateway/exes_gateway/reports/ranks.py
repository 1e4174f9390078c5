"""Ranks further down than a result lists, for sizing people in a diagram."""

from collections.abc import Iterable
from typing import Protocol

from exes_client.errors import ExesError
from exes_client.schemas.catalogue import VersionInfo
from exes_client.schemas.common import Versions
from exes_client.schemas.explanations import Explanation
from exes_client.schemas.search import RankedPerson, SearchRequest, SearchResult
from exes_core.wording.summaries import Result
from exes_gateway.reports.people import people_drawn

_DEPTHS = (300, 20_000)


class Searcher(Protocol):
    def versions(self, network: str) -> list[VersionInfo]: ...

    def search(self, network: str, request: SearchRequest) -> SearchResult: ...


def search_deeper(
    backend: Searcher, network: str, request: SearchRequest, depth: int
) -> SearchResult:
    """The same search with `depth` as its k, or with everyone if they are fewer."""
    versions = backend.versions(network)
    asked = next((v for v in versions if v.version == request.versions.network), versions[-1])
    return backend.search(network, request.model_copy(update={"k": min(depth, asked.people)}))


def search_until(
    backend: Searcher, network: str, request: SearchRequest, wanted: Iterable[str]
) -> list[RankedPerson]:
    """Far enough down to find these people, within reason."""
    missing = set(wanted)
    for depth in _DEPTHS:
        found = search_deeper(backend, network, request, depth).results
        if len(found) < depth or missing <= {each.person for each in found}:
            break
    return found


def ranks_for(backend: Searcher, result: Result) -> dict[str, int]:
    """Empty unless a diagram needs them and the search can be repeated with the same outcome."""
    if not isinstance(result, Explanation) or not (wanted := people_drawn(result)):
        return {}
    pinned = result.versions
    system, version = (
        (result.ranker, pinned.ranker) if result.forms_teams else (result.system, pinned.system)
    )
    if system is None:
        return {}
    request = SearchRequest(
        query=result.query, system=system, versions=Versions(network=pinned.network, system=version)
    )
    try:
        found = search_until(backend, result.network, request, wanted)
    except ExesError:
        return {}
    # A result does not repeat its request's filters or text, which may have changed the ranking.
    same = [each.person for each in found[: len(result.picked)]] == result.picked
    return {each.person: each.rank for each in found} if same or result.forms_teams else {}
