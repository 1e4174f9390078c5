"""Load the newest networks and their kernels in the background, before anyone waits for them."""

import logging
from collections.abc import Callable
from itertools import product
from threading import Thread
from typing import get_args

from exes.operations import Operations
from exes_client.errors import ExesError
from exes_client.schemas.explanations import ExplanationRequest, Kind, Over
from exes_client.schemas.search import SearchRequest
from exes_client.schemas.teams import TeamRequest
from exes_core.progress import SILENT
from exes_platform.settings import Settings

_NETWORKS = 3
_BUDGET = 256
_KINDS: tuple[Kind, ...] = ("saliency", "counterfactual")

Tenants = Callable[[str], Operations]

log = logging.getLogger(__name__)


def warm_searches(settings: Settings, tenants: Tenants) -> None:
    _in_background(settings, tenants, [_search, _team])


def warm_everything(settings: Settings, tenants: Tenants) -> None:
    _in_background(settings, tenants, [_search, _explain, _team])


def _in_background(
    settings: Settings, tenants: Tenants, steps: list[Callable[[Operations, str], None]]
) -> None:
    def warm() -> None:
        catalogues = settings.home.glob("tenants/*/*/catalogue.json")
        newest = sorted(catalogues, key=lambda path: -path.stat().st_mtime)[:_NETWORKS]
        for step, path in product(steps, newest):
            try:
                step(tenants(path.parent.parent.name), path.parent.name)
            except ExesError as error:
                log.debug("Skipped a warm-up. %s", error)
        log.info("warm")

    if settings.warm:
        Thread(target=warm, name="exes-warm-up", daemon=True).start()


def _query(operations: Operations, network: str) -> list[str]:
    return operations.network(network).skill_names[:2]


def _search(operations: Operations, network: str) -> None:
    operations.search(network, SearchRequest(query=[*_query(operations, network)]))


def _team(operations: Operations, network: str) -> None:
    operations.team(network, TeamRequest(query=[*_query(operations, network)]))


def _explain(operations: Operations, network: str) -> None:
    """Only ever of the default ranker, which is built in: a user's own is never called unasked."""
    query = _query(operations, network)
    last = operations.search(network, SearchRequest(query=[*query])).results[-1:]
    for found, kind, over in product(last, _KINDS, get_args(Over)):
        request = ExplanationRequest(
            network=network,
            query=[*query],
            person=found.person,
            kind=kind,
            over=over,
            budget=_BUDGET,
        )
        operations.explain(request, SILENT)
