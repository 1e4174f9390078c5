"""How removing a feature changes the ratio of two groups' selection rates."""

from typing import Any

import numpy as np

from exes_client.schemas.reviews import Measured
from exes_core.arrays import Floats
from exes_reviewer.analysis.evidence import Evidence
from exes_reviewer.analysis.gaps import ratio_of
from exes_reviewer.analysis.groupings import Grouping

LEAST_EXAMINED = 20
"""Fewer searches say too little about the size of an effect."""
_WORTH_SHARING_OUT = 0.9
"""Above this ratio, the share of the gap that a feature explains would be mostly noise."""


def figures_without(evidence: Evidence, pair: Grouping, gains: Floats) -> dict[str, Any]:
    """The ratio before and after a removal. The sample's change is applied to the overall rates."""
    tally = evidence.replayed
    rates = pair.means(tally.picks, tally.eligible)
    moved = np.maximum(rates + pair.means(gains, evidence.sample.eligible), 1e-12)
    before, after = ratio_of(pair, tally.picks, tally.eligible), float(moved[0] / moved[1])
    share = (min(after, 1) - before) / (1 - before) if before <= _WORTH_SHARING_OUT else None
    return {
        "attribute": pair.name,
        "group": pair.groups[0],
        "against": pair.groups[1],
        "ratio": before,
        "ratio_without": after,
        "gap_share": share,
        "measure": "Ratio of the selection rates" + ", in replays" * (tally is not evidence.tally),
    }


def bars_of(figures: dict[str, Any], without: str) -> list[Measured]:
    return [
        Measured(label="As it is", value=figures["ratio"]),
        Measured(label=without, value=figures["ratio_without"]),
    ]
