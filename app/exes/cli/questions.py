"""What `explain` and the commands for the other questions share."""

from collections.abc import Mapping
from typing import Any

import click

from exes.cli.options import (
    JSON,
    json_option,
    list_option,
    operations,
    question_options,
    request_from,
    team_options,
    together,
)

asking_options = together(
    question_options,
    team_options,
    click.option("--seed", type=int, help="[default: 0]"),
    click.option("--budget", type=int, help="The most probes.  [default: by kind and system]"),
    json_option,
)
person_option = together(
    click.option("--person", required=True, metavar="ID", help="Whom this is about."),
    click.option("--observed-rank", type=int, help="Refuse unless this is the person's rank."),
)
facts_option = list_option("--over", "LIST", "skills, collaborations, or both (default).")
edits_option = list_option(
    "--over", "LIST", "skills, query or collaborations.  [default: all but query]"
)
constraints_option = click.option(
    "--constraints", type=JSON, help="Allowed and forbidden edits and their costs."
)
max_edits_option = click.option(
    "--max-edits", type=int, help="The largest change (γ).  [default: 5]"
)
answers_option = click.option("-e", "--answers", type=int, help="How many to find.  [default: 5]")
radius_option = click.option(
    "-d", "--radius", type=int, help="[default: 1; 2 for collaborations taken away]"
)
measure_option = click.option(
    "--measure", help="What saliency attributes: status (the default), rank or score."
)
search_options = together(
    click.option("--method", help="auto, exhaustive, beam (not saliency) or kernel (saliency)."),
    max_edits_option,
    constraints_option,
)


def answer(options: Mapping[str, Any], as_json: bool) -> None:
    from exes.cli.printing import emit, progress_bar
    from exes.cli.show_explanation import show_explanation
    from exes_client.schemas.explanations import ExplanationRequest

    request = request_from(ExplanationRequest, options)
    with progress_bar(log=False) as progress:
        result = operations().explain(request, progress)
    emit(result, as_json, show_explanation)
