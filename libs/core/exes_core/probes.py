"""The one batched call through which anything is learnt about a system."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from exes_core.arrays import Bools, Floats, Ints
from exes_core.edits import NOBODY, EditSets

UNRANKED = np.iinfo(np.int32).max
"""The rank of someone who cannot be picked: not eligible, or the query has no keyword left."""

STRANGER = -2
"""Holds the place, in a list, of someone whom the system knows and this version does not."""


@dataclass(frozen=True, eq=False)
class Probes:
    sets: EditSets
    people: Ints
    """int32 (sets, P): whom to report on for each set, padded with `NOBODY`."""
    top: int = 0
    """How many of the first-ranked people to list for each set."""
    reference: bool = False
    """Recompute plainly, with no shortcut and no cached answer."""
    order_only: bool = False
    """Any `ranks` that put `people` in their true order will do, which can be much cheaper."""

    @classmethod
    def about(
        cls, people: Sequence[int], sets: EditSets, *, top: int = 0, reference: bool = False
    ) -> Self:
        """Probes that report on the same people for every set."""
        return cls(sets, np.tile(np.array(people, np.int32), (len(sets), 1)), top, reference)

    def __len__(self) -> int:
        return len(self.sets)

    def take(self, numbers: Ints) -> Probes:
        return replace(self, sets=self.sets.take(numbers), people=self.people[numbers])


@dataclass(frozen=True, eq=False)
class Outcomes:
    """A row for each edit set. A row never depends on the rest of its batch."""

    listed: Ints
    """int32 (sets, W), padded with `NOBODY`: a ranker's first `top` people, or the team."""
    ranks: Ints | None = None
    """int32 (sets, P), from 1, ties broken by person id; `UNRANKED` for padding. None for teams."""
    scores: Floats | None = None
    """float64 (sets, P), higher is better: a ranker's score, or a team former's margin. NaN for
    someone who did not reach the stage that scores."""
    ties: Ints | None = None
    """int32 (sets, P, 2): how many with an equal score are placed before and after each person."""
    listed_scores: Floats | None = None
    """float64 (sets, W)."""

    def __len__(self) -> int:
        return len(self.listed)

    def is_listed(self, person: int) -> Bools:
        return np.asarray((self.listed == person).any(axis=1))

    def listed_for(self, number: int, places: int | None = None) -> Ints:
        row = self.listed[number, :places]
        people: Ints = row[row >= 0]
        return people

    def take(self, rows: Ints) -> Outcomes:
        return Outcomes(**{name: a[rows] for name, a in vars(self).items() if a is not None})

    @classmethod
    def join(cls, parts: Sequence[Outcomes]) -> Self:
        """The outcomes of consecutive batches, as those of one."""
        width = max(part.listed.shape[1] for part in parts)
        joined = {}
        for name in (field.name for field in fields(cls)):
            arrays = [getattr(part, name) for part in parts]
            if any(array is None for array in arrays):
                continue
            if name.startswith("listed"):
                fill = NOBODY if name == "listed" else 0
                arrays = [
                    np.pad(array, ((0, 0), (0, width - array.shape[1])), constant_values=fill)
                    for array in arrays
                ]
            joined[name] = np.concatenate(arrays)
        return cls(**joined)

    @classmethod
    def of_groups(cls, groups: Iterable[tuple[Sequence[int], Outcomes]]) -> Outcomes:
        """Of a batch whose sets were probed in groups, given each group's numbers."""
        numbers, parts = zip(*groups, strict=True)
        return cls.join(parts).take(np.argsort(np.concatenate(numbers)))
