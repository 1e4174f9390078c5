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
_TEAM_QUERY = ["kafka", "fraud detection", "kubernetes", "dashboards"]


def tour() -> None:
    workspace = open_workspace()
    name = _prepare(workspace)
    say(f"\nWho knows {', '.join(_QUERY)}?", "bold underline")
    ranking = workspace.search(name, _QUERY, k=5)
    show(ranking)
    inside = ranking.results[2]
    outside = workspace.search(name, _QUERY, k=6).results[-1]

    say(f"\nWhy {inside.name}?", "bold underline")
    show(workspace.explain(name, _QUERY, inside.person, "saliency", "skills", k=5))
    say(f"\nWhat would put {outside.name} in the top 5?", "bold underline")
    change = workspace.explain(
        name, _QUERY, outside.person, "counterfactual", "skills", k=5, answers=3
    )
    show(change)
    say()
    say(f"Who could cover {', '.join(_TEAM_QUERY)}?", "bold underline")
    show(workspace.team(name, _TEAM_QUERY))

    program = "exes" if which("exes") else Path(sys.executable).with_name("exes")
    say("\nEveryone above is generated.")
    say(f'Ask more:  {program} search {name} "react, accessibility"')
    say(f"Serve it:  {program} serve")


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
