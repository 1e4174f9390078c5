"""Cases whose smallest counterfactual is known to have exactly two or three edits.

All smaller sets are probed directly, and k is put just past the furthest rank that any of them
reaches. The case is kept if a set of the planted size is seen to cross that boundary.
"""

from collections.abc import Iterator
from itertools import combinations, islice
from math import comb

import numpy as np

from benchmarks.thesis.bench import Bench
from benchmarks.thesis.counterfactuals import KINDS
from benchmarks.thesis.tables import Row
from benchmarks.thesis.trials import Trial
from exes_core.arrays import Ints
from exes_core.edits import FAMILIES, EditSets
from exes_core.edits.focus import Focus
from exes_core.probes import Probes
from exes_core.progress import SILENT
from exes_core.selection import best_first
from exes_explainer.counterfactuals.space import open_space
from exes_explainer.criteria import selection_of
from exes_explainer.kinds.counterfactual.kind import COUNTERFACTUAL
from exes_explainer.prober import Prober

_MOST_SETS = 20_000
_WITNESSES = {2: 100, 3: 30}
_MOST_TRIALS = 200


def planted_row(bench: Bench, trials: Iterator[Trial], over: str, size: int, count: int) -> Row:
    asked = {"kind": "counterfactual", "over": over}
    boundaries = (
        (trial, _boundary(bench, trial, over, size)) for trial in islice(trials, _MOST_TRIALS)
    )
    cases = list(islice(((trial, k) for trial, k in boundaries if k), count))
    row: Row = {"Kind": KINDS[over, True], "Planted size": size, "Cases": len(cases)}
    for method in ("auto", "beam"):
        runs = [bench.run(trial, asked | {"k": k, "method": method}) for trial, k in cases]
        row[f"{method} finds that size"] = sum(run.sizes[:1] == [size] for run in runs)
        if method == "auto":
            answers = [run.result.counterfactuals or [] for run in runs]
            row["and proves it"] = sum(
                any(a.minimality == "proven" for a in each) for each in answers
            )
    return row


def _boundary(bench: Bench, trial: Trial, over: str, size: int) -> int | None:
    case, pruner, request = bench.open(trial, {"kind": "counterfactual", "over": over})
    focus = Focus(case.network, case.inquiry.query, pruner, case.network.person(trial.person))
    budget = COUNTERFACTUAL.budgets["auto"][0]
    prober = Prober(case, selection_of(case, focus.person), budget, SILENT)
    edits = open_space(
        prober, focus, FAMILIES[over].usual(focus, True), True, None, request.constraints
    ).edits
    if len(edits) < size or comb(len(edits), size - 1) > _MOST_SETS:
        return None

    def ranks(rows: Ints, size: int) -> Ints:
        sets = EditSets.from_rows(edits, np.array(list(combinations(rows, size))))
        outcomes = case.system.probe(case.inquiry, Probes.about([focus.person], sets))
        assert outcomes.ranks is not None
        return outcomes.ranks[:, 0]

    smaller = [ranks(np.arange(len(edits)), each) for each in range(1, size)]
    k = max(int(prober.base["rank"]), *(int(each.max()) for each in smaller))
    strongest = best_first(smaller[0].astype(float), _WITNESSES[size])
    return k if ranks(strongest, size).max() > k else None
