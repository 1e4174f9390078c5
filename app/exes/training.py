"""Train a network's models and choose its default ranker."""

from exes.builtin import BLUEPRINTS, TRAINERS
from exes.loading import Loader
from exes_client.errors import BadInput, NotFound, did_you_mean, quoted
from exes_client.schemas.catalogue import TrainedModel, TrainRequest, TrainResult
from exes_client.schemas.common import validated
from exes_core.bundle import Bundle
from exes_core.progress import Progress
from exes_platform.storage.catalogue import ModelEntry
from exes_ranker.loading import better_ranker

_DEFAULT_MODELS = ("embedding", "links", "gcn")


def check_training(loader: Loader, name: str, request: TrainRequest) -> None:
    """Refuse at once what could only fail later."""
    catalogue = loader.store.catalogue(name)
    if request.system is None:
        if request.options:
            raise BadInput("Options belong to one model. Name it as `system`.")
        return
    if request.system not in TRAINERS:
        choices = f"These can be trained: {quoted(TRAINERS)}."
        if request.system in loader.blueprints(name, catalogue):
            raise BadInput(f"{request.system!r} needs no training here. {choices}")
        hint = did_you_mean(request.system, [*TRAINERS, *BLUEPRINTS])
        raise NotFound(f"No system is named {request.system!r}.{hint} {choices}")
    trainer = TRAINERS[request.system]
    validated(trainer.settings, request.options)
    if reason := trainer.lacks(loader.network(name, catalogue.entry().version)):
        raise BadInput(reason)


def train(loader: Loader, name: str, request: TrainRequest, progress: Progress) -> TrainResult:
    check_training(loader, name, request)
    version = loader.store.catalogue(name).entry().version
    network = loader.network(name, version)
    wanted = [request.system] if request.system else _DEFAULT_MODELS
    lacking = {model: TRAINERS[model].lacks(network) for model in wanted}
    models = [model for model in wanted if not lacking[model]]
    trained = []
    for done, model in enumerate(models):
        trainer = TRAINERS[model]
        stretch = progress.part(done / len(models), (done + 1) / len(models))
        settings = validated(trainer.settings, request.options)
        bundle = trainer.train(network, settings, request.seed, stretch)
        trained.append(_keep(loader, name, version, model, bundle))
    return TrainResult(
        network=name,
        version=version,
        models=trained,
        default_ranker=loader.store.catalogue(name).entry(version).default_ranker,
        notes=[f"Skipped {model}. {reason}" for model, reason in lacking.items() if reason],
    )


def _keep(loader: Loader, name: str, version: str, model: str, bundle: Bundle) -> TrainedModel:
    with loader.store.changing(name) as catalogue:
        entry = catalogue.entry(version)
        model_version = loader.store.write_model(name, version, model, bundle)
        entry.models[model] = ModelEntry(version=model_version)
        if model == "gcn":
            entry.default_ranker = better_ranker(bundle)
    return TrainedModel(name=model, version=model_version, metrics=bundle.meta.get("metrics", {}))
