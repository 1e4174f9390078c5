"""What `exes demo` prints."""

import sys
from pathlib import Path
from shutil import which

from exes.cli.group import open_workspace
from exes.cli.printing import progress_bar, say
from exes.cli.results import show
from exes.demo import import_demo, is_generated
from exes.workspace import Workspace

_QUERY = ["kafka", "data pipelines", "sql"]
_TEAM_QUERY = ["kafka", "terraform", "react", "user research", "pytorch", "swift"]
_PICKED = 5


def tour() -> None:
    workspace = open_workspace()
    name = _prepare(workspace)
    _search(workspace, name)
    _team(workspace, name)
    program = "exes" if which("exes") else Path(sys.executable).with_name("exes")
    say("\nEveryone above is generated.")
    say(f'Ask more:  {program} search {name} "react, accessibility"')
    say(f'Ask why:   {program} why {name} "react, accessibility" --person ID')
    say(f"Serve it:  {program} serve")


def _search(workspace: Workspace, name: str) -> None:
    _heading(f"Who knows {', '.join(_QUERY)}?")
    show(workspace.search(name, _QUERY, k=_PICKED))
    *_, last_in, first_out = workspace.search(name, _QUERY, k=_PICKED + 1).results
    for question, each in (("Why", last_in), ("Why not", first_out)):
        _heading(f"{question} {each.name}?")
        show(workspace.why(name, _QUERY, each.person, k=_PICKED))


def _team(workspace: Workspace, name: str) -> None:
    _heading(f"Who could cover {', '.join(_TEAM_QUERY)}?")
    show(team := workspace.team(name, _TEAM_QUERY))
    member, members = team.members[-1], {each.person for each in team.members}
    theirs_alone = [each.skill for each in team.coverage if each.members == [member.person]]
    experts = workspace.search(name, theirs_alone or member.covers, k=len(members) + 1).results
    left_out = next(each for each in experts if each.person not in members)
    for question, each in (("Why", member), ("Why not", left_out)):
        _heading(f"{question} {each.name}?")
        show(workspace.why(name, _TEAM_QUERY, each.person, system=team.system))


def _heading(text: str) -> None:
    say(f"\n{text}", "bold underline")


def _prepare(workspace: Workspace) -> str:
    """Import and train the organisation, under a name that holds no one's real data."""
    name, taken = "demo", {network.name for network in workspace.networks()}
    while name in taken and not is_generated(workspace, name):
        name += "-generated"
    counts = import_demo(workspace, name).counts
    say(
        f"Generated an organisation as the network {name}: {counts.people} people, "
        f"{counts.skills} skills and {counts.works} projects."
    )
    if not all(s.ready and not s.stale for s in workspace.systems(name) if s.kind == "ranker"):
        with progress_bar() as progress:
            trained = open_workspace(progress).train(name)
        show(trained)
    say("A first run may also compile the probe engine, which takes a minute.", "dim")
    return name
