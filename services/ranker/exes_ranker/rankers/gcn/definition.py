"""What `gcn` needs, its options, and when it becomes the default."""

import numpy as np
from pydantic import Field

from exes_client.schemas.common import Request
from exes_core.bundle import Bundle
from exes_core.definitions import SystemDefinition, Trainer, lazy
from exes_core.network import Network

FEWEST_WORKS = 20


class GcnSettings(Request):
    hidden: int = Field(256, ge=1, le=1024, description="Width of the first layer.")
    embedding: int = Field(64, ge=1, le=1024, description="Width of the second layer.")
    steps: int = Field(200, ge=1, le=100_000, description="Batches of up to 1,024 works.")
    learning_rate: float = Field(0.02, gt=0, le=1)
    prior: float = Field(20.0, ge=0, le=1e6, description="How hard weights are pulled to zero.")
    most_people: int = Field(
        30_000, ge=100, description="A larger network is trained on a part of this size."
    )
    device: str = Field("cpu", pattern=r"^(cpu|cuda(:\d+)?)$")


def _lacks(network: Network) -> str | None:
    works = network.works if network.origin else None
    count = np.count_nonzero(np.diff(works.skills.indptr)) if works else 0
    if count >= FEWEST_WORKS:
        return None
    return (
        f"gcn learns from past works that name skills. It needs {FEWEST_WORKS}, and this network"
        f" has {count}. Import more works, or use `match`, which needs no training."
    )


def _leads(model: Bundle) -> bool:
    """If it found more members of held-out works. A draw goes to the simpler `match`."""
    metrics = model.meta["metrics"]
    return bool(metrics and metrics["gcn_recall"] > metrics["match_recall"])


_TRAIN, _CARRY = lazy(f"{__package__}.training.recipe:train"), lazy(f"{__package__}.skills:carry")
_PREPARE = lazy(f"{__package__}.encoding:with_encoding")
GCN = SystemDefinition(
    "gcn",
    lazy(f"{__package__}.encoding:build"),
    Trainer("gcn", GcnSettings, _lacks, _TRAIN, _CARRY, True, _leads, _PREPARE),
    title="Learnt ranking",
)
