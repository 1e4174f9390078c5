"""Form one team with any former, and say what it covers and how it hangs together."""

from typing import Protocol, runtime_checkable

from exes_client.errors import quoted
from exes_client.schemas.teams import Coverage, Member, TeamRequest, TeamResult
from exes_core.adapting import Adapted, innermost
from exes_core.arrays import Floats, Ints
from exes_core.case import Case
from exes_core.edits import SKILLS, EditSets, EditTable
from exes_core.edits.dispatch import as_edited, operations, resolve_edits
from exes_core.inquiry import Keyword, Query
from exes_core.interpretation import holders_of, on_strangers
from exes_core.network import Network
from exes_core.probes import Probes
from exes_core.ranking.teams import TopFormer
from exes_core.resolving import describe_person
from exes_core.wording.descriptions import summarised
from exes_platform.cases import open_case
from exes_platform.tenants import Tenant
from exes_teamformer.cohesion import MAX_TRACED, Cohesion, cohesion_of
from exes_teamformer.wording import team_sentences


@runtime_checkable
class Estimating(Protocol):
    def chances(self, query: Query, people: Ints) -> tuple[Floats, Floats]:
        """Each person's probability of belonging on the team, and its standard deviation."""


def form_team(tenant: Tenant, network: str, request: TeamRequest) -> TeamResult:
    case = open_case(tenant, network, request)
    result = team_of(case, resolve_edits(case.network, case.inquiry.query, request.edits))
    result.query = request.query
    return summarised(result, team_sentences(result))


def warm_team(tenant: Tenant, network: str) -> None:
    form_team(tenant, network, TeamRequest(query=[*tenant.network(network).skill_names[:2]]))


def team_of(case: Case, edits: EditTable) -> TeamResult:
    probes = Probes.about([], EditSets.single(edits))
    outcome = case.system.probe(case.inquiry, probes)
    team = outcome.listed_for(0)
    network, query = as_edited(case.network, case.inquiry.query, edits)
    leader = case.inquiry.leader
    members = {
        person: Member(**dict(describe_person(network, person)), leader=person == leader)
        for person in team.tolist()
    }
    coverage, missing = [], []
    for keyword in query.keywords:
        skill = query.name_of(keyword.skill, network)
        covering = [
            members[person] for person in holders_of(network, keyword).tolist() if person in members
        ]
        coverage.append(Coverage(skill=skill, members=[member.person for member in covering]))
        for member in covering:
            member.covers.append(skill)
        if not covering:
            missing.append(keyword)
    former = innermost(case.system)
    if isinstance(former, Estimating) and members:
        chances = zip(members.values(), *former.chances(query, team), strict=True)
        for member, probability, uncertainty in chances:
            member.probability, member.uncertainty = float(probability), float(uncertainty)
    if isinstance(former, TopFormer) and former.traits.zero_is_no_match and case.screening:
        ranker = Adapted(former.ranker, case.screening, case.inquiry.query)
        scores = ranker.probe(case.inquiry, Probes.about(team.tolist(), probes.sets)).scores
        for member, score in zip(
            members.values(), [] if scores is None else scores[0], strict=True
        ):
            member.matches_nothing = bool(score == 0)
    cohesion = cohesion_of(network, team) if len(team) <= MAX_TRACED else None
    notes = [
        *case.provenance.notes,
        *on_strangers(outcome.listed),
        *_on_missing(case, network, query, missing, team),
        *_on_cohesion(case, network, cohesion, bool(missing)),
        *_on_what_is_ignored(case, edits),
    ]
    return TeamResult(
        **dict(case.provenance_under(query))
        | {"notes": notes}
        | (cohesion._asdict() if cohesion else {}),
        members=list(members.values()),
        leader=next((member.person for member in members.values() if member.leader), None),
        coverage=coverage,
        missing_skills=[query.name_of(keyword.skill, network) for keyword in missing],
    )


def _on_missing(
    case: Case, network: Network, query: Query, missing: list[Keyword], team: Ints
) -> list[str]:
    if not query.keywords and not len(team):
        return ["The query has no skill left, so nobody is picked."]
    eligible = case.inquiry.eligible(network.n_people)
    if len(team) == case.inquiry.team_size and case.system.traits.responds_to & {
        *SKILLS.operations
    }:
        passed_over = f"The team is full at k = {len(team)}."
    elif case.system.traits.needs_leader:
        passed_over = "No holder was reached from the leader."
    else:
        passed_over = f"{case.provenance.system!r} picked none of the holders."
    by_cause: dict[str, list[str]] = {}
    for keyword in missing:
        holders = holders_of(network, keyword).tolist()
        if eligible[holders].any():
            cause = passed_over
        elif holders:
            cause = "No holder is eligible."
        else:
            cause = f"The network has no holder{' at that level' if keyword.least else ''}."
        by_cause.setdefault(cause, []).append(query.name_of(keyword.skill, network))
    return [
        f"Nobody on the team covers {quoted(skills)}. {why}" for why, skills in by_cause.items()
    ]


def _on_cohesion(
    case: Case, network: Network, cohesion: Cohesion | None, incomplete: bool
) -> list[str]:
    notes, leader = [], case.inquiry.leader
    if incomplete and leader is not None and not len(network.collaborators(leader)):
        notes.append(
            f"The leader, {network.person_names[leader]}, has no collaborators, so a team cannot "
            "grow around them. Name another leader, or use the system 'cover'."
        )
    if cohesion is None:
        notes.append(f"Links are traced only for teams of up to {MAX_TRACED}.")
    elif len(cohesion.groups) > 1 and network.n_collaborations:
        notes.append(
            f"The members fall into {len(cohesion.groups)} groups that no chain of collaborations "
            "joins, so the team has no communication cost."
        )
    return notes


def _on_what_is_ignored(case: Case, edits: EditTable) -> list[str]:
    name, heeded = case.provenance.system, case.system.traits.responds_to
    ignored = [op.label for op in operations() if op not in heeded and edits.among([op]).any()]
    notes = (
        [f"{name!r} ignores {quoted(ignored)}; those edits did not affect it."] if ignored else []
    )
    if heeded.isdisjoint(SKILLS.operations) and any(
        keyword.least for keyword in case.inquiry.query.keywords
    ):
        notes.append(f"{name!r} does not read people's skills, so least levels did not affect it.")
    return notes
