"""The team formers on offer, which an entry point hands to the platform."""

from typing import Any

from exes_core.definitions import SystemDefinition, Trainer, lazy
from exes_core.network import Network
from exes_platform.systems import default_former
from exes_teamformer.formers.vbnn.settings import VbnnSettings


def _former(name: str, builder: str, **facts: Any) -> SystemDefinition:
    return SystemDefinition(
        name, lazy(f"exes_teamformer.formers.{builder}"), forms_teams=True, **facts
    )


def _vbnn_lacks(network: Network) -> str | None:
    if network.works is not None and network.works.skills.nnz:
        return None
    lack = "has none" if network.works is None else "has none that calls for a skill"
    return (
        f"`vbnn` learns from past works, and this network {lack}. Import works with tags or "
        f"titles, or use {default_former(network)!r}, which needs no training."
    )


_VBNN = Trainer(
    "vbnn",
    VbnnSettings,
    _vbnn_lacks,
    lazy("exes_teamformer.formers.vbnn.training:train"),
    lazy("exes_teamformer.formers.vbnn.posterior:carry"),
)
FORMERS = [
    _former(
        "bfs",
        "bfs.former:BreadthFirstFormer",
        consults_ranker=True,
        suits=lambda network: network.n_collaborations > 0,
        title="Near the leader",
    ),
    _former(
        "cover",
        "cover.former:CoverFormer",
        consults_ranker=True,
        suits=lambda network: True,
        title="Fewest people",
    ),
    _former("diameter", "trees.former:TreeFormer.by_diameter", title="Closest together"),
    _former("authority", "trees.former:AuthorityFormer", title="Most authority"),
    _former(
        "vbnn", "vbnn.systems:build", trainer=_VBNN, also_ranks=True, title="Learnt from past teams"
    ),
]
