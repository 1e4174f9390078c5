"""Settle which network version and system a request is put to, and resolve it against them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from exes_client.errors import BadInput, Conflict, NotTrained
from exes_client.schemas.common import Provenance, QueryRequest, TeamQuery, Versions
from exes_client.schemas.teams import TeamRequest
from exes_core.case import Case
from exes_core.definitions import SystemDefinition
from exes_core.edits import EditSets
from exes_core.inquiry import Inquiry
from exes_core.network import Network
from exes_core.probes import Probes
from exes_core.resolving import resolve_eligible, resolve_k, resolve_query
from exes_core.systems import System
from exes_platform.models import stored_model
from exes_platform.storage.catalogue import model_key
from exes_platform.systems import (
    SYSTEMS,
    UNTRAINED,
    SystemRef,
    default_former,
    definition_named,
    definitions,
    open_system,
    version_of,
)
from exes_platform.tenants import Tenant


def provenance_of(tenant: Tenant, network: str, request: QueryRequest) -> Provenance:
    """What would answer the request. It is checked, but no model is loaded."""
    return _resolve(tenant, network, request)[-1]


def open_case(
    tenant: Tenant,
    network: str,
    request: QueryRequest,
    opener: Callable[[Tenant, SystemRef], System] = open_system,
) -> Case:
    ref, stored, inquiry, k, provenance = _resolve(tenant, network, request)
    system = opener(tenant, ref)
    if system.traits.needs_leader and inquiry.leader is None and ref.ranker:
        top = Probes.about([], EditSets.single(), top=1)
        first = opener(tenant, ref.ranker).probe(inquiry, top).listed_for(0)
        if not len(first):
            raise BadInput("The ranker picks nobody for this query. Name a `leader`.")
        inquiry = replace(inquiry, leader=int(first[0]))
    return Case(stored, system, inquiry, k, provenance)


def _resolve(
    tenant: Tenant, name: str, request: QueryRequest
) -> tuple[SystemRef, Network, Inquiry, int, Provenance]:
    choice = _Choice(tenant, name, request.versions.network)
    network, ref = choice.network, choice.system_for(request)
    query = resolve_query(network, request, reads_text=ref.name not in SYSTEMS)
    inquiry = Inquiry(query, resolve_eligible(network, request))
    eligible = inquiry.eligible(network.n_people)
    k = resolve_k(request.k, network.n_people, int(eligible.sum()))
    if isinstance(request, TeamQuery) and ref.forms_teams:
        leader = None if request.leader is None else network.person(request.leader)
        if leader is not None and not eligible[leader]:
            raise BadInput(f"The leader {request.leader!r} is not eligible. Name another.")
        inquiry = replace(inquiry, leader=leader, team_size=request.k)
    return ref, network, inquiry, k, _provenance(choice, ref, inquiry)


class _Choice:
    """Among the systems of one version of a network."""

    def __init__(self, tenant: Tenant, name: str, version: str | None) -> None:
        self._tenant, self._name, self.catalogue = tenant, name, tenant.store.catalogue(name)
        self.entry = self.catalogue.entry(version)
        self.notes = self.catalogue.notes_on(version)
        self.network = tenant.network(name, self.entry.version)
        self._named = partial(definition_named, definitions(tenant, name, self.catalogue))

    def system_for(self, request: QueryRequest) -> SystemRef:
        wanted = request.versions
        if not isinstance(request, TeamQuery):
            return self._ranker(request.system, wanted.system)
        about_a_team = isinstance(request, TeamRequest) or bool(request.leader or request.ranker)
        if not about_a_team and not (request.system and self._named(request.system).forms_teams):
            return self._ranker(request.system, wanted.system)
        former, ranker = self._named(request.system or default_former(self.network)), None
        if not former.forms_teams:
            other = ", or connect it again with --team" if former.connection else ""
            raise BadInput(
                f"{former.name!r} is a ranker, and forms no team. Give it as `ranker`{other}."
            )
        if former.consults_ranker:
            ranker = self._ranker(request.ranker, wanted.ranker)
        elif request.ranker is not None:
            raise BadInput(f"{former.name!r} consults no ranker. Leave `ranker` out.")
        return replace(self._ref(former, wanted.system), forms_teams=True, ranker=ranker)

    def _ranker(self, system: str | None, wanted: str | None) -> SystemRef:
        ranker = self._named(system or self.entry.default_ranker)
        if ranker.forms_teams and not ranker.also_ranks:
            raise BadInput(f"{system!r} forms teams, and ranks nobody. Ask it for a team.")
        return self._ref(ranker, wanted)

    def _ref(self, definition: SystemDefinition, wanted: str | None) -> SystemRef:
        name, entry, system = self._name, self.entry, definition.name
        if definition.trainer is None:
            current = version_of(definition.connection) if definition.connection else UNTRAINED
            if wanted not in (None, current):
                raise Conflict(
                    f"{system!r} is now at version {current!r}, not {wanted!r}. Ask afresh."
                )
        elif system not in entry.models:
            advice = (
                definition.trainer.lacks(self.network)
                or f"Run `exes train {name} --system {system}`."
            )
            raise NotTrained(f"{system!r} is not trained on this version of {name!r}. {advice}")
        elif wanted not in (None, current := entry.models[system].version):
            stored_model(self.catalogue, model_key(system, wanted or ""))
        return SystemRef(self._tenant.name, name, entry.version, system, wanted or current, False)


def _provenance(choice: _Choice, ref: SystemRef, inquiry: Inquiry) -> Provenance:
    entry = choice.entry
    stale = [
        part.name
        for part in (ref, ref.ranker)
        if part and (model := entry.models.get(part.name)) and model.stale
    ]
    return Provenance(
        network=ref.network,
        system=ref.name,
        ranker=ref.ranker.name if ref.ranker else None,
        versions=Versions(
            network=entry.version,
            system=ref.version,
            ranker=ref.ranker.version if ref.ranker else None,
        ),
        unknown_skills=list(inquiry.query.unknown),
        notes=choice.notes
        + [
            f"{model} is stale: it was trained on an earlier version of the network. "
            f"`exes train {ref.network} --system {model}` refreshes it."
            for model in stale
        ],
    )
