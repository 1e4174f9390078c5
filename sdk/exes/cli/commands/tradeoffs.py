from typing import Any

import click

from exes.cli import asking


@click.command()
@asking.person_option
@asking.edits_option
@asking.asking_options
@asking.search_options
@asking.radius_option
@click.option("-e", "--answers", type=int, help="Eight times this many are weighed.  [default: 5]")
def command(as_json: bool, **options: Any) -> None:
    """Weigh the changes that would flip a decision.

    Lists those that no other beats on cost, plausibility, robustness, disruption and generality.
    """
    asking.answer(options | {"kind": "tradeoffs"}, as_json)
