from typing import Any

import click

from exes.cli import asking


@click.command()
@asking.person_option
@click.option("--versus", required=True, metavar="ID", help="Whom to compare them with.")
@click.option(
    "--kind",
    default="saliency",
    show_default=True,
    type=click.Choice(["saliency", "counterfactual"]),
)
@asking.edits_option
@asking.asking_options
@asking.search_options
@asking.radius_option
@asking.answers_option
@asking.measure_option
def command(as_json: bool, **options: Any) -> None:
    """Explain why one person is above another.

    For a team former: why the first is on the team while the second is not.
    """
    asking.answer(options, as_json)
