from typing import Any

import click

from exes.cli import questions
from exes.cli.options import JSON, QUERY


@click.command()
@questions.person_option
@click.option("--also", "queries", type=QUERY, multiple=True, help="Another query. Repeatable.")
@click.option("--wording", type=JSON, help='Such as {"add_skill": "Answer a {skill} question"}.')
@questions.facts_option
@questions.asking_options
@questions.search_options
@questions.answers_option
def command(as_json: bool, **options: Any) -> None:
    """Say what someone can do to be picked.

    Advice holds only the person's own new skills, higher levels and new collaborations. With
    --also, it is the smallest plan that gets them picked for the most queries.
    """
    questions.answer(options | {"kind": "advice"}, as_json)
