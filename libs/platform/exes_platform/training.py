"""Train a network's models and choose its default ranker."""

from functools import cache, partial

from exes_client.errors import BadInput, NotFound, Unavailable, did_you_mean, quoted
from exes_client.schemas.catalogue import TrainedModel, TrainRequest, TrainResult
from exes_client.schemas.common import validated
from exes_core.bundle import Bundle
from exes_core.definitions import Trainer
from exes_core.progress import Progress
from exes_core.registry import Registry
from exes_platform.models import fitted
from exes_platform.storage.blobs import Blobs
from exes_platform.storage.catalogue import (
    UNTRAINED_RANKER,
    Catalogue,
    ModelEntry,
    StoredModel,
    model_key,
)
from exes_platform.storage.history import with_labels
from exes_platform.systems import SYSTEMS, definitions
from exes_platform.tenants import Tenant

_MODELS = Registry[Trainer]("exes.models", "model")
"""Trainers of the models that belong to no system."""


@cache
def trainers() -> dict[str, Trainer]:
    return {**_MODELS, **{name: each.trainer for name, each in SYSTEMS.items() if each.trainer}}


def check_training(tenant: Tenant, name: str, request: TrainRequest) -> None:
    """Validate a training request now, so that it does not fail later as a job."""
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
    before = tenant.store.catalogue(name)
    version = before.entry().version
    if before.entry().owed:
        raise Unavailable("Someone is being erased from this network. Train once that has ended.")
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
        stored = with_labels(bundle, network)
        metrics = bundle.meta.get("metrics", {})
        trained.append(TrainedModel(name=model, version=stored.content_hash(), metrics=metrics))
        keep = partial(_keep, tenant, name, before, trainer, stored, trained[-1].version)
        tenant.store.change(name, keep)
    notes = [f"Skipped {model}. {reason}" for model, reason in lacking.items() if reason]
    current = tenant.store.catalogue(name).entry()
    if trained and current.version != version:
        notes.append(
            f"The network changed during training. Its current version, {current.version}, has "
            "these models too wherever they fit it, marked stale."
        )
    return TrainResult(
        network=name,
        version=version,
        models=trained,
        default_ranker=current.default_ranker,
        notes=notes,
    )


def _keep(
    tenant: Tenant,
    name: str,
    before: Catalogue,
    trainer: Trainer,
    stored: Bundle,
    model_version: str,
    catalogue: Catalogue,
    blobs: Blobs,
) -> None:
    """Give the model to the version that it was trained on, and to the current one."""
    if catalogue.erasures != before.erasures:
        raise Unavailable("Someone was erased during training, so it was not kept. Train again.")
    trained_on, key = before.entry().version, model_key(trainer.name, model_version)
    catalogue.models[key] = StoredModel(blob=blobs.write("model", stored))
    for entry in filter(None, (catalogue.find(trained_on), catalogue.entry())):
        stale, own = entry.version != trained_on, entry.models.get(trainer.name)
        if stale and own and not own.stale:
            continue
        if stale and not fitted(trainer, stored, tenant.store.read_network(name, entry.version)):
            continue
        if own and own.version != model_version:
            entry.earlier_models.append(model_key(trainer.name, own.version))
        entry.models[trainer.name] = ModelEntry(version=model_version, stale=stale)
        if trainer.leads:
            entry.default_ranker = trainer.name if trainer.leads(stored) else UNTRAINED_RANKER
