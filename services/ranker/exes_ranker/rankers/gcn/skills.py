"""Move a `gcn` from one network's skills to another's."""

import numpy as np
from scipy.sparse import coo_array, csr_array

from exes_core.arrays import Floats
from exes_core.bundle import Bundle
from exes_core.network import Network

PER_SKILL = ("first", "keywords", "gains")


def rarity_of(network: Network) -> Floats:
    """Each skill's inverse frequency among people: positive, and 1 on average."""
    holders = np.bincount(network.skills.indices, minlength=network.n_skills)
    rarity = np.log((network.n_people + 2) / (holders + 1))
    return np.asarray(rarity / rarity.mean(), np.float32)


def renumbering(old: Network, new: Network) -> csr_array:
    """(old skills, new skills): 1 where they are the same skill."""
    found = [(number, new.find_skill(name)) for number, name in enumerate(old.skill_names)]
    same = np.array([pair for pair in found if pair[1] is not None], np.int32).reshape(-1, 2)
    cells = coo_array((np.ones(len(same), np.float32), same.T), (old.n_skills, new.n_skills))
    return cells.tocsr()


def carry(model: Bundle, old: Network, new: Network) -> Bundle | None:
    """A skill that is new counts by its rarity alone, until the model is trained again."""
    moving = renumbering(old, new)
    if not moving.nnz:
        return None
    arrays = model.arrays | {name: moving.T @ model.arrays[name] for name in PER_SKILL}
    unseen = moving.sum(axis=0) == 0
    arrays["gains"][unseen] = model.meta["gain"] * rarity_of(new)[unseen] ** model.meta["power"]
    return Bundle(arrays, model.meta)
