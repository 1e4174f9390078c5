"""Admit a request for an explanation, and answer it."""

import time
from contextlib import suppress
from dataclasses import replace
from itertools import product

from exes_client.errors import NotFound, Unavailable
from exes_client.schemas.common import Provenance, validated
from exes_client.schemas.explanations import Explanation, ExplanationRequest
from exes_core.case import Case
from exes_core.edits import FAMILIES, TEXT
from exes_core.interrupts import Check, interruptible
from exes_core.progress import SILENT, Progress
from exes_core.pruner import Pruner
from exes_explainer.answering import answer, check
from exes_explainer.deadlines import first_answer
from exes_explainer.kinds.registry import KINDS
from exes_explainer.loading import IN_PROCESS, Sources
from exes_platform.cases import open_case, provenance_of
from exes_platform.directory import Directory
from exes_platform.systems import SYSTEMS, definitions
from exes_platform.tenants import Tenant
from exes_pruning.loading import PrunerRef, pruner_version

_WARM_BUDGET = 256
_LOOK_SECONDS = 1


def pin(tenant: Tenant, network: str, request: ExplanationRequest) -> ExplanationRequest:
    """Check a request without probing, and fix its system and versions for a later run."""
    used = provenance_of(tenant, network, request)
    check(tenant.network(network, used.versions.network), request)
    versions = _with_pruner(tenant, used, request).versions
    if asked := request.versions.network:  # If an erasure has changed its id, the answer says so.
        versions = versions.model_copy(update={"network": asked})
    return request.model_copy(
        update={"system": used.system, "ranker": used.ranker, "versions": versions}
    )


def explain(
    tenant: Tenant, request: ExplanationRequest, progress: Progress, sources: Sources = IN_PROCESS
) -> Explanation:
    with interruptible(_while_connected(tenant, request)):
        with first_answer(progress.until(request.deadline)):  # A ranker may be asked for a leader.
            case, pruner = open_question(tenant, request, sources)
        return answer(case, pruner, request, progress)


def _while_connected(tenant: Tenant, request: ExplanationRequest) -> Check:
    """Disconnecting a system stops the jobs that are asking it."""
    connected = {request.system, request.ranker} - {None, *SYSTEMS}
    looked = time.monotonic()

    def check(waiting: bool) -> None:
        nonlocal looked
        if connected and time.monotonic() - looked > _LOOK_SECONDS:
            looked = time.monotonic()
            with suppress(Unavailable):
                catalogue = tenant.store.catalogue(request.network)
                for name in connected - definitions(tenant, request.network, catalogue).keys():
                    raise NotFound(f"The system {name!r} was disconnected.")

    return check


def open_question(
    tenant: Tenant, request: ExplanationRequest, sources: Sources = IN_PROCESS
) -> tuple[Case, Pruner]:
    case = open_case(tenant, request.network, request, sources.system)
    check(case.network, request)
    used = _with_pruner(tenant, case.provenance, request)
    ref = PrunerRef(
        tenant.name, used.network, used.versions.network or "", used.versions.pruner or ""
    )
    return replace(case, provenance=used), sources.pruner(tenant, ref)


def _with_pruner(tenant: Tenant, used: Provenance, request: ExplanationRequest) -> Provenance:
    entry = tenant.store.last_seen(used.network).entry(used.versions.network)
    pruner = request.versions.pruner or pruner_version(entry)
    return used.model_copy(update={"versions": used.versions.model_copy(update={"pruner": pruner})})


def warm_explanations(tenant: Tenant, network: str, sources: Sources = IN_PROCESS) -> None:
    """Only ever of the default ranker, which is built in: a user's own is never called unasked."""
    stored = tenant.network(network)
    asked = {"network": network, "query": stored.skill_names[:2], "budget": _WARM_BUDGET}
    person = stored.person_ids[0]
    families = [
        name for name in FAMILIES if name in Directory(tenant).families(network) - {TEXT.name}
    ]
    for kind, over in product([kind for kind in KINDS.values() if kind.plain], families):
        request = validated(
            ExplanationRequest, asked | {"person": person, "kind": kind.name, "over": over}
        )
        person = [person, *explain(tenant, request, SILENT, sources).picked][-1]
    if stored.works:
        by_text = {
            "query": [],
            "text": stored.works.titles[0] or "a",
            "kind": "saliency",
            "over": "works",
        }
        explain(
            tenant,
            validated(ExplanationRequest, asked | by_text | {"person": person}),
            SILENT,
            sources,
        )
