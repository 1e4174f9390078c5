"""The team formers on offer. Each is imported only when it is built."""

from exes_core.blueprints import Blueprint
from exes_core.bundle import Bundle
from exes_core.network import Network
from exes_core.protocols import Ranker, System


def default_former(network: Network) -> str:
    return "bfs" if network.n_collaborations else "cover"


def _bfs(network: Network, model: Bundle | None, ranker: Ranker | None) -> System:
    from exes_teamformer.bfs import BreadthFirstFormer

    assert ranker is not None
    return BreadthFirstFormer(network, ranker)


def _cover(network: Network, model: Bundle | None, ranker: Ranker | None) -> System:
    from exes_teamformer.cover import CoverFormer

    assert ranker is not None
    return CoverFormer(network, ranker)


def _diameter(network: Network, model: Bundle | None, ranker: Ranker | None) -> System:
    from exes_teamformer.trees import TreeFormer

    return TreeFormer.by_diameter(network)


def _authority(network: Network, model: Bundle | None, ranker: Ranker | None) -> System:
    from exes_teamformer.trees import TreeFormer

    return TreeFormer.by_authority(network)


BLUEPRINTS: dict[str, Blueprint] = {
    "bfs": Blueprint(_bfs, forms_teams=True, consults_ranker=True),
    "cover": Blueprint(_cover, forms_teams=True, consults_ranker=True),
    "diameter": Blueprint(_diameter, forms_teams=True),
    "authority": Blueprint(_authority, forms_teams=True),
}
