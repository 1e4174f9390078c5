"""The options of `vbnn` training, and the two recipes."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from exes_client.schemas.common import Request

Vectors = Literal["occurrence", "doc2vec"]


class VbnnSettings(Request):
    recipe: Literal["softmax", "paper"] = "softmax"
    skills_in: Vectors | None = Field(
        None, description="By default occurrence; doc2vec, the paper's best, with its recipe."
    )
    experts_out: Vectors = "occurrence"
    hidden: int | None = Field(None, ge=1, le=2048, description="By default up to 768, or 100.")
    steps: int | None = Field(None, ge=1, le=1_000_000, description="By default 400, or 2,000.")
    device: str = Field("cpu", pattern=r"^(cpu|cuda(:\d+)?)$")


@dataclass(frozen=True)
class Recipe:
    """Pairs are for the hidden layer and the output layer."""

    softmax: bool
    """Experts compete for a work. Otherwise each has a sigmoid, or their vector is regressed."""
    skills_in: Vectors
    hidden: int
    leak: float
    """The hidden layer's slope below zero."""
    steps: int
    batches_per_epoch: int
    learning_rates: tuple[float, float]
    initial_spreads: tuple[float, float]
    prior_spreads: tuple[float, float]
    kl_weight: float
    dropouts: tuple[float, float]


RECIPES = {
    "softmax": Recipe(
        softmax=True,
        skills_in="occurrence",
        hidden=768,
        leak=0.4,
        steps=400,
        batches_per_epoch=50,
        learning_rates=(0.014, 0.002),
        initial_spreads=(0.3, 0.001),
        prior_spreads=(0.5, 0.1),
        kl_weight=0.001,
        dropouts=(0.3, 0.25),
    ),
    # The paper gives the width, the activations, the optimiser and the objective, but not the rest.
    "paper": Recipe(
        softmax=False,
        skills_in="doc2vec",
        hidden=100,
        leak=0.0,
        steps=2000,
        batches_per_epoch=200,
        learning_rates=(0.001, 0.001),
        initial_spreads=(0.1, 0.1),
        prior_spreads=(1.0, 1.0),
        kl_weight=1.0,
        dropouts=(0.0, 0.0),
    ),
}
