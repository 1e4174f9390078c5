"""The commands that connect, check and measure systems."""

from typing import Any

import click

from exes.cli.group import main, open_workspace, show_run
from exes.cli.opensearch import index_options, template_options
from exes.cli.options import JSON, QUERY, json_option, list_option


@main.command()
@click.argument("network")
@click.option("--system", required=True, help="The name to give it.")
@click.option("--scorer", metavar="MODULE:NAME", help="A Python function that scores profiles.")
@click.option("--scorer-url", help="An HTTP endpoint that scores profiles.")
@click.option("--url", help="An HTTP endpoint that applies edits and ranks.")
@click.option("--function", metavar="MODULE:NAME", help="A Python function that ranks the network.")
@click.option("--module", metavar="MODULE:NAME", help="A PyG module, or a function that makes one.")
@index_options
@template_options
@click.option("--rerank", metavar="SYSTEM", help="The scorer orders this system's first people.")
@click.option("--depth", type=int, help="How many it re-ranks.  [default: 100]")
@click.option(
    "--asked-skills-only",
    is_flag=True,
    default=None,
    help="The scorer reads only a profile's levels of the skills asked for.",
)
@click.option("--remove", is_flag=True, help="Disconnect it.")
@click.option("--team", "forms_teams", is_flag=True, help="It forms teams.")
@click.option("--needs-leader", is_flag=True, help="With no leader, name the top-ranked person.")
@list_option(
    "--families",
    "LIST",
    "The edits it takes.  [default: skills,query,collaborations; all for a scorer or function]",
)
@list_option("--reads", "NAMES", "The protected attributes that it needs.")
@click.option("--skills-only", is_flag=True, help="It reads no text, so send it the text's skills.")
@list_option("--ignores", "OPS", "Edits that cannot change its answer.")
@click.option("--cheap", is_flag=True, help="It can afford hundreds of thousands of probes.")
@click.option("--revision", help="A label to change whenever the system changes.")
@click.option("--batched", is_flag=True, default=None, help="The function takes variants of edits.")
@click.option("--device", help="What the code runs on, such as cuda.  [default: cpu]")
@click.option("--auth-header", envvar="EXES_AUTH_HEADER", show_envvar=True, help="'Name: value'")
@click.option("--batch-size", type=int, help="The most in a request.  [default: 64; profiles 512]")
@click.option("--concurrency", type=int, help="Requests at a time.  [default: 4]")
@click.option("--requests-per-second", type=float, help="[default: no limit]")
@click.option("--timeout", type=float, help="Seconds for one answer.  [default: 30; code 300]")
@click.option("--retries", type=int, help="[default: 3]")
def connect(network: str, system: str, remove: bool, **options: Any) -> None:
    """Connect your own ranker or team former."""
    from exes.cli.printing import say

    if remove:
        open_workspace().disconnect(network, system)
        say(f"Disconnected {system} from {network}.")
        return
    if all(options[name] is None for name in ("url", "scorer_url", "opensearch")):
        del options["auth_header"]  # It may come from EXES_AUTH_HEADER, set for another system.
    for note in open_workspace().connect(network, system, **options).notes or []:
        say(note)
    say(f"Connected the system {system} to the network {network}.")
    say(f"Test it: exes check {network} --system {system}")


@main.command()
@click.argument("network")
@click.argument("query", type=QUERY, required=False)
@click.option("--system", required=True)
@click.option("--text", help="Free text to send with the query.")
@click.option("--context", type=JSON, help="Any JSON to send with the query.")
@click.option("--seed", type=int)
@json_option
def check(**options: Any) -> None:
    """Test that a system can be explained. Exits with 1 if not."""
    if not show_run("check", **options).passed:
        raise SystemExit(1)


@main.command()
@click.argument("network")
@click.option(
    "--system",
    "systems",
    multiple=True,
    help='A name, or JSON such as {"system": "bfs", "ranker": "match"}. Repeatable.  '
    "[default: the network's ranker and team former]",
)
@list_option("-k", "CUTOFFS", "[default: 1,5,10]")
@click.option("--queries", type=click.Choice(["skills", "text", "both"]), help="[default: skills]")
@click.option("--split", type=click.Choice(["folds", "time"]), help="[default: folds]")
@click.option("--folds", type=int, help="[default: 5]")
@click.option("--run-folds", type=int, help="Run only this many of the folds.")
@click.option("--since", metavar="YYYY-MM-DD", help="Where a time split's test works start.")
@click.option("--max-queries", type=int, help="Test works sampled in a fold.  [default: 1000]")
@click.option("--seed", type=int, help="[default: 0]")
@json_option
def evaluate(systems: tuple[str, ...], **options: Any) -> None:
    """Measure how well systems find the members of held-out works.

    Skills, collaborations and models are made afresh in each fold, without its test works.
    """
    entrants = [JSON(system) if system.lstrip().startswith("{") else system for system in systems]
    show_run("evaluate", log=True, systems=entrants, **options)
