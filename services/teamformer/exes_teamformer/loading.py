"""The team formers on offer. Each is imported only when it is built."""

from exes_core.bundle import Bundle
from exes_core.definitions import Blueprint, Trainer
from exes_core.network import Network
from exes_core.progress import Progress
from exes_core.protocols import Ranker, TeamFormer
from exes_teamformer.formers.vbnn.settings import VbnnSettings


def default_former(network: Network) -> str:
    return "bfs" if network.n_collaborations else "cover"


def _bfs(network: Network, model: Bundle | None, ranker: Ranker | None) -> TeamFormer:
    from exes_teamformer.formers.bfs.former import BreadthFirstFormer

    assert ranker is not None
    return BreadthFirstFormer(network, ranker)


def _cover(network: Network, model: Bundle | None, ranker: Ranker | None) -> TeamFormer:
    from exes_teamformer.formers.cover.former import CoverFormer

    assert ranker is not None
    return CoverFormer(network, ranker)


def _diameter(network: Network, model: Bundle | None, ranker: Ranker | None) -> TeamFormer:
    from exes_teamformer.formers.trees.former import TreeFormer

    return TreeFormer.by_diameter(network)


def _authority(network: Network, model: Bundle | None, ranker: Ranker | None) -> TeamFormer:
    from exes_teamformer.formers.trees.former import TreeFormer

    return TreeFormer.by_authority(network)


def _vbnn(network: Network, model: Bundle | None, ranker: Ranker | None) -> TeamFormer:
    from exes_teamformer.formers.vbnn.systems import VbnnFormer

    assert model is not None
    return VbnnFormer(network, model)


def _vbnn_ranker(network: Network, model: Bundle | None) -> Ranker:
    from exes_teamformer.formers.vbnn.systems import VbnnRanker

    assert model is not None
    return VbnnRanker(network, model)


def _vbnn_lacks(network: Network) -> str | None:
    if network.works is not None and network.works.skills.nnz:
        return None
    lack = "has none" if network.works is None else "has none that calls for a skill"
    return (
        f"`vbnn` learns from past works, and this network {lack}. Import works with tags or "
        f"titles, or use {default_former(network)!r}, which needs no training."
    )


def _train_vbnn(network: Network, settings: VbnnSettings, seed: int, progress: Progress) -> Bundle:
    progress.report("training vbnn", 0)
    from exes_teamformer.formers.vbnn.training import train

    return train(network, settings, seed, progress)


def _carry_vbnn(model: Bundle, old: Network, new: Network) -> Bundle | None:
    from exes_teamformer.formers.vbnn.posterior import carry

    return carry(model, old, new)


BLUEPRINTS: dict[str, Blueprint] = {
    "bfs": Blueprint(_bfs, forms_teams=True, consults_ranker=True),
    "cover": Blueprint(_cover, forms_teams=True, consults_ranker=True),
    "diameter": Blueprint(_diameter, forms_teams=True),
    "authority": Blueprint(_authority, forms_teams=True),
    "vbnn": Blueprint(
        _vbnn,
        Trainer(VbnnSettings, _vbnn_lacks, _train_vbnn, _carry_vbnn),
        forms_teams=True,
        as_ranker=_vbnn_ranker,
    ),
}
