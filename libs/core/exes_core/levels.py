"""What a network's skill weights measure, and so what it takes to go from one to another."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from exes_core.arrays import Floats
from exes_core.origin import Origin

LEVEL = "level"
GRADE = 3.0
"""The effort of one level, or of a skill that has no levels, where that of one work is 1."""
_MOST_GRADES = 12
_ONE_BY_ONE, _GROWTH, _MOST_RUNGS = 8, 1.2, 60


@dataclass(frozen=True)
class Scale:
    unit: str | None
    """What a weight counts, or `LEVEL`. None where a skill is only held or not."""
    step: float = 1.0
    grades: Floats | None = None
    """Every level, if there are few."""

    @classmethod
    def of(cls, weights: Floats, named: Iterable[float], origin: Origin | None) -> Self:
        if grades := list(named):
            return cls(LEVEL, grades=np.unique(np.array(grades, np.float32)))
        if origin and not origin.skills.nnz and origin.recipe.half_life_days is None:
            records = origin.records
            threads = len(records.member_texts.utf8) or (records.writers >= 0).any()
            return cls("answer" if threads else "project" if records.tagged.any() else "work")
        if len(distinct := np.unique(weights)) <= _MOST_GRADES:
            return cls(LEVEL if len(distinct) > 1 else None, grades=distinct)
        whole = (distinct % 1 == 0).all()
        return cls(LEVEL, 1.0 if whole else float(f"{np.median(weights) / GRADE:.1g}"))

    def effort(self, before: float, after: float) -> float:
        if self.grades is None:
            return abs(after - before) / self.step
        low, high = np.searchsorted(
            self.grades, np.sort([before, after]).astype(np.float32), "right"
        )
        return GRADE * max(int(high - low), 1)

    def rungs(self, start: float, end: float) -> Floats:
        """The levels on the way, without either end. They lie further apart as they go."""
        levels = self.grades
        if levels is None:
            far = np.round(_ONE_BY_ONE * _GROWTH ** np.arange(_MOST_RUNGS))
            steps = np.sign(end - start) * np.append(np.arange(1, _ONE_BY_ONE), far)
            levels = ((round(start / self.step) + steps) * self.step).astype(np.float32)
        levels = np.sort(levels[(levels > min(start, end)) & (levels < max(start, end))])
        return levels if end > start else levels[::-1]
