from typing import Any

import click

from exes.cli import questions


@click.command()
@click.option("--person", metavar="ID", help="List this person too, wherever they stand.")
@questions.facts_option
@questions.asking_options
@questions.search_options
def command(as_json: bool, **options: Any) -> None:
    """Say how firm the top k, or the team, is.

    Lists each person's distance from flipping, and suggests a k where the boundary is firm.
    """
    questions.answer(options | {"kind": "stability"}, as_json)
