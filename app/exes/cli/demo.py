"""What `exes demo` prints."""

import sys
from pathlib import Path
from shutil import which
from typing import Any

from exes.cli.group import open_workspace
from exes.cli.printing import progress_bar, say
from exes.cli.results import show
from exes.demo import import_demo, is_generated
from exes.workspace import Workspace

_QUERY = ["kafka", "data pipelines", "sql"]
_TEAM_QUERY = ["kafka", "terraform", "react", "user research", "pytorch", "swift"]
_TEXT = "Our Kafka pipeline is slow"
_PICKED = 5


def tour() -> None:
    name = _generate(open_workspace())
    # First what needs no training and little compiling, so that nobody waits long for an answer.
    _search(name, f"Who could help with “{_TEXT}”?", text=_TEXT)
    systems = open_workspace().systems(name)
    if not all(each.ready and not each.stale for each in systems if each.kind == "ranker"):
        _heading("Training the graph network")
        show(_run("train", name))
    _search(name, f"Who knows {', '.join(_QUERY)}?", query=_QUERY)
    _team(name)
    program = "exes" if which("exes") else Path(sys.executable).with_name("exes")
    say("\nEveryone above is generated.")
    say(f'Ask more:  {program} search {name} "react, accessibility"')
    say(f'Ask why:   {program} why {name} "react, accessibility" --person ID')
    say(f"Serve it:  {program} serve")


def _run(method: str, name: str, **options: Any) -> Any:
    with progress_bar(log=method == "train") as progress:
        return getattr(open_workspace(progress), method)(name, **options)


def _search(name: str, heading: str, **asked: Any) -> None:
    _heading(heading)
    show(_run("search", name, k=_PICKED, **asked))
    *_, last_in, first_out = _run("search", name, k=_PICKED + 1, **asked).results
    for question, each in (("Why", last_in), ("Why not", first_out)):
        _heading(f"{question} {each.name}?")
        show(_run("why", name, person=each.person, k=_PICKED, **asked))


def _team(name: str) -> None:
    _heading(f"Who could cover {', '.join(_TEAM_QUERY)}?")
    show(team := _run("team", name, query=_TEAM_QUERY))
    member, members = team.members[-1], {each.person for each in team.members}
    theirs_alone = [each.skill for each in team.coverage if each.members == [member.person]]
    experts = _run("search", name, query=theirs_alone or member.covers, k=len(members) + 1).results
    left_out = next(each for each in experts if each.person not in members)
    for question, each in (("Why", member), ("Why not", left_out)):
        _heading(f"{question} {each.name}?")
        show(_run("why", name, query=_TEAM_QUERY, person=each.person, system=team.system))


def _heading(text: str) -> None:
    say(f"\n{text}", "bold underline")


def _generate(workspace: Workspace) -> str:
    """Import the organisation, under a name that holds no one's real data."""
    name, taken = "demo", {network.name for network in workspace.networks()}
    while name in taken and not is_generated(workspace, name):
        name += "-generated"
    counts = import_demo(workspace, name).counts
    say(
        f"Generated an organisation as the network {name}: {counts.people} people, "
        f"{counts.skills} skills and {counts.works} projects."
    )
    return name
