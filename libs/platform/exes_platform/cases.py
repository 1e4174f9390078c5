"""Settle which network version and system a request is put to, and resolve it against them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from exes_client.errors import BadInput, Conflict, NotTrained
from exes_client.schemas.common import Provenance, QueryRequest, TeamQuery, Versions
from exes_client.schemas.teams import TeamRequest
from exes_core.adapting import Adapted
from exes_core.case import Case
from exes_core.definitions import TEXT_RANKER, SystemDefinition
from exes_core.edits import EditSets
from exes_core.inquiry import Inquiry, Query
from exes_core.interpretation import interpretation
from exes_core.probes import Probes
from exes_core.resolving import asked_skills, resolve_k, resolve_query
from exes_core.screening import Screening
from exes_core.systems import System
from exes_platform.models import stored_model
from exes_platform.storage.catalogue import model_key
from exes_platform.systems import (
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
    ref, screening, inquiry, k, provenance = _resolve(tenant, network, request)
    system = Adapted(opener(tenant, ref), screening, inquiry.query)
    if system.traits.needs_leader and inquiry.leader is None and ref.ranker:
        top = Probes.about([], EditSets.single(), top=1)
        first = opener(tenant, ref.ranker).probe(inquiry, top).listed_for(0)
        if not len(first):
            raise BadInput("The ranker picks nobody for this query. Name a `leader`.")
        inquiry = replace(inquiry, leader=int(first[0]))
    return Case(screening.network, system, inquiry, k, provenance, screening)


def _resolve(
    tenant: Tenant, name: str, request: QueryRequest
) -> tuple[SystemRef, Screening, Inquiry, int, Provenance]:
    choice = _Choice(tenant, name, request.versions.network)
    network, ref = choice.network, choice.system_for(request)
    systems = [choice.named(part.name) for part in (ref, ref.ranker) if part]
    query = resolve_query(network, request, reads_text=systems[0].reads_text)
    screening = Screening.of(network, request)
    inquiry = Inquiry(query, screening.eligible_bits())
    eligible = inquiry.eligible(network.n_people)
    k = resolve_k(request.k, network.n_people, int(eligible.sum()))
    if isinstance(request, TeamQuery) and ref.forms_teams:
        leader = None if request.leader is None else network.person(request.leader)
        if leader is not None and not eligible[leader]:
            raise BadInput(f"The leader {request.leader!r} is not eligible. Name another.")
        inquiry = replace(inquiry, leader=leader, team_size=request.k)
    seen = any(each.reads_text or each.connection for each in systems)
    used = _provenance(choice, ref, inquiry)
    used.notes += _on_what_is_unread(systems, query)
    return (
        ref,
        screening,
        inquiry,
        k,
        used.model_copy(update=interpretation(network, request, query, seen)),
    )


def _on_what_is_unread(systems: Sequence[SystemDefinition], query: Query) -> Iterator[str]:
    name = systems[0].name
    if query.text and not query.from_text and not any(each.reads_text for each in systems):
        yield f"{name!r} reads only skills, so the text was not used. Give it alone to use it."
    if systems[0].needs_works and any(keyword.least for keyword in query.keywords):
        yield f"{name!r} reads works, and not levels, so least levels did not affect it."


class _Choice:
    """Among the systems of one version of a network."""

    def __init__(self, tenant: Tenant, name: str, version: str | None) -> None:
        self._tenant, self._name, self.catalogue = tenant, name, tenant.store.catalogue(name)
        self.entry = self.catalogue.entry(version)
        self.notes = self.catalogue.notes_on(version)
        self.network = tenant.network(name, self.entry.version)
        self.named = partial(definition_named, definitions(tenant, name, self.catalogue))

    def system_for(self, request: QueryRequest) -> SystemRef:
        wanted = request.versions
        by_text = self.network.works and not asked_skills(request)
        default = TEXT_RANKER if by_text else self.entry.default_ranker
        if not isinstance(request, TeamQuery):
            return self._ranker(request.system or default, wanted.system)
        about_a_team = isinstance(request, TeamRequest) or bool(request.leader or request.ranker)
        if not about_a_team and not (request.system and self.named(request.system).forms_teams):
            return self._ranker(request.system or default, wanted.system)
        former, ranker = self.named(request.system or default_former(self.network)), None
        if not (former.forms_teams or former.also_forms_teams):
            other = ", or connect it again with --team" if former.connection else ""
            raise BadInput(
                f"{former.name!r} is a ranker, and forms no team. Give it as `ranker`{other}."
            )
        if former.consults_ranker:
            ranker = self._ranker(request.ranker or default, wanted.ranker)
        elif request.ranker is not None:
            raise BadInput(f"{former.name!r} consults no ranker. Leave `ranker` out.")
        return replace(self._ref(former, wanted.system), forms_teams=True, ranker=ranker)

    def _ranker(self, system: str, wanted: str | None) -> SystemRef:
        ranker = self.named(system)
        if ranker.forms_teams and not ranker.also_ranks:
            raise BadInput(f"{system!r} forms teams, and ranks nobody. Ask it for a team.")
        return self._ref(ranker, wanted)

    def _ref(self, definition: SystemDefinition, wanted: str | None) -> SystemRef:
        name, entry, system = self._name, self.entry, definition.name
        if definition.needs_works:
            self.network.past_works()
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
