"""A team in words."""

from collections.abc import Iterator

from exes_client.schemas.teams import TeamResult
from exes_core.wording.descriptions import Description, describe
from exes_core.wording.phrases import Names, Sentence, counted, listed, quote
from exes_core.wording.tables import Table


def describe_team(result: TeamResult) -> Description:
    costs = []
    if result.links and (cost := result.communication_cost):
        costs.append(
            f"Communication cost: diameter {cost.diameter}, sum of distances "
            f"{cost.sum_of_distances}, spanning tree {cost.spanning_tree}."
        )
    return describe(result, "Team", team_sentences(result), _tables(result), costs)


def team_sentences(result: TeamResult) -> Iterator[Sentence]:
    if not result.members:
        yield Sentence("nobody_picked", "No team was formed.")
        return
    leader = next((f", led by {member.name}," for member in result.members if member.leader), "")
    team = f"A team of {len(result.members):,}{leader}"
    if missing := result.missing_skills:
        asked = len(result.coverage)
        covered = f"{asked - len(missing)} of the {counted(asked, 'skill')}"
        yield Sentence("team_incomplete", f"{team} covers {covered}.")
        yield Sentence("missing_skills", f"No member has {listed([*map(quote, missing)], 'or')}.")
    elif result.coverage:
        yield Sentence("team_complete", f"{team} covers every skill.")
    else:
        yield Sentence("team_formed", f"{team} was picked.")
    if unmatched := [member.name for member in result.members if member.matches_nothing]:
        everyone = len(unmatched) == len(result.members)
        whom = "any of them" if everyone else listed(unmatched, "or")
        yield Sentence("match_nothing", f"Nothing that was asked for points to {whom}.")
    if (cost := result.communication_cost) and cost.diameter:
        apart = f"No two members are more than {counted(cost.diameter, 'step')} apart."
        yield Sentence("connected", "All have worked together." if cost.diameter == 1 else apart)
    elif len(result.groups) > 1:
        text = f"The members form {len(result.groups)} groups that no past work joins."
        yield Sentence("disconnected", text)


def _tables(result: TeamResult) -> Iterator[Table]:
    members = [
        (
            member.person,
            f"{member.name} (leader)" if member.leader else member.name,
            ", ".join(member.covers),
            member.probability,
            member.uncertainty,
        )
        for member in result.members
    ]
    yield Table("members", "Members", ["Id", "Name", "Covers", "Probability", "±"], members)
    names = Names(result.members)
    links = [
        (names[link.person], names[link.other], ", ".join(s.name for s in link.through) or None)
        for link in result.links
    ]
    yield Table("connections", "Connections", ["Member", "Reaches", "Through"], links)
