"""The systems and trainable models that ship with ExES."""

from exes_core.definitions import Blueprint, Trainer
from exes_pruning.loading import TRAINERS as PRUNER_TRAINERS
from exes_ranker.loading import BLUEPRINTS as RANKERS
from exes_teamformer.loading import BLUEPRINTS as FORMERS

BLUEPRINTS: dict[str, Blueprint] = RANKERS | FORMERS
TRAINERS: dict[str, Trainer] = PRUNER_TRAINERS | {
    name: blueprint.trainer for name, blueprint in BLUEPRINTS.items() if blueprint.trainer
}
