"""Draw cases, and keep those in which a long plain search needs 2 to 4 edits."""

from itertools import combinations, islice, product

import numpy as np
from pydantic import BaseModel

from benchmarks.thesis.bench import Bench
from benchmarks.thesis.trials import Trial, trials
from exes_core.edits import FAMILIES
from exes_core.progress import SILENT
from exes_core.selection import best_first
from exes_explainer.counterfactuals.search import Goal, Search
from exes_explainer.counterfactuals.space import open_space, usual_ops
from exes_explainer.study import Study

SIZES, LAST_RANK, NONE = (2, 3, 4), 200, 99
_SINGLES = 8000
_STRONGEST = {2: 64, 3: 24, 4: 16}
"""Every set of each size is tried among this many edits: about 2,000 sets."""
_BEAM, _BEAM_POOL = 10, 150
_DRAWS_A_CASE = 80


class Drawn(BaseModel):
    sizes: list[int] = []
    """Of every case that was drawn."""
    hard: list[tuple[Trial, int]] = []


def reference_size(bench: Bench, trial: Trial, over: str) -> int:
    """It shares only the list of edits with `auto`."""
    case, pruner, request = bench.open(trial, {"kind": "counterfactual", "over": over})
    # A short list is quick to make, and settles most cases.
    for budget, count in ((2000, 64), (200_000, _SINGLES)):
        study = Study(case, pruner, request, [FAMILIES.named(over)], budget, SILENT)
        ops = usual_ops(study, study.focus, study.selected)
        space = open_space(study.main, study.focus, ops, study.selected, None, request.constraints)
        search = Search(study.main, space, Goal(1, max(SIZES)))
        singles = best_first(space.promise, count)[:, None]
        if any(search.probe(part).flipped.any() for part in np.split(singles, [256, 1024])):
            return 1
    best = search.probe(singles)
    pool = best.sets[best_first(best.gain, _BEAM_POOL), 0]
    distinct = pool[np.sort(np.unique(space.cells[pool], return_index=True)[1])]
    for size in SIZES:
        parents = best.sets[best_first(best.gain, _BEAM)].tolist()
        every = [[*parent, row] for parent, row in product(parents, pool)]
        sets = np.array([*every, *combinations(distinct[: _STRONGEST[size]], size)], int)
        sets = sets.reshape(-1, size)
        sets = search.worth_probing(sets[search.distinct(sets)])
        if any(search.probe(part).flipped.any() for part in np.split(sets, [256])):
            return size
        best = search.probe(sets)
    return NONE


def hard_cases(bench: Bench, name: str, seed: int, count: int, kind: tuple) -> Drawn:
    """`kind` is whether it is about a team, what is edited, and whether the person was picked."""
    teams, over, selected = kind
    options = {"teams": teams, "selected": selected, "last": LAST_RANK, "from_works": True}
    needed = kind == (True, "collaborations", False)

    def draw() -> Drawn:
        drawn = Drawn()
        stream = trials(bench.workspace, name, seed, needed=needed, **options)
        for trial in islice(stream, _DRAWS_A_CASE * count):
            drawn.sizes.append(size := reference_size(bench, trial, over))
            drawn.hard += [(trial, size)] * (size in SIZES)
            if len(drawn.hard) == count:
                break
        return drawn

    version = bench.workspace.versions(name)[-1].version
    return bench.kept(Drawn, f"hard {version} {seed} {count} {kind}", draw)
