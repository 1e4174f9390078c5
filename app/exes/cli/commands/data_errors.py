from typing import Any

import click

from exes.cli import questions


@click.command()
@click.option("--person", metavar="ID", help="Without one, everyone who came close.")
@questions.facts_option
@questions.asking_options
@questions.constraints_option
@click.option("-e", "--answers", type=int, help="How many to list.  [default: 10]")
def command(as_json: bool, **options: Any) -> None:
    """Find missing data that costs someone a place.

    Lists skills and collaborations that the network has probably missed, by likelihood and effect.
    """
    questions.answer(options | {"kind": "data_errors"}, as_json)
