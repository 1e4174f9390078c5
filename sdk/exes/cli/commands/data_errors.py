from typing import Any

import click

from exes.cli import asking


@click.command()
@click.option("--person", metavar="ID", help="Without one, everyone who came close.")
@asking.facts_option
@asking.asking_options
@asking.constraints_option
@click.option("-e", "--answers", type=int, help="How many to list.  [default: 10]")
def command(as_json: bool, **options: Any) -> None:
    """Find missing data that costs someone a place.

    Lists skills and collaborations that the network has probably missed, by likelihood and effect.
    """
    asking.answer(options | {"kind": "data_errors"}, as_json)
