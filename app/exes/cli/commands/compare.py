from typing import Any

import click

from exes.cli import questions


@click.command()
@questions.person_option
@click.option("--versus", required=True, metavar="ID", help="Whom to compare them with.")
@click.option(
    "--kind",
    default="saliency",
    show_default=True,
    type=click.Choice(["saliency", "counterfactual"]),
)
@questions.edits_option
@questions.asking_options
@questions.search_options
@questions.radius_option
@questions.answers_option
@questions.measure_option
def command(as_json: bool, **options: Any) -> None:
    """Explain why one person is above another.

    For a team former: why the first is on the team while the second is not.
    """
    questions.answer(options, as_json)
