"""Settle which systems are reviewed, and on which searches."""

from collections import Counter
from dataclasses import replace
from functools import partial

from exes_client.errors import BadInput, quoted
from exes_client.schemas.common import Provenance
from exes_client.schemas.reviews import ReviewRequest, SystemChoice
from exes_core.adapting import innermost
from exes_core.attributes import Attribute
from exes_core.cleaning import skill_key
from exes_core.definitions import TEXT_RANKER
from exes_core.edits import SET_ATTRIBUTE
from exes_core.network import Network
from exes_core.progress import Progress
from exes_core.systems import Traits
from exes_platform.cases import open_case
from exes_platform.systems import definitions, stages_of
from exes_platform.tenants import Tenant
from exes_reviewer.analysis.evidence import Evidence
from exes_reviewer.budget import Budget
from exes_reviewer.logs.from_works import log_from_works
from exes_reviewer.logs.reading import Log
from exes_reviewer.logs.searches import Searches
from exes_reviewer.probing.records import Task
from exes_reviewer.probing.running import request_of
from exes_reviewer.surveying import RunTasks, Survey


def open_surveys(
    tenant: Tenant,
    name: str,
    request: ReviewRequest,
    log: Log | None,
    run: RunTasks,
    progress: Progress,
) -> tuple[list[Survey], Log]:
    """One for each system. Without a log, one is made from recent works."""
    network = tenant.network(name, request.versions.network)
    led = ["leader" in line.question for line in (log.lines if log else ())]
    teams = request.teams or 2 * sum(led) > len(led)
    pinned = partial(_pinned, tenant, name, teams, run, progress)
    systems = [pinned(_as_logged(request, log, network) if log else request)]
    first, traits = systems[0]
    if isinstance(other := request.versus, SystemChoice):
        same = {"system": first.system, "ranker": other.ranker or first.ranker}
        systems.append(pinned(other if other.system else other.model_copy(update=same)))
        if systems[1][1].forms_teams != traits.forms_teams:
            raise BadInput("A ranker and a team former cannot be compared. Name two of a kind.")
    reads_text = any(each.reads_text for _, each in systems)
    log = log or log_from_works(network, request.searches, reads_text, request.seed)
    surveys: list[Survey] = []
    for used, traits in systems:
        own = tenant.network(name, used.versions.network)
        readable = _readable(tenant, used, own) if SET_ATTRIBUTE in traits.responds_to else []
        # Copy the log, so that lines which only the second system rejects are not marked bad.
        its_log = replace(log, bad=dict(log.bad)) if surveys else log
        searches = Searches(own, its_log, traits, request.k)
        evidence = Evidence(used, traits, readable, searches, request.seed)
        probes = request.budget and request.budget // len(systems)
        task = Task(network=name, choice=_choice(used), teams=teams, seed=request.seed)
        surveys.append(
            Survey(evidence, its_log, task, Budget(traits, probes, len(request.by)), run)
        )
    return surveys, log


def _choice(of: SystemChoice | Provenance) -> SystemChoice:
    return SystemChoice(system=of.system, ranker=of.ranker, versions=of.versions)


def _pinned(
    tenant: Tenant, name: str, teams: bool, run: RunTasks, progress: Progress, choice: SystemChoice
) -> tuple[Provenance, Traits]:
    """Resolve the system's versions in a task, so that a resumed review keeps the same models."""
    skills = tenant.network(name, choice.versions.network).skill_names[:1]
    asked = {"query": skills} if skills else {"text": "a"}
    task = Task(pins=True, network=name, choice=_choice(choice), teams=teams, searches=[(0, asked)])
    used = run([task], "choosing the system", progress)[0].pinned
    assert used is not None
    task.choice = _choice(used)
    return used, innermost(open_case(tenant, name, request_of(task, asked)).system).traits


def _as_logged(request: ReviewRequest, log: Log, network: Network) -> SystemChoice:
    """The system that the log names. If none, `votes` for text-only searches, as in a search."""
    if request.system:
        return request
    named = Counter({each: count for each, count in log.systems.items() if each[0]})
    if len(systems := sorted({system or "" for system, _ in named})) > 1:
        raise BadInput(
            f"{log.name} holds searches of several systems: {quoted(systems)}. Give the lines of "
            "one, or name the `system` on which to replay them all."
        )
    system, ranker = (named or log.systems).most_common(1)[0][0]
    by_text = 2 * sum("query" not in line.question for line in log.lines) > len(log.lines)
    if by_text and network.works and not (system or request.teams):
        system = TEXT_RANKER
    return request.model_copy(update={"system": system, "ranker": request.ranker or ranker})


def _readable(tenant: Tenant, used: Provenance, network: Network) -> list[Attribute]:
    """The attributes the system can read: unprotected, or declared by one of its stages."""
    offered = definitions(tenant, used.network, tenant.store.catalogue(used.network))
    stages = (s for each in (used.system, used.ranker) if each for s in stages_of(offered, each))
    reads = {skill_key(each) for s in stages if s.connection for each in s.connection.reads}
    return [a for a in network.attributes or () if not a.protected or skill_key(a.name) in reads]
