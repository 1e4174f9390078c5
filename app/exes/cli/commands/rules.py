from typing import Any

import click

from exes.cli import questions


@click.command()
@click.option("--person", metavar="ID", help="Without one, rules that hold across people.")
@click.option("--precision", type=float, help="How often a rule must hold.  [default: 0.95]")
@questions.facts_option
@questions.asking_options
@questions.max_edits_option
@questions.answers_option
def command(as_json: bool, **options: Any) -> None:
    """Find the rules behind a decision or a query.

    For a person: the skills and collaborations that suffice to keep their decision, and those
    that it needs. For a query: if-then rules that hold for anyone.
    """
    questions.answer(options | {"kind": "rules"}, as_json)
