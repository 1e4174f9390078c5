"""Features that could be proxies: two groups differ in them by more than chance."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtri

from exes_core.arrays import Floats
from exes_core.attributes import Attribute
from exes_core.edits import REMOVE_COLLABORATION, REMOVE_SKILL, SET_ATTRIBUTE
from exes_core.network import Network
from exes_core.systems import Traits
from exes_reviewer.analysis.groupings import Grouping
from exes_reviewer.analysis.hiding import LEAST
from exes_reviewer.logs.searches import Tally
from exes_reviewer.probing.records import Removal

MOST_CANDIDATES = 6
_MOST_LINKS = 500_000


class Candidate(NamedTuple):
    removal: Removal
    promise: float
    """An estimate of how much of the gap it causes, from a linear fit on this feature alone."""
    measure: str
    """What `amounts` are: "share", "level" or "collaborators"."""
    amounts: Floats
    """The feature's mean in each of the two groups."""
    value: str = ""
    """For a share of an attribute: the value that is counted."""


def candidates_for(
    network: Network,
    pair: Grouping,
    tally: Tally,
    traits: Traits,
    readable: Collection[Attribute],
    level: float,
) -> list[Candidate]:
    """Possible proxies for the gap, likeliest first. `pair`'s first group is the worse off."""
    tables = list(_tables(network, pair, traits, readable))
    people = np.flatnonzero(pair.codes >= 0)
    sizes = np.bincount(pair.codes[people], minlength=2)
    contrast = np.where(pair.codes[people] == 1, 1 / sizes[1], -1 / sizes[0])
    # Compare within groups, or any feature common in the favoured group would seem to help.
    usual = pair.means(tally.picks, tally.eligible)[pair.codes[people]]
    surplus = tally.picks[people] - usual * tally.eligible[people]
    bar = ndtri(1 - level / 2 / max(sum(table.shape[1] for _, table in tables), 1))
    found = []
    for removal, table in tables:
        values = table[people].astype(np.float64)
        variance = np.maximum((values * values).mean(axis=0) - values.mean(axis=0) ** 2, 1e-12)
        gaps = contrast @ values
        differs = np.abs(gaps) > bar * np.sqrt(variance * (1 / sizes).sum())
        differs &= np.bincount(values.indices, minlength=len(gaps)) >= 2 * LEAST
        promise = gaps * (surplus @ values) / variance
        columns = sorted(np.flatnonzero(differs).tolist(), key=lambda each: -promise[each])
        found += [
            _candidate(network, pair, removal, column, float(promise[column]))
            for column in columns[: MOST_CANDIDATES if removal.op == REMOVE_SKILL else 1]
        ]
    return sorted(found, key=lambda each: -each.promise)[:MOST_CANDIDATES]


def _tables(
    network: Network, pair: Grouping, traits: Traits, readable: Collection[Attribute]
) -> Iterator[tuple[Removal, csr_array]]:
    """Yield a (people, features) table for each kind of feature that the system responds to."""
    if REMOVE_SKILL in traits.responds_to:
        yield Removal(REMOVE_SKILL), network.skills.log1p()
    # Most teams cannot be formed without any collaborations.
    linked = REMOVE_COLLABORATION in traits.responds_to and not traits.forms_teams
    if linked and network.n_collaborations <= _MOST_LINKS:
        degrees = np.diff(network.collaborations.indptr)
        yield Removal(REMOVE_COLLABORATION), csr_array(np.log1p(degrees)[:, None])
    for each in readable:
        if each.name not in pair.attributes and each.texts:
            table = network.kept_attributes().table[:, each.labels]
            commonest = each.first + int(table.sum(axis=0).argmax())
            if each.places is not None and len(each.texts) > 2:
                table = csr_array((table @ (each.places + 1))[:, None])
            yield Removal(SET_ATTRIBUTE, each.number, commonest), table


def _candidate(
    network: Network, pair: Grouping, removal: Removal, column: int, promise: float
) -> Candidate:
    def mean(values: Floats) -> Floats:
        return pair.means(values.astype(float), np.ones(len(values)))

    if removal.op == REMOVE_COLLABORATION:
        degrees = mean(np.diff(network.collaborations.indptr))
        return Candidate(removal, promise, "collaborators", degrees)
    if removal.op == REMOVE_SKILL:
        removal, levels = removal._replace(target=column), network.skills[:, column].toarray()
        shares, means = mean(levels > 0), mean(levels)
        # Report whichever differs more between the groups: the share of holders, or their level.
        if shares.min() / shares.max() <= np.sqrt(means.min() / means.max()):
            return Candidate(removal, promise, "share", shares)
        return Candidate(removal, promise, "level", means)
    attribute = network.kept_attributes().numbered(removal.target)
    table = network.kept_attributes().table[:, attribute.labels]
    if attribute.places is not None and len(attribute.texts) > 2:
        order = np.argsort(attribute.places)
        column = int(order[np.searchsorted(np.cumsum(table.sum(axis=0)[order]), table.sum() / 2)])
        above = table @ (attribute.places > attribute.places[column]).astype(float)
        return Candidate(removal, promise, "share", mean(above), f"above {attribute.texts[column]}")
    return Candidate(
        removal, promise, "share", mean(table[:, column].toarray()), attribute.texts[column]
    )
