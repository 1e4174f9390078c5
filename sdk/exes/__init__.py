"""ExES explains expert search and team formation: why someone was picked, and what would change it.

Use `Workspace` in your own process, or `Client` against a server. Both have the same methods.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from exes.api.client import AsyncClient as AsyncClient
    from exes.api.client import Client as Client
    from exes.api.workspace import Workspace as Workspace
    from exes.connecting.hosting import endpoint as endpoint
    from exes.connecting.views import NetworkView as NetworkView
    from exes.connecting.views import Query as Query
    from exes.reporting import report as report
    from exes_core.errors import BadInput as BadInput
    from exes_core.errors import ExesError as ExesError
    from exes_core.errors import NotFound as NotFound
    from exes_core.errors import SystemFault as SystemFault
    from exes_core.progress import Progress as Progress
    from exes_core.schemas.explanations import Explanation as Explanation
    from exes_core.schemas.jobs import Job as Job
    from exes_core.schemas.search import SearchResult as SearchResult
    from exes_core.schemas.teams import TeamResult as TeamResult

# Loaded on first use, so that the command line and the client start without the numerical stack.
_HOMES = {
    "AsyncClient": "exes.api.client",
    "BadInput": "exes_core.errors",
    "Client": "exes.api.client",
    "ExesError": "exes_core.errors",
    "Explanation": "exes_core.schemas.explanations",
    "Job": "exes_core.schemas.jobs",
    "NetworkView": "exes.connecting.views",
    "NotFound": "exes_core.errors",
    "Progress": "exes_core.progress",
    "Query": "exes.connecting.views",
    "SearchResult": "exes_core.schemas.search",
    "SystemFault": "exes_core.errors",
    "TeamResult": "exes_core.schemas.teams",
    "Workspace": "exes.api.workspace",
    "endpoint": "exes.connecting.hosting",
    "report": "exes.reporting",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'exes' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
