"""Print what training did."""

from exes.cli.printing import say
from exes_client.schemas.catalogue import TrainResult


def show_training(result: TrainResult) -> None:
    for model in result.models:
        metrics = ", ".join(f"{name} {value:g}" for name, value in model.metrics.items())
        say(f"Trained {model.name}" + (f" ({metrics})." if metrics else "."))
    for note in result.notes:
        say(note)
    say(f"The default ranker of {result.network} is {result.default_ranker}.")
