"""Settle which network version and system a question is put to, and resolve it against them."""

from dataclasses import dataclass, replace

from exes.builtin import BLUEPRINTS
from exes.loading import UNTRAINED, Loader, SystemRef
from exes_client.errors import BadInput, Conflict, NotTrained
from exes_client.schemas.common import Provenance, Question, TeamQuestion, Versions
from exes_client.schemas.teams import TeamRequest
from exes_connectors.definitions import version_of
from exes_core.case import Case
from exes_core.edits import EditSets
from exes_core.inquiry import Inquiry
from exes_core.network import Network
from exes_core.probes import Probes
from exes_core.resolving import resolve_eligible, resolve_k, resolve_query
from exes_platform.storage.catalogue import VersionEntry
from exes_teamformer.loading import default_former


@dataclass(frozen=True)
class Binding:
    """A `Case` but for what takes a probe or a loaded model."""

    entry: VersionEntry
    network: Network
    ref: SystemRef
    inquiry: Inquiry
    k: int
    provenance: Provenance


def bind(loader: Loader, name: str, question: Question) -> Binding:
    entry = loader.store.catalogue(name).entry(question.versions.network)
    network = loader.network(name, entry.version)
    ref = _choose_system(loader, name, entry, question)
    users_own = ref.name not in BLUEPRINTS
    inquiry = Inquiry(
        resolve_query(network, question, reads_text=users_own), resolve_eligible(network, question)
    )
    eligible = inquiry.eligible(network.n_people)
    k = resolve_k(question.k, network.n_people, int(eligible.sum()))
    if isinstance(question, TeamQuestion) and ref.forms_teams:
        leader = None if question.leader is None else network.person(question.leader)
        if leader is not None and not eligible[leader]:
            raise BadInput(f"The leader {question.leader!r} is not eligible. Name another.")
        inquiry = replace(inquiry, leader=leader, team_size=question.k)
    return Binding(entry, network, ref, inquiry, k, _provenance(entry, ref, inquiry))


def open_case(loader: Loader, binding: Binding) -> Case:
    system, inquiry = loader.system(binding.ref), binding.inquiry
    if system.traits.needs_leader and inquiry.leader is None and binding.ref.ranker:
        top = Probes.about([], EditSets.single(), top=1)
        first = loader.system(binding.ref.ranker).probe(inquiry, top).listed_for(0)
        if not len(first):
            raise BadInput("The ranker picks nobody for this query. Name a `leader`.")
        inquiry = replace(inquiry, leader=int(first[0]))
    return Case(binding.network, system, inquiry, binding.k, binding.provenance)


def _choose_system(loader: Loader, name: str, entry: VersionEntry, question: Question) -> SystemRef:
    wanted = question.versions
    if not isinstance(question, TeamQuestion):
        return _ranker(loader, name, entry, question.system, wanted.system)
    about_a_team = isinstance(question, TeamRequest) or bool(question.leader or question.ranker)
    if question.system is None and not about_a_team:
        return _ranker(loader, name, entry, None, wanted.system)
    system = question.system or default_former(loader.network(name, entry.version))
    blueprint = loader.blueprint(name, system)
    if not blueprint.forms_teams:
        if about_a_team:
            other = "" if system in BLUEPRINTS else ", or connect it again with --team"
            raise BadInput(
                f"{system!r} is a ranker, and forms no team. Give it as `ranker`{other}."
            )
        return _ranker(loader, name, entry, system, wanted.system)
    ranker = None
    if blueprint.consults_ranker:
        ranker = _ranker(loader, name, entry, question.ranker, wanted.ranker)
    elif question.ranker is not None:
        raise BadInput(f"{system!r} consults no ranker. Leave `ranker` out.")
    version = _version(loader, name, entry, system, wanted.system)
    return SystemRef(name, entry.version, system, version, forms_teams=True, ranker=ranker)


def _ranker(
    loader: Loader, name: str, entry: VersionEntry, system: str | None, wanted: str | None
) -> SystemRef:
    system = system or entry.default_ranker
    blueprint = loader.blueprint(name, system)
    if blueprint.forms_teams and blueprint.as_ranker is None:
        raise BadInput(f"{system!r} forms teams, and ranks nobody. Ask it for a team.")
    version = _version(loader, name, entry, system, wanted)
    return SystemRef(name, entry.version, system, version, forms_teams=False)


def _version(
    loader: Loader, name: str, entry: VersionEntry, system: str, wanted: str | None
) -> str:
    trainer = loader.blueprint(name, system).trainer
    if trainer is None:
        connection = loader.connections(name, loader.store.catalogue(name)).get(system)
        current = version_of(connection) if connection else UNTRAINED
        if wanted not in (None, current):
            raise Conflict(f"{system!r} is now at version {current!r}, not {wanted!r}. Ask afresh.")
        return current
    if system not in entry.models:
        reason = trainer.lacks(loader.network(name, entry.version))
        advice = reason or f"Run `exes train {name} --system {system}`."
        raise NotTrained(f"{system!r} is not trained on this version of {name!r}. {advice}")
    if wanted not in (None, entry.models[system].version):
        loader.store.read_model(name, entry.version, system, wanted or "")
    return wanted or entry.models[system].version


def _provenance(entry: VersionEntry, ref: SystemRef, inquiry: Inquiry) -> Provenance:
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
        notes=[
            f"{model} is stale: it was trained on an earlier version of the network. "
            f"`exes train {ref.network} --system {model}` refreshes it."
            for model in stale
        ],
    )
