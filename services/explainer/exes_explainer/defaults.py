"""The settings that depend on the system and on the kind of explanation."""

from collections.abc import Iterable, Sequence

import numpy as np

from exes_client.schemas.explanations import ExplanationRequest
from exes_core.edits import Op
from exes_core.network import Network
from exes_core.protocols import Traits

# For cheap probes, and for costly ones.
_BUDGETS = {
    ("counterfactual", "auto"): (200_000, 500),
    ("counterfactual", "beam"): (200_000, 20_000),
    ("counterfactual", "exhaustive"): (1_000_000, 20_000),
    ("saliency", "auto"): (2048, 500),
    ("saliency", "kernel"): (2048, 500),
    ("saliency", "exhaustive"): (100_000, 20_000),
    ("advice", "auto"): (50_000, 500),
    ("tradeoffs", "auto"): (20_000, 500),
    ("rules", "auto"): (12_000, 500),
    ("data_errors", "auto"): (2000, 500),
    ("stability", "auto"): (20_000, 500),
}
# Past either, a probe about the person is no longer cheap.
_MOST_COLLABORATORS = 400
_MOST_ONWARD_LINKS = 20_000


def budget_for(request: ExplanationRequest, traits: Traits, crowding: float = 1) -> int:
    kind, method = request.kind, request.method
    cheap, costly = _BUDGETS.get((kind, method)) or _BUDGETS["counterfactual", method]
    return request.budget or (max(int(cheap / crowding), costly) if traits.cheap else costly)


def crowding_of(
    network: Network, request: ExplanationRequest, selected: bool, team: Sequence[int]
) -> float:
    """How many times more of the network the request's probes touch than a cheap probe does.
    Forming a team weighs up its members' collaborators, whatever was edited."""
    people, offsets = list(team), network.collaborations.indptr
    if request.person is not None and request.overs != ["query"]:
        people.append(network.person(request.person))
    if "collaborations" in request.overs and request.kind != "saliency" and not selected:
        people.append(int(np.diff(offsets).argmax()))  # A new collaborator can be anyone.
    crowding = 1.0
    for others in map(network.collaborators, people):
        onward = int((offsets[others + 1] - offsets[others]).sum())
        crowding = max(crowding, len(others) / _MOST_COLLABORATORS, onward / _MOST_ONWARD_LINKS)
    return crowding


def radius_for(op: Op, asked: int | None) -> int:
    """The thesis looks two steps away for collaborations to remove, and one for the rest."""
    if asked is not None:
        return asked
    return 2 if op == Op.REMOVE_COLLABORATION else 1


def common_radius(ops: Iterable[Op], asked: int | None) -> int | None:
    """The radius to record, so that asking again with it gives the same answer."""
    radii = {radius_for(op, asked) for op in ops}
    return radii.pop() if len(radii) == 1 else asked
