"""Score lists of people against the works' real members, as trec_eval does."""

from collections.abc import Sequence

import numpy as np

from exes_client.schemas.evaluation import Quality
from exes_core.arrays import Floats, Ints

MEASURES = ("recall", "map", "mrr", "ndcg")


def per_query(listed: Sequence[Ints], members: Sequence[Ints], cutoffs: Sequence[int]) -> Floats:
    """(queries, cutoffs, measures). An empty list scores 0."""
    values = np.zeros((len(members), len(cutoffs), len(MEASURES)))
    for row, (people, wanted) in enumerate(zip(listed, members, strict=True)):
        places = 1 + np.flatnonzero(np.isin(people, wanted))
        for column, k in enumerate(cutoffs):
            if len(found := places[places <= k]):
                values[row, column] = _measures(found, len(wanted), k)
    return values


def _measures(places: Ints, wanted: int, k: int) -> tuple[float, float, float, float]:
    """From the places, counted from 1, at which members were found."""
    precisions = np.arange(1, len(places) + 1) / places
    ndcg = _gain(places) / _gain(np.arange(1, min(wanted, k) + 1))
    return len(places) / wanted, precisions.sum() / wanted, precisions[0], ndcg


def _gain(places: Ints) -> float:
    return float(np.sum(1 / np.log2(places + 1)))


def summarise(values: Floats, cutoffs: Sequence[int]) -> list[Quality]:
    errors = values[:, :, 0].std(axis=0) / np.sqrt(max(1, len(values) - 1))
    return [
        Quality(k=k, recall_stderr=error, **dict(zip(MEASURES, means, strict=True)))
        for k, means, error in zip(cutoffs, values.mean(axis=0), errors, strict=True)
    ]
