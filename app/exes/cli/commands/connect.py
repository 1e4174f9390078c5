from typing import Any

import click

from exes.cli.options import list_option, operations, request_from


@click.command()
@click.argument("network")
@click.option("--system", required=True, help="The name to give it.")
@click.option("--url", help="An HTTP endpoint.")
@click.option("--function", metavar="MODULE:NAME", help="A Python function.")
@click.option("--module", metavar="MODULE:NAME", help="A PyG module, or a function that makes one.")
@click.option("--remove", is_flag=True, help="Disconnect it.")
@click.option("--team", "forms_teams", is_flag=True, help="It forms teams.")
@click.option("--needs-leader", is_flag=True, help="With no leader, name the top-ranked person.")
@list_option("--ignores", "OPS", "Edits that cannot change its answer.")
@click.option("--cheap", is_flag=True, help="It can afford hundreds of thousands of probes.")
@click.option("--revision", help="A label to change whenever the system changes.")
@click.option("--batched", is_flag=True, default=None, help="The function takes variants of edits.")
@click.option("--device", help="Where the module runs.  [default: cpu]")
@click.option("--auth-header", envvar="EXES_AUTH_HEADER", show_envvar=True, help="'Name: value'")
@click.option("--batch-size", type=int, help="Variants in one request.  [default: 64]")
@click.option("--concurrency", type=int, help="Requests at a time.  [default: 4]")
@click.option("--requests-per-second", type=float, help="[default: no limit]")
@click.option("--timeout", type=float, help="Seconds for one answer.  [default: 30; code 300]")
@click.option("--retries", type=int, help="[default: 3]")
def command(network: str, system: str, remove: bool, **options: Any) -> None:
    """Connect your own ranker or team former."""
    from exes.cli.printing import say
    from exes_client.schemas.connections import Code, Endpoint

    if remove:
        operations().disconnect(network, system)
        say(f"Disconnected {system} from {network}.")
        return
    if options["url"] is None:
        del options["auth_header"]  # It may come from the environment, meant for another system.
    connection = request_from(Endpoint, options) if options["url"] else request_from(Code, options)
    operations().connect(network, system, connection)
    say(f"Connected {system} to {network}. Test it: exes check {network} --system {system}")
