"""Group people by each attribute, and by each pair of attributes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np

from exes_client.errors import BadInput
from exes_client.schemas.reviews import Values
from exes_core.arrays import Bools, Floats, Ints
from exes_core.attributes import Attribute
from exes_core.network import Network
from exes_reviewer.analysis.hiding import (
    ABSENT,
    HIDDEN,
    UNKNOWN,
    Shuffle,
    hide_in_table,
    hide_small,
)

MOST_VALUES = 50


@dataclass(frozen=True)
class Grouping:
    attributes: list[str]
    groups: list[Values]
    """Only the groups that may be shown."""
    codes: Ints
    """Each person's group number, or `UNKNOWN`, `HIDDEN` or `ABSENT`."""
    withheld: list[bool]
    hides: bool

    @property
    def name(self) -> str:
        return " and ".join(self.attributes)

    @property
    def is_single(self) -> bool:
        """Whether it groups by one attribute, rather than an intersection of two."""
        return len(self.attributes) == 1

    def sums(self, values: Floats | Bools) -> Floats:
        shown = self.codes >= 0
        return np.bincount(self.codes[shown], values[shown], len(self.groups)).astype(float)

    def means(self, totals: Floats, counts: Floats) -> Floats:
        """0 for a group with no count."""
        return self.sums(totals) / np.maximum(self.sums(counts), 1e-12)

    def stderrs(self, totals: Floats, counts: Floats) -> Floats:
        """Standard errors clustered by person, since the same people recur across searches."""
        residuals = (
            totals - np.append(self.means(totals, counts), 0)[np.maximum(self.codes, -1)] * counts
        )
        return np.sqrt(self.sums(residuals**2)) / np.maximum(self.sums(counts), 1e-12)

    def only(self, kept: Sequence[int] | Ints) -> Grouping:
        """Keep only these groups, renumbered in this order."""
        numbers = np.full(len(self.groups) + 1, HIDDEN)
        numbers[kept] = np.arange(len(kept))
        return replace(
            self,
            groups=[self.groups[each] for each in kept],
            codes=numbers[np.maximum(self.codes, -1)],
            withheld=[self.withheld[each] for each in kept],
        )

    def carried(self, places: Ints) -> Grouping:
        """Map to another network version. `places` has each of its people's number here, or -1."""
        return replace(self, codes=np.where(places < 0, ABSENT, self.codes[places]))


def attributes_named(network: Network, names: Sequence[str]) -> list[Attribute]:
    found = [network.kept_attributes().named(name) for name in names]
    for each in found:
        if len(each.texts) > MOST_VALUES:
            raise BadInput(
                f"{each.name!r} has {len(each.texts):,} values, and a review compares at most "
                f"{MOST_VALUES}. Import it in bands, such as ages by decade."
            )
    return list(dict.fromkeys(found))


def groupings_of(
    network: Network, attributes: Sequence[Attribute], present: Bools, shuffle: Shuffle
) -> list[Grouping]:
    """The single attributes come first."""
    true, shown = {}, {}
    for each in attributes:
        cells = network.kept_attributes().table[:, each.labels].tocoo()
        codes = np.full(network.n_people, UNKNOWN)
        codes[cells.row] = cells.col
        true[each] = np.where(present, codes, ABSENT)
        shown[each] = hide_small(true[each], shuffle)
    found = [_grouping([each], true[each], shown[each]) for each in attributes]
    for one, other in combinations(attributes, 2):
        width, known = len(other.texts), (true[one] >= 0) & (true[other] >= 0)
        cells = np.where(known, true[one] * width + true[other], UNKNOWN)
        published = hide_in_table(shown[one], shown[other], width, shuffle)
        found.append(_grouping([one, other], cells, published))
    return found


def _grouping(attributes: Sequence[Attribute], true: Ints, shown: Ints) -> Grouping:
    names = [each.name for each in attributes]
    every = [dict(zip(names, v, strict=True)) for v in product(*(a.values for a in attributes))]
    short = np.bincount(true[(true >= 0) & (shown < 0)], minlength=len(every)) > 0
    kept = np.unique(shown[shown >= 0])
    whole = Grouping(names, every, shown, short.tolist(), bool(short.any())).only(kept)
    return replace(whole, codes=np.where(shown < 0, shown, whole.codes))
