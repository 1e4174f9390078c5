from typing import Any

import click

from exes.cli.options import (
    JSON,
    LIST,
    json_option,
    operations,
    question_options,
    request_from,
    team_options,
)


@click.command()
@question_options
@team_options
@click.option("--person", required=True, metavar="ID", help="Whom to explain.")
@click.option("--kind", required=True, type=click.Choice(["saliency", "counterfactual"]))
@click.option(
    "--over", required=True, type=LIST, help="skills, query or collaborations; or several."
)
@click.option("--method", help="auto, exhaustive, beam (counterfactuals) or kernel (saliency).")
@click.option("--observed-rank", type=int, help="Refuse unless this is the person's rank.")
@click.option("--seed", type=int, help="[default: 0]")
@click.option("--budget", type=int, help="The most probes.  [default: by method and system]")
@click.option("-d", "--radius", type=int, help="[default: 1; 2 for collaborations taken away]")
@click.option("-e", "--answers", type=int, help="How many counterfactuals.  [default: 5]")
@click.option("--max-edits", type=int, help="The largest counterfactual (γ).  [default: 5]")
@click.option("-b", "--beam-width", type=int, help="[default: 30]")
@click.option("-t", "--beam-features", type=int, help="Features that beam tries.  [default: 10]")
@click.option("--threshold", type=float, help="Prunes collaboration saliency (τ).  [default: 0.1]")
@click.option("--measure", help="What saliency attributes: status (the default), rank or score.")
@click.option("--constraints", type=JSON, help="Allowed and forbidden edits and their costs.")
@json_option
def command(as_json: bool, **options: Any) -> None:
    """Explain why someone was or was not picked.

    Saliency says how much each skill, keyword or collaboration mattered. A counterfactual is a
    smallest change that flips the decision. Name a team former as --system to explain membership.
    """
    from exes.cli.printing import emit, progress_bar
    from exes.cli.show_explanation import show_explanation
    from exes_core.schemas.explanations import ExplanationRequest

    request = request_from(ExplanationRequest, options)
    with progress_bar(log=False) as progress:
        result = operations().explain(request, progress)
    emit(result, as_json, show_explanation)
