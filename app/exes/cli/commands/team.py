from typing import Any

import click

from exes.cli.options import (
    edit_option,
    json_option,
    operations,
    question_options,
    request_from,
    team_options,
)


@click.command()
@question_options
@team_options
@edit_option
@json_option
def command(network: str, as_json: bool, **options: Any) -> None:
    """Form a team for a query.

    QUERY is skills with commas between them. The formers are bfs (the default), cover (the
    default without collaborations), vbnn, diameter and authority. Without -k, all but vbnn stop
    once the query is covered.
    """
    from exes.cli.printing import emit
    from exes.cli.show_result import show_result
    from exes_client.schemas.teams import TeamRequest

    emit(operations().team(network, request_from(TeamRequest, options)), as_json, show_result)
