from typing import Any

import click

from exes.cli.options import json_option, operations, page_options, request_from


@click.command()
@click.argument("network")
@page_options
@json_option
def command(network: str, as_json: bool, **options: Any) -> None:
    """List a network's people and their ids."""
    from exes.cli.printing import emit
    from exes.cli.show_catalogue import show_people
    from exes_client.schemas.catalogue import PageRequest

    emit(operations().people(network, request_from(PageRequest, options)), as_json, show_people)
