"""Ranks further down than a result lists, for sizing people in a diagram."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from exes_client.errors import ExesError
from exes_client.schemas.common import Versions
from exes_client.schemas.explanations import Explanation
from exes_client.schemas.search import RankedPerson, SearchRequest, SearchResult
from exes_gateway.reports.diagrams import people_drawn
from exes_gateway.reports.figures import Result
from exes_platform.tenants import Tenant

_DEPTHS = (300, 20_000)


@dataclass(frozen=True)
class Ranks:
    tenant: Tenant
    search: Callable[[Tenant, str, SearchRequest], SearchResult]

    def deeper(self, network: str, request: SearchRequest, depth: int) -> SearchResult:
        """Repeat the search with k = `depth`, capped at the number of people."""
        asked = self.tenant.store.catalogue(network).entry(request.versions.network)
        return self.search(
            self.tenant, network, request.model_copy(update={"k": min(depth, asked.people)})
        )

    def until(
        self, network: str, request: SearchRequest, wanted: Iterable[str]
    ) -> list[RankedPerson]:
        """Search deeper until the wanted people are listed, or the depth limit is reached."""
        missing = set(wanted)
        for depth in _DEPTHS:
            found = self.deeper(network, request, depth).results
            if len(found) < depth or missing <= {each.person for each in found}:
                break
        return found

    def drawn_in(self, result: Result) -> dict[str, int]:
        """Ranks for the diagram. Empty if it has none, or the search cannot be reproduced."""
        if not isinstance(result, Explanation) or not (wanted := people_drawn(result)):
            return {}
        pinned = result.versions
        system, version = (
            (result.ranker, pinned.ranker) if result.forms_teams else (result.system, pinned.system)
        )
        if system is None:
            return {}
        request = SearchRequest(
            query=result.query,
            text=result.text,
            filters=result.filters or {},
            system=system,
            versions=Versions(network=pinned.network, system=version),
        )
        try:
            found = self.until(result.network, request, wanted)
        except ExesError:
            return {}
        # A result lacks its request's candidates and context, which may have changed the ranking.
        same = [each.person for each in found[: len(result.picked)]] == result.picked
        return {each.person: each.rank for each in found} if same or result.forms_teams else {}
