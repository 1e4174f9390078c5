"""Train a network's models and choose its default ranker."""

from functools import cache

from exes_client.errors import BadInput, NotFound, did_you_mean, quoted
from exes_client.schemas.catalogue import TrainedModel, TrainRequest, TrainResult
from exes_client.schemas.common import validated
from exes_core.bundle import Bundle
from exes_core.definitions import Trainer
from exes_core.progress import Progress
from exes_core.registry import Registry
from exes_platform.storage.catalogue import UNTRAINED_RANKER, ModelEntry
from exes_platform.systems import SYSTEMS, definitions
from exes_platform.tenants import Tenant

_MODELS = Registry[Trainer]("exes.models", "model")
"""Those that belong to no system."""


@cache
def trainers() -> dict[str, Trainer]:
    return {**_MODELS, **{name: each.trainer for name, each in SYSTEMS.items() if each.trainer}}


def check_training(tenant: Tenant, name: str, request: TrainRequest) -> None:
    """Refuse at once what could only fail later."""
    catalogue = tenant.store.catalogue(name)
    if request.system is None:
        if request.options:
            raise BadInput("Options belong to one model. Name it as `system`.")
        return
    if request.system not in trainers():
        choices = f"These can be trained: {quoted(trainers())}."
        if request.system in definitions(tenant, name, catalogue):
            raise BadInput(f"{request.system!r} needs no training here. {choices}")
        hint = did_you_mean(request.system, [*trainers(), *SYSTEMS])
        raise NotFound(f"No system is named {request.system!r}.{hint} {choices}")
    trainer = trainers()[request.system]
    validated(trainer.settings, request.options)
    if reason := trainer.lacks(tenant.network(name, catalogue.entry().version)):
        raise BadInput(reason)


def train(tenant: Tenant, name: str, request: TrainRequest, progress: Progress) -> TrainResult:
    check_training(tenant, name, request)
    version = tenant.store.catalogue(name).entry().version
    network = tenant.network(name, version)
    wanted = (
        [request.system]
        if request.system
        else [key for key, each in trainers().items() if each.by_default]
    )
    lacking = {model: trainers()[model].lacks(network) for model in wanted}
    models = [model for model in wanted if not lacking[model]]
    trained = []
    for done, model in enumerate(models):
        trainer = trainers()[model]
        stretch = progress.part(done / len(models), (done + 1) / len(models))
        settings = validated(trainer.settings, request.options)
        bundle = trainer.train(network, settings, request.seed, stretch)
        trained.append(_keep(tenant, name, version, model, bundle))
    return TrainResult(
        network=name,
        version=version,
        models=trained,
        default_ranker=tenant.store.catalogue(name).entry(version).default_ranker,
        notes=[f"Skipped {model}. {reason}" for model, reason in lacking.items() if reason],
    )


def _keep(tenant: Tenant, name: str, version: str, model: str, bundle: Bundle) -> TrainedModel:
    with tenant.store.changing(name) as catalogue:
        entry = catalogue.entry(version)
        model_version = tenant.store.write_model(name, version, model, bundle)
        entry.models[model] = ModelEntry(version=model_version)
        if leads := trainers()[model].leads:
            entry.default_ranker = model if leads(bundle) else UNTRAINED_RANKER
    return TrainedModel(name=model, version=model_version, metrics=bundle.meta.get("metrics", {}))
