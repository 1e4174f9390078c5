"""The ExES client: requests, results and errors, and the HTTP clients that carry them."""

from exes_client.client import AsyncClient, Client
from exes_client.errors import BadInput, ExesError, NotFound, SystemFault
from exes_client.schemas.explanations import Explanation
from exes_client.schemas.jobs import Job
from exes_client.schemas.search import SearchResult
from exes_client.schemas.teams import TeamResult

__all__ = [
    "AsyncClient",
    "BadInput",
    "Client",
    "ExesError",
    "Explanation",
    "Job",
    "NotFound",
    "SearchResult",
    "SystemFault",
    "TeamResult",
]
