"""The two pruning models' trainers (an entry point), and loading a pruner from them."""

from dataclasses import dataclass
from functools import partial

from exes_client.errors import BadInput
from exes_core.definitions import Trainer
from exes_core.pruner import Pruner
from exes_platform.models import read_model
from exes_platform.storage.catalogue import VersionEntry
from exes_platform.systems import UNTRAINED
from exes_platform.tenants import Tenant
from exes_pruning import embedding, links
from exes_pruning.pruner import VectorPruner

TRAINERS = [
    Trainer(name, model.Settings, model.lacks, model.train, model.carry, by_default=True)
    for name, model in (("embedding", embedding), ("links", links))
]


@dataclass(frozen=True)
class PrunerRef:
    tenant: str
    network: str
    network_version: str
    version: str


def pruner_version(entry: VersionEntry) -> str:
    models = (entry.models.get(trainer.name) for trainer in TRAINERS)
    return "-".join(model.version if model else UNTRAINED for model in models)


def open_pruner(tenant: Tenant, ref: PrunerRef) -> Pruner:
    def build() -> Pruner:
        if len(parts := ref.version.split("-")) != len(TRAINERS):
            raise BadInput(f"{ref.version!r} is not a pruner's version. Copy it from an answer.")
        read = partial(read_model, tenant, ref.network, ref.network_version)
        models = (
            None if part == UNTRAINED else read(trainer, part)
            for trainer, part in zip(TRAINERS, parts, strict=True)
        )
        return VectorPruner(tenant.network(ref.network, ref.network_version), *models)

    return tenant.cached(ref.network, ref.network_version, ref, build)
