"""Print a team."""

from exes.cli.printing import print_notes, print_table, say
from exes_core.schemas.teams import TeamResult


def show_team(result: TeamResult) -> None:
    ranker = f" with {result.ranker}" if result.ranker else ""
    say(f"A team of {len(result.members)} in {result.network}, by {result.system}{ranker}", "bold")
    columns = ["Id", "Name", "Covers", "Probability", "±"]
    rows = [
        (
            member.person,
            f"{member.name} (leader)" if member.leader else member.name,
            ", ".join(member.covers),
            member.probability,
            member.uncertainty,
        )
        for member in result.members
    ]
    shown = 5 if any(member.probability is not None for member in result.members) else 3
    print_table(columns[:shown], [row[:shown] for row in rows])
    names = {member.person: member.name for member in result.members}
    if result.links:
        say("\nConnections, with people outside the team in brackets", "bold")
    for link in result.links:
        between = [step.name if step.person in names else f"[{step.name}]" for step in link.through]
        say("  " + " - ".join([names[link.person], *between, names[link.other]]))
    if result.links and (cost := result.communication_cost):
        say(
            f"Communication cost: diameter {cost.diameter}, sum of distances "
            f"{cost.sum_of_distances}, spanning tree {cost.spanning_tree}."
        )
    print_notes(result)
