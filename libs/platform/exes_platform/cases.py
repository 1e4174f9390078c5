"""Choose the network version and system for a request, and resolve the request against them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from exes_client.errors import BadInput, Conflict, NotTrained
from exes_client.schemas.common import Provenance, QueryRequest, Reranking, TeamQuery, Versions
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
from exes_core.wording.phrases import listed
from exes_platform.models import stored_model
from exes_platform.storage.catalogue import model_key
from exes_platform.systems import (
    UNTRAINED,
    SystemRef,
    default_former,
    definition_named,
    definitions,
    open_system,
    stages_of,
    version_of,
)
from exes_platform.tenants import Tenant


def provenance_of(tenant: Tenant, network: str, request: QueryRequest) -> Provenance:
    """Validate a request and say which system and versions would answer it. Loads no model."""
    return _resolve(tenant, network, request)[-1]


def open_case(
    tenant: Tenant,
    network: str,
    request: QueryRequest,
    opener: Callable[[Tenant, SystemRef], System] = open_system,
) -> Case:
    ref, screening, inquiry, k, provenance = _resolve(tenant, network, request)
    system = Adapted(opener(tenant, ref), screening, inquiry.query)
    for_leader = None
    if system.traits.needs_leader and inquiry.leader is None and ref.ranker:
        ranker = Adapted(opener(tenant, ref.ranker), screening, inquiry.query)
        search = replace(inquiry, closed=True, team_size=None)
        for_leader = Case(screening.network, ranker, search, 1, provenance, screening)
        first = ranker.probe(search, Probes.about([], EditSets.single(), top=1)).listed_for(0)
        if not len(first):
            raise BadInput("The ranker picks nobody for this query. Name a `leader`.")
        inquiry = replace(inquiry, leader=int(first[0]))
    return Case(screening.network, system, inquiry, k, provenance, screening, for_leader)


def _resolve(
    tenant: Tenant, name: str, request: QueryRequest
) -> tuple[SystemRef, Screening, Inquiry, int, Provenance]:
    choice = _Choice(tenant, name, request.versions.network)
    network, ref = choice.network, choice.system_for(request)
    systems = [choice.named(part.name) for part in ref.parts()]
    reads_text = all(each.reads_text for each in stages_of(choice.offered, ref.name))
    query = resolve_query(network, request, reads_text=reads_text)
    screening = Screening.of(network, request)
    closed = request.candidates is not None or bool(request.filters)
    inquiry = Inquiry(query, screening.eligible_bits(), closed=closed)
    eligible = inquiry.eligible(network.n_people)
    k = resolve_k(request.k, network.n_people, int(eligible.sum()))
    if isinstance(request, TeamQuery) and ref.forms_teams:
        leader = None if request.leader is None else network.person(request.leader)
        if leader is not None and not eligible[leader]:
            raise BadInput(f"The leader {request.leader!r} is not eligible. Name another.")
        inquiry = replace(inquiry, leader=leader, team_size=request.k)
    seen = any(each.reads_text or each.connection for each in systems)
    used = _provenance(choice, ref, inquiry)
    used.notes += [*_on_what_is_unread(systems, query), *_on_the_absent(screening.absent)]
    if getattr(request, "shared", False):  # The other notes are for operators and may name people.
        used.notes = list(choice.notes)
    if used.reranks and k > used.reranks.depth:
        if request.k:
            raise BadInput(f"k is {k}, but {ref.name!r} re-ranks only {used.reranks.depth} people.")
        k = used.reranks.depth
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


def _on_the_absent(ids: Sequence[str]) -> Iterator[str]:
    if ids:
        who = listed([repr(each[:80]) for each in ids], "or")
        yield f"This version of the network has no {who}, so the search went on without them."


class _Choice:
    """Chooses a system from those available on one version of a network."""

    def __init__(self, tenant: Tenant, name: str, version: str | None) -> None:
        self._tenant, self._name, self.catalogue = tenant, name, tenant.store.catalogue(name)
        self.entry = self.catalogue.entry(version)
        self.notes = self.catalogue.notes_on(version)
        self.network = tenant.network(name, self.entry.version)
        self.offered = definitions(tenant, name, self.catalogue)
        self.named = partial(definition_named, self.offered)

    def system_for(self, request: QueryRequest) -> SystemRef:
        wanted = request.versions
        by_text = self.network.works and not asked_skills(self.network, request)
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
        if not ranker.reranks:
            return self._ref(ranker, wanted)
        own, _, rest = (wanted or "").partition("+")
        retriever = self._ranker(stages_of(self.offered, system)[1].name, rest or None)
        return replace(self._ref(ranker, own or None), retriever=retriever)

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
    entry, depth = choice.entry, getattr(choice.named(ref.name).connection, "depth", 0)
    stale = [
        part.name for part in ref.parts() if (model := entry.models.get(part.name)) and model.stale
    ]
    return Provenance(
        network=ref.network,
        system=ref.name,
        ranker=ref.ranker.name if ref.ranker else None,
        reranks=Reranking(system=ref.retriever.name, depth=depth) if ref.retriever else None,
        versions=Versions(
            network=entry.version,
            system=ref.whole_version,
            ranker=ref.ranker.whole_version if ref.ranker else None,
        ),
        unknown_skills=list(inquiry.query.unknown),
        notes=choice.notes
        + [
            f"{model} is stale: it was trained on an earlier version of the network. "
            f"`exes train {ref.network} --system {model}` refreshes it."
            for model in stale
        ],
    )
