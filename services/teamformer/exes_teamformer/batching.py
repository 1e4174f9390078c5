"""Split a batch of probes over memory and threads, and gather the teams again."""

from collections.abc import Callable, Sequence

import numpy as np

from exes_core.arrays import Array, Ints
from exes_core.edits import NOBODY
from exes_core.inquiry import Inquiry
from exes_core.network import Network
from exes_core.probes import Outcomes, Probes
from exes_core.threads import for_spans

_CELLS = 8_000_000  # Bounds the candidates that are held, and sent to a ranker, at once.


def sets_at_once(network: Network, inquiry: Inquiry) -> int:
    """How many sets may go to the ranker together if every holder is a candidate in each."""
    skills = [k.skill for k in inquiry.query.keywords if k.skill < network.n_skills]
    counts = np.diff(network.holders.indptr)
    return max(1, _CELLS // max(1, int(counts[skills].sum() + counts.max(initial=0))))


def in_chunks(form: Callable[[Probes], Outcomes], probes: Probes, size: int) -> Outcomes:
    if len(probes) <= size:
        return form(probes)
    numbers = np.arange(len(probes))
    return Outcomes.join(
        [form(probes.take(numbers[start : start + size])) for start in numbers[::size]]
    )


def over_spans(work: Callable[[int, int], Sequence[Array]], count: int) -> list[Array]:
    """Each of the arrays that `work(start, stop)` returns, joined over `range(count)`."""
    results: dict[int, Sequence[Array]] = {}
    for_spans(lambda start, stop: results.update({start: work(start, stop)}), count)
    spans = (results[start] for start in sorted(results))
    return [np.concatenate(parts) for parts in zip(*spans, strict=True)]


def padded(owners: Ints, people: Ints, rows: int) -> tuple[Ints, Ints]:
    """A matrix whose row r lists the `people` that r owns, and each one's column.

    `owners` must be sorted.
    """
    columns = np.arange(len(owners)) - np.searchsorted(owners, np.arange(rows))[owners]
    matrix = np.full((rows, int(columns.max(initial=-1)) + 1), NOBODY, np.int32)
    matrix[owners, columns] = people
    return matrix, columns
