"""Judge counterfactuals against those of exhaustive search (thesis 4.1).

The thesis calls an answer optimal if exhaustive search also gives it, or if it has the smallest
size. Exhaustive search's own five answers can differ in size, and it has many equal ones to choose
from, so the i-th smallest answer is held against the size of its i-th smallest.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from benchmarks.thesis.bench import Run
from benchmarks.thesis.tables import Row, mean


@dataclass(frozen=True)
class Verdict:
    optimal_size: int
    excess: int
    """How many more edits the answer has than it needed."""
    smallest: bool
    """Whether it is as small as exhaustive search's very first answer."""


def verdicts(run: Run, truth: Run) -> list[Verdict]:
    """An answer that exhaustive search did not get as far as gets no verdict."""
    own, known = _edit_sets(run), _edit_sets(truth)
    judged = []
    for edits, size in zip(own, truth.sizes, strict=False):
        padded = any(other < edits for other in own + known)
        excess = max(len(edits) - size, int(padded))
        judged.append(Verdict(size, excess, len(edits) <= truth.sizes[0]))
    return judged


def cut_short(truth: Run) -> bool:
    result, space = truth.result, truth.result.space
    complete = len(truth.sizes) == result.parameters.answers
    return not complete and (
        result.partial
        or result.probes == result.parameters.budget
        or bool(space and space.left_out)
    )


def precision(runs: Sequence[Run], truths: Sequence[Run]) -> Row:
    pairs = list(zip(runs, truths, strict=True))
    judged = [verdict for pair in pairs for verdict in verdicts(*pair)]
    solvable = [run for run, truth in pairs if truth.sizes]
    return {
        "Judged": len(judged),
        "Precision": mean(verdict.excess == 0 for verdict in judged),
        "Precision*": mean(verdict.excess <= 1 for verdict in judged),
        "Smallest size": mean(verdict.smallest for verdict in judged),
        "Found where exhaustive did": f"{sum(bool(run.sizes) for run in solvable)}/{len(solvable)}",
    }


def _edit_sets(run: Run) -> list[frozenset[str]]:
    answers = run.result.counterfactuals or []
    sets = [frozenset(edit.model_dump_json() for edit in each.edits) for each in answers]
    return sorted(sets, key=len)
