"""Score lists of people against the works' real members, with ir_measures."""

from collections.abc import Sequence

import ir_measures
import numpy as np

from exes_client.schemas.evaluation import Quality
from exes_core.arrays import Floats, Ints

MEASURES = {
    "recall": ir_measures.R,
    "map": ir_measures.AP,
    "mrr": ir_measures.RR,
    "ndcg": ir_measures.nDCG,
}


def per_query(listed: Sequence[Ints], members: Sequence[Ints], cutoffs: Sequence[int]) -> Floats:
    """(queries, cutoffs, measures). An empty list scores 0."""
    truth = {str(row): dict.fromkeys(map(str, people), 1) for row, people in enumerate(members)}
    run = {
        str(row): {str(person): float(-place) for place, person in enumerate(people)}
        for row, people in enumerate(listed)
        if len(people)
    }
    cells = {
        measure @ k: (row, column)
        for row, k in enumerate(cutoffs)
        for column, measure in enumerate(MEASURES.values())
    }
    values = np.zeros((len(members), len(cutoffs), len(MEASURES)))
    for metric in ir_measures.iter_calc(list(cells), truth, run):
        values[int(metric.query_id), *cells[metric.measure]] = metric.value
    return values


def summarise(values: Floats, cutoffs: Sequence[int]) -> list[Quality]:
    errors = values[:, :, 0].std(axis=0) / np.sqrt(max(1, len(values) - 1))
    return [
        Quality(k=k, recall_stderr=error, **dict(zip(MEASURES, means, strict=True)))
        for k, means, error in zip(cutoffs, values.mean(axis=0), errors, strict=True)
    ]
