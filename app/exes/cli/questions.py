"""The commands that ask about a query."""

from typing import Any

import click

from exes.cli.group import main, show_run
from exes.cli.options import JSON, QUERY, json_option, list_option, together


def _filters(context: click.Context, parameter: click.Parameter, items: list[str]) -> Any:
    from exes_core.wording.filters import parse_filters

    return parse_filters(items) or None


question_options = together(
    click.argument("network"),
    click.argument("query", type=QUERY, required=False),
    click.option("-k", type=int, help="How many to pick.  [default: 10, or half the people]"),
    click.option("--system", help="A ranker or team former.  [default: the network's]"),
    click.option("--text", help="Free text, beside QUERY or in its place."),
    click.option(
        "--filter",
        "filters",
        multiple=True,
        callback=_filters,
        metavar="FILTER",
        help="Such as site=Pune,Berlin or 'grade>=3'. Repeatable.",
    ),
    click.option("--context", type=JSON, help="Any JSON, for a system of your own."),
    list_option("--candidates", "IDS", "Pick only among these."),
    list_option("--exclude", "IDS", "Never pick these."),
    click.option("--versions", type=JSON, help="The `versions` of an earlier answer."),
)
team_options = together(
    click.option("--leader", metavar="ID", help="Whom the team grows around."),
    click.option("--ranker", help="The ranker that the team former consults."),
)
edit_option = click.option(
    "--edit", "edits", type=JSON, multiple=True, help="Ask what if: an edit, as JSON. Repeatable."
)
asking_options = together(
    question_options,
    team_options,
    click.option("--seed", type=int, help="[default: 0]"),
    click.option("--budget", type=int, help="The most probes.  [default: by kind and system]"),
    click.option("--deadline", type=float, help="Seconds, after which the best so far is shown."),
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


@main.command()
@question_options
@edit_option
@json_option
def search(**options: Any) -> None:
    """Rank the experts for a query.

    QUERY is skills with commas between them. A skill may carry a least level and a weight, as in
    "sql>=expert^2, python".
    """
    show_run("search", **options)


@main.command()
@question_options
@team_options
@edit_option
@json_option
def team(**options: Any) -> None:
    """Form a team for a query.

    QUERY is skills with commas between them. The formers are bfs (the default), cover (the
    default without collaborations), vbnn, diameter and authority. Without -k, all but vbnn stop
    once the query is covered.
    """
    show_run("team", **options)


@main.command()
@person_option
@list_option("--over", "LIST", "skills, collaborations or works.  [default: what the system reads]")
@asking_options
@constraints_option
def why(**options: Any) -> None:
    """Say in plain words why someone was or was not picked.

    It gives the decision, what decided it, and the most realistic next step. Name a team former as
    --system to ask about a team. `explain` and the other questions go into more detail.
    """
    show_run("why", **options)


@main.command()
@person_option
@click.option("--kind", required=True, help="saliency or counterfactual, or any other kind.")
@list_option(
    "--over", "LIST", "skills, collaborations, works, attributes, query or text; or several."
)
@asking_options
@search_options
@radius_option
@answers_option
@click.option("-b", "--beam-width", type=int, help="[default: 30]")
@click.option("-t", "--beam-features", type=int, help="Features that beam tries.  [default: 10]")
@click.option("--threshold", type=float, help="Prunes collaboration saliency (τ).  [default: 0.1]")
@measure_option
def explain(**options: Any) -> None:
    """Explain why someone was or was not picked.

    Saliency says how much each skill, work, phrase and so on mattered. A counterfactual is a
    smallest change that flips the decision. Both need --over. Name a team former as --system to
    explain membership. The other kinds have commands of their own, with more options.
    """
    show_run("explain", **options)


@main.command()
@person_option
@click.option("--also", "queries", type=QUERY, multiple=True, help="Another query. Repeatable.")
@click.option("--wording", type=JSON, help='Such as {"add_skill": "Answer a {skill} question"}.')
@list_option("--over", "LIST", "skills, collaborations or works.  [default: the first two]")
@asking_options
@search_options
@answers_option
def advise(**options: Any) -> None:
    """Say what someone can do to be picked.

    Advice holds only the person's own new skills, higher levels, collaborations and works. With
    --also, it is the smallest plan that gets them picked for the most queries.
    """
    show_run("advise", **options)


@main.command()
@person_option
@edits_option
@asking_options
@search_options
@radius_option
@click.option("-e", "--answers", type=int, help="Eight times this many are weighed.  [default: 5]")
def tradeoffs(**options: Any) -> None:
    """Weigh the changes that would flip a decision.

    Lists those that no other beats on cost, plausibility, robustness, disruption and generality.
    """
    show_run("tradeoffs", **options)


@main.command()
@person_option
@click.option("--versus", required=True, metavar="ID", help="Whom to compare them with.")
@click.option("--kind", default="saliency", help="saliency (the default) or counterfactual.")
@edits_option
@asking_options
@search_options
@radius_option
@answers_option
@measure_option
def compare(**options: Any) -> None:
    """Explain why one person is above another.

    For a team former: why the first is on the team while the second is not.
    """
    show_run("compare", **options)


@main.command()
@click.option("--person", metavar="ID", help="Without one, rules that hold across people.")
@click.option("--precision", type=float, help="How often a rule must hold.  [default: 0.95]")
@facts_option
@asking_options
@max_edits_option
@answers_option
def rules(**options: Any) -> None:
    """Find the rules behind a decision or a query.

    For a person: the skills and collaborations that suffice to keep their decision, and those
    that it needs. For a query: if-then rules that hold for anyone.
    """
    show_run("rules", **options)


@main.command()
@click.option("--person", metavar="ID", help="Without one, everyone who came close.")
@facts_option
@asking_options
@constraints_option
@click.option("-e", "--answers", type=int, help="How many to list.  [default: 10]")
def data_errors(**options: Any) -> None:
    """Find missing data that costs someone a place.

    Lists skills and collaborations that the network has probably missed, by likelihood and effect.
    """
    show_run("data_errors", **options)


@main.command()
@click.option("--person", metavar="ID", help="List this person too, wherever they stand.")
@facts_option
@asking_options
@search_options
def stability(**options: Any) -> None:
    """Say how firm the top k, or the team, is.

    Lists each person's distance from flipping, and suggests a k where the boundary is firm.
    """
    show_run("stability", **options)
