from typing import Any

import click

from exes.cli.options import SETTING, json_option, operations, request_from


@click.command()
@click.argument("network")
@click.option("--system", help="Train only this: gcn, vbnn, embedding or links.")
@click.option("--seed", type=int)
@click.option("--set", "settings", type=SETTING, multiple=True, help="A setting of that model.")
@json_option
def command(network: str, settings: tuple[tuple[str, Any]], as_json: bool, **options: Any) -> None:
    """Train the models that the defaults need."""
    from exes.cli.printing import emit, progress_bar
    from exes.cli.show_training import show_training
    from exes_client.schemas.catalogue import TrainRequest

    request = request_from(TrainRequest, options | {"options": dict(settings)})
    with progress_bar() as progress:
        result = operations().train(network, request, progress)
    emit(result, as_json, show_training)
