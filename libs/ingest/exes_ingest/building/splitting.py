"""Hold works out of a network, for evaluation."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from exes_client.errors import BadInput
from exes_core.arrays import Bools, canonical
from exes_core.network import Network
from exes_ingest.building.deriving import Derivation


@dataclass(frozen=True)
class Split:
    train: Network
    """The same people in the same order, built from the remaining works and explicit tables."""
    queries: csr_array
    """(held works, the skills of `train`). A row is empty if `train` knows none of its terms."""
    members: csr_array
    """(held works, people)"""


def hold_out(network: Network, held: Bools) -> Split:
    """Derive the network again without the works where `held` is true."""
    if network.works is None or network.origin is None:
        raise BadInput("The network has no works to hold out. Import it with its past works.")
    if held.dtype != bool or held.shape != (len(network.works),):
        raise ValueError(f"`held` must be {len(network.works)} booleans, one for each work.")
    records = network.origin.records
    derivation = Derivation(replace(network.origin, records=records.take(np.flatnonzero(~held))))
    train = derivation.network(network.person_ids, network.person_names, network.levels)
    return Split(
        train=replace(train, attributes=network.attributes, aliases=network.aliases),
        queries=derivation.queries(records.take(np.flatnonzero(held))),
        members=canonical(network.works.members[np.flatnonzero(held)]),
    )
