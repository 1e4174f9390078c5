from typing import Any

import click

from exes.cli import questions
from exes.cli.options import list_option

_KINDS = ["saliency", "counterfactual", "advice", "tradeoffs", "rules", "data_errors", "stability"]


@click.command()
@questions.person_option
@click.option("--kind", required=True, type=click.Choice(_KINDS))
@list_option("--over", "LIST", "skills, query or collaborations; or several.")
@questions.asking_options
@questions.search_options
@questions.radius_option
@questions.answers_option
@click.option("-b", "--beam-width", type=int, help="[default: 30]")
@click.option("-t", "--beam-features", type=int, help="Features that beam tries.  [default: 10]")
@click.option("--threshold", type=float, help="Prunes collaboration saliency (τ).  [default: 0.1]")
@questions.measure_option
def command(as_json: bool, **options: Any) -> None:
    """Explain why someone was or was not picked.

    Saliency says how much each skill, keyword or collaboration mattered. A counterfactual is a
    smallest change that flips the decision. Both need --over. Name a team former as --system to
    explain membership. The other kinds have commands of their own, with more options.
    """
    questions.answer(options, as_json)
