from typing import Any

import click

from exes.cli import questions


@click.command()
@questions.person_option
@questions.edits_option
@questions.asking_options
@questions.search_options
@questions.radius_option
@click.option("-e", "--answers", type=int, help="Eight times this many are weighed.  [default: 5]")
def command(as_json: bool, **options: Any) -> None:
    """Weigh the changes that would flip a decision.

    Lists those that no other beats on cost, plausibility, robustness, disruption and generality.
    """
    questions.answer(options | {"kind": "tradeoffs"}, as_json)
