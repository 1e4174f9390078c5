"""What saliency values: features, each with the edits that take it away."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from exes_core.arrays import Bools, Ints, offsets_of
from exes_core.edits.table import EditTable


@dataclass(frozen=True, eq=False)
class Players:
    """Features, each with the edits that take it away."""

    names: EditTable
    """A row for each player, whose `op`, `person` and `target` say what it is."""
    edits: EditTable
    owners: Ints
    """The player that each edit belongs to."""

    @classmethod
    def one_each(cls, edits: EditTable) -> Self:
        return cls(edits, edits, np.arange(len(edits)))

    @classmethod
    def join(cls, parts: Sequence[Players]) -> Self:
        starts = offsets_of([len(part) for part in parts])
        owners = [part.owners + start for part, start in zip(parts, starts, strict=False)]
        return cls(
            EditTable.join(part.names for part in parts),
            EditTable.join(part.edits for part in parts),
            np.concatenate([np.zeros(0, np.int64), *owners]),
        )

    def __len__(self) -> int:
        return len(self.names)

    def take(self, kept: Bools) -> Players:
        rows = kept[self.owners]
        numbers = np.cumsum(kept) - 1
        return Players(self.names.take(kept), self.edits.take(rows), numbers[self.owners[rows]])


@dataclass
class Features:
    """Features by what becomes of them."""

    players: Players
    zeros: list[EditTable] = field(default_factory=list)
    unexamined: list[EditTable] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Label(NamedTuple):
    short: str
    """For a chart."""
    name: str
    """For a sentence, after the words that lead up to one such feature, or to several."""
    one: str
    several: str
    mark: str = ""
    """Tells it apart in a chart of several families."""
