"""The ExES client: requests, results and errors, and the HTTP clients that carry them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from exes_client.errors import BadInput, ExesError, NotFound, SystemFault
from exes_client.schemas.explanations import Explanation
from exes_client.schemas.jobs import Job
from exes_client.schemas.reviews import Review
from exes_client.schemas.search import SearchResult
from exes_client.schemas.teams import TeamResult

if TYPE_CHECKING:
    from exes_client.client import AsyncClient, Client

__all__ = [
    "AsyncClient",
    "BadInput",
    "Client",
    "ExesError",
    "Explanation",
    "Job",
    "NotFound",
    "Review",
    "SearchResult",
    "SystemFault",
    "TeamResult",
]


def __getattr__(name: str) -> Any:
    """Import the clients on first use, so that code using only the schemas does not load httpx."""
    if name not in __all__:
        raise AttributeError(f"module 'exes_client' has no attribute {name!r}")
    return getattr(import_module("exes_client.client"), name)
