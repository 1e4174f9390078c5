from typing import Any

import click

from exes.cli.options import JSON, json_option, list_option, operations, request_from


@click.command()
@click.argument("network")
@click.option(
    "--system",
    "systems",
    multiple=True,
    help='A name, or JSON such as {"system": "bfs", "ranker": "match"}. Repeatable.  '
    "[default: the network's ranker and team former]",
)
@list_option("-k", "CUTOFFS", "[default: 1,5,10]")
@click.option("--split", type=click.Choice(["folds", "time"]), help="[default: folds]")
@click.option("--folds", type=int, help="[default: 5]")
@click.option("--run-folds", type=int, help="Run only this many of the folds.")
@click.option("--since", metavar="YYYY-MM-DD", help="Where a time split's test works start.")
@click.option("--max-queries", type=int, help="Test works sampled in a fold.  [default: 1000]")
@click.option("--seed", type=int, help="[default: 0]")
@json_option
def command(network: str, systems: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Measure how well systems find the members of held-out works.

    Skills, collaborations and models are made afresh in each fold, without its test works.
    """
    from exes.cli.printing import emit, progress_bar
    from exes.cli.show_evaluation import show_evaluation
    from exes.evaluation import evaluate
    from exes_client.schemas.evaluation import EvaluationRequest

    entrants = [JSON(system) if system.lstrip().startswith("{") else system for system in systems]
    request = request_from(EvaluationRequest, options | {"systems": entrants})
    with progress_bar() as progress:
        result = evaluate(operations().loader, network, request, progress)
    emit(result, as_json, show_evaluation)
