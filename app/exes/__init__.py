"""ExES explains expert search and team formation: why someone was picked, and what would change it.

Use `Workspace` in your own process, or `Client` against a server. Both have the same methods.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from exes.reporting import report as report
    from exes.workspace import Workspace as Workspace
    from exes_client.client import AsyncClient as AsyncClient
    from exes_client.client import Client as Client
    from exes_client.errors import BadInput as BadInput
    from exes_client.errors import ExesError as ExesError
    from exes_client.errors import NotFound as NotFound
    from exes_client.errors import SystemFault as SystemFault
    from exes_client.schemas.explanations import Explanation as Explanation
    from exes_client.schemas.jobs import Job as Job
    from exes_client.schemas.reviews import Review as Review
    from exes_client.schemas.search import SearchResult as SearchResult
    from exes_client.schemas.teams import TeamResult as TeamResult
    from exes_connectors.endpoint.hosting import endpoint as endpoint
    from exes_connectors.scorer.profiles import Profile as Profile
    from exes_connectors.views import NetworkView as NetworkView
    from exes_connectors.views import Query as Query
    from exes_core.progress import Progress as Progress

# Loaded on first use, so that the command line and the client start without the numerical stack.
_HOMES = {
    "AsyncClient": "exes_client.client",
    "BadInput": "exes_client.errors",
    "Client": "exes_client.client",
    "ExesError": "exes_client.errors",
    "Explanation": "exes_client.schemas.explanations",
    "Job": "exes_client.schemas.jobs",
    "NetworkView": "exes_connectors.views",
    "NotFound": "exes_client.errors",
    "Profile": "exes_connectors.scorer.profiles",
    "Progress": "exes_core.progress",
    "Query": "exes_connectors.views",
    "Review": "exes_client.schemas.reviews",
    "SearchResult": "exes_client.schemas.search",
    "SystemFault": "exes_client.errors",
    "TeamResult": "exes_client.schemas.teams",
    "Workspace": "exes.workspace",
    "endpoint": "exes_connectors.endpoint.hosting",
    "report": "exes.reporting",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'exes' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
