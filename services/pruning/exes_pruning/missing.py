"""Which skills and collaborations are probably missing from a network.

Each likelihood is a logistic function of a few signals. The weights were fitted on a network with
5% of its facts hidden, so likelihoods are roughly calibrated for that rate of loss.

`skills` and `links` return one person's candidates, and the likelihood of each.
"""

import numpy as np
from scipy.special import expit

from exes_core.arrays import Floats, Ints, gather_runs
from exes_core.network import Network
from exes_pruning.vectors import held

_MOST_LOOKED_AT = 300
_SKILL_WEIGHTS = np.array([-0.6, 0.8, 1.1])
_LINK_WEIGHTS = np.array([-2.1, 1.8, 0.4, 3.6, 3.6])


def skills(network: Network, person: int) -> tuple[Ints, Floats]:
    """Score skills by similar collaborators who hold them, and co-occurrence with the person's."""
    own, near = network.skills_of(person), _witnesses(network, person)
    weights = _likeness(network, near, own) ** 2 + 1e-3
    share = weights @ held(network.skills[near]) / (weights.sum() + 0.1)
    starts, together = network.holders.indptr, np.zeros(network.n_skills)
    for skill in own[:: len(own) // _MOST_LOOKED_AT + 1]:
        holders = network.holders.indices[starts[skill] : starts[skill + 1]]
        sample = holders[:: len(holders) // _MOST_LOOKED_AT + 1]
        theirs = gather_runs(network.skills.indptr, network.skills.indices, sample)[1]
        together = np.maximum(together, np.bincount(theirs, None, len(share)) / (len(sample) + 2))
    lacked = np.setdiff1d(np.flatnonzero(share + together), own)
    signs = np.log(np.array([share[lacked], together[lacked]]) + 0.003)
    return lacked, _chances(_SKILL_WEIGHTS, signs)


def links(network: Network, person: int) -> tuple[Ints, Floats]:
    """Score possible collaborators by shared collaborators and shared skills.

    Shared collaborators give three signals: the resource allocation index, their count, and their
    share of the smaller neighbourhood.
    """
    near = _witnesses(network, person)
    theirs = network.collaborations[near]
    others = np.setdiff1d(theirs.indices, np.append(network.collaborators(person), person))
    shared = theirs[:, others]
    common = shared.sum(axis=0)
    fewer = np.minimum(len(near), _degrees(network, others))
    signs = [np.log((1 / _degrees(network, near)) @ shared), np.log(common), common / (fewer + 1)]
    signs.append(_likeness(network, others, network.skills_of(person)))
    return others, _chances(_LINK_WEIGHTS, np.array(signs))


def _witnesses(network: Network, person: int) -> Ints:
    """The person's collaborators. For a hub, only those of lowest degree, who reveal the most."""
    near = network.collaborators(person)
    return near[np.argsort(_degrees(network, near), kind="stable")[:_MOST_LOOKED_AT]]


def _degrees(network: Network, people: Ints) -> Ints:
    starts = network.collaborations.indptr
    return np.asarray(starts[people + 1] - starts[people])


def _likeness(network: Network, people: Ints, own: Ints) -> Floats:
    """The share of these skills that each person holds."""
    return np.asarray(held(network.skills[people])[:, own].sum(axis=1) / max(len(own), 1))


def _chances(weights: Floats, signs: Floats) -> Floats:
    return np.asarray(expit(weights[0] + weights[1:] @ signs))
