from typing import Any

import click

from exes.cli.options import edit_option, json_option, operations, question_options, request_from


@click.command()
@question_options
@edit_option
@json_option
def command(network: str, as_json: bool, **options: Any) -> None:
    """Rank the experts for a query.

    QUERY is skills with commas between them. A skill may carry a least level and a weight, as in
    "sql>=expert^2, python".
    """
    from exes.cli.printing import emit
    from exes.cli.show_result import show_result
    from exes_client.schemas.search import SearchRequest

    emit(operations().search(network, request_from(SearchRequest, options)), as_json, show_result)
