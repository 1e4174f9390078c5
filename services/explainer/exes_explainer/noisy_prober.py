"""Probe a system whose answers vary from run to run.

The decision is the one that most runs give. A set flips it only if repeats agree and, where there
are scores, it clears the boundary by more than the noise. Each answer is then run afresh.
"""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from exes_client.errors import SystemFault
from exes_client.schemas.explanations import Noise
from exes_client.schemas.kinds.saliency import Measure
from exes_core.arrays import Bools
from exes_core.case import Case
from exes_core.edits import EditSets
from exes_core.noise import Spread
from exes_core.probes import Outcomes
from exes_core.progress import Progress
from exes_core.selection import best_first
from exes_explainer.criteria import Criterion, Readings, standing
from exes_explainer.fingerprints import set_prints
from exes_explainer.prober import Held, Prober

FIRM = 0.9
"""The share of fresh runs in which a flip should hold."""

_MAIN_RUNS, _OTHER_RUNS, _LAST_RUNS = 16, 3, 5
_REPEATS = 3
_CONFIRMING_RUNS = 20
_TOSS_UP = 0.85
"""A decision that a smaller share of runs gives is a toss-up."""
# In standard deviations of the margin.
_DOUBTFUL, _CLEAR, _SURE, _DRIFT = 0.5, 1.75, 4.0, 7.0


class Repeats:
    """The probes that one study may spend on asking again."""

    def __init__(self, allowed: int, answers: int) -> None:
        self.used, self._allowed = 0, allowed - _LAST_RUNS
        self._reserve = min(allowed // 2, answers * _CONFIRMING_RUNS)

    def left(self, confirming: bool = False) -> int:
        return max(0, self._allowed - self.used - self._reserve * (not confirming))


class NoisyProber(Prober):
    def __init__(
        self, case: Case, criterion: Criterion, budget: int, progress: Progress, repeats: Repeats
    ) -> None:
        super().__init__(case, criterion, budget, progress)
        self._repeats = repeats
        self._clear: dict[int, bool] = {}
        self._confirmed: dict[int, Outcomes] = {}
        first = not repeats.used
        more = max(4 * first, min(_MAIN_RUNS - 1 if first else _OTHER_RUNS - 1, repeats.left()))
        runs = Outcomes.join([self.unedited, *self._again(EditSets.single(), more, listing=True)])
        self._runs = criterion.read(runs)
        usual = _typical(self._runs)
        self.unedited, self._readings = runs.take(np.array([usual])), self._runs[[usual]]
        self._readings["margin"], self.base = self._runs["margin"].mean(), self._readings[0]
        # A margin of ranks is spread otherwise near the boundary than here.
        by_scores = len(runs) >= _MAIN_RUNS // 2 and not np.isnan(self._runs["score"]).any()
        self._deviation = float(self._runs["margin"].std(ddof=1)) if by_scores else 0.0
        self.doubt = _SURE * float(standing(self._runs).std())
        picked = int(self._runs["selected"].sum())
        self.noise = Noise(
            runs=len(runs),
            picked_in=picked,
            toss_up=max(picked, len(runs) - picked) < _TOSS_UP * len(runs),
        )
        if first:
            self.noise.score_deviation = self._refuse_if_hopeless(runs).deviation

    def could_rank(self, rank: int) -> bool:
        low, high = int(self._runs["rank"].min()), int(self._runs["rank"].max())
        return 2 * low - high - 1 <= rank <= 2 * high - low + 1

    def flips(self, sets: EditSets, readings: Readings) -> Bools:
        flips, prints = super().flips(sets, readings), set_prints(sets).tolist()
        new = np.array(
            [row for row in np.flatnonzero(flips) if prints[row] not in self._clear], int
        )
        if len(new):
            verdicts = self._judge(sets.take(new), readings[new])
            self._clear |= {prints[row]: bool(ok) for row, ok in zip(new, verdicts, strict=True)}
        return np.array([self._clear.get(each, False) for each in prints], bool)

    def _judge(self, sets: EditSets, readings: Readings) -> Bools:
        """Repeat those near the boundary, the most promising first, for as long as they flip."""
        side, deviation = -1 if self.base["selected"] else 1, self._deviation
        total, count = side * readings["margin"], np.ones(len(sets))
        steady = total >= _DOUBTFUL * deviation if deviation else np.ones(len(sets), bool)
        for _ in range(_REPEATS):
            sure = total / count >= (_CLEAR + (_SURE - _CLEAR) / np.sqrt(count)) * deviation
            rows = np.flatnonzero(steady & ~(sure & bool(deviation)))
            rows = rows[best_first(total[rows] / count[rows], self._repeats.left() // 4)]
            for outcomes in self._again(sets.take(rows), int(bool(len(rows)))):
                again = self.criterion.read(outcomes)
                steady[rows] = again["selected"] != self.base["selected"]
                total[rows] += side * again["margin"]
                count[rows] += 1
        return np.asarray(steady & ((total / count >= _CLEAR * deviation) | (not deviation)))

    def differ(self, one: Readings, other: Readings) -> bool:
        if not self._deviation:
            return super().differ(one, other)
        gaps = (one["margin"] - other["margin"]) / self._deviation / np.sqrt(2)
        return bool(np.abs(gaps).max() > _SURE or abs(gaps.mean()) * np.sqrt(len(gaps)) > _SURE)

    def variance(self, measure: Measure) -> float:
        if measure != "status":
            return float(self._runs[measure].var())
        if not self._deviation:
            return float(self._readings["selected"].var())  # It cannot be more.
        chances = ndtr(self._readings["margin"] / self._deviation)
        return float(np.mean(chances * (1 - chances)))

    def held(self, sets: EditSets) -> list[Held]:
        found = []
        for runs in self._fresh_runs(sets):
            picked = self.criterion.read(runs)["selected"]
            usual = bool(picked[_typical(self.criterion.read(runs))])
            found.append(Held(usual, float(np.mean(picked == usual)), len(runs)))
        return found

    def confirm(self, sets: EditSets) -> Outcomes:
        """A typical run of each set."""
        runs = self._fresh_runs(sets)
        return Outcomes.join([r.take(np.array([_typical(self.criterion.read(r))])) for r in runs])

    def confirm_unedited(self) -> None:
        """Noise is no fault, but a system that has changed since the start is."""
        runs = Outcomes.join(self._again(EditSets.single(), _LAST_RUNS, listing=True))
        for field in ("margin", "score"):
            before, now = self._runs[field], self.criterion.read(runs)[field]
            moved = abs(np.median(now) - np.median(before))
            if moved > _DRIFT * max(before.std(), now.std()) + 1e-5 * np.abs(before).max():
                raise SystemFault(
                    f"The system {self.case.provenance.system!r} gave different answers at the "
                    "start and at the end, by more than its noise. It changed meanwhile, or one "
                    "probe's edits leak into the next; `exes check` tests that."
                )

    def _fresh_runs(self, sets: EditSets) -> list[Outcomes]:
        """A set that has missed too often to be a firm flip is run no more."""
        prints = set_prints(sets).tolist()
        new = np.array([row for row, each in enumerate(prints) if each not in self._confirmed], int)
        count = int(np.clip(self._repeats.left(True) // max(len(new), 1), 1, _CONFIRMING_RUNS))
        runs: dict[int, list[Outcomes]] = {row: [] for row in new.tolist()}
        misses = np.zeros(len(sets))
        while len(new):
            (outcomes,) = self._again(sets.take(new), 1, listing=True)
            misses[new] += self.criterion.read(outcomes)["selected"] == self.base["selected"]
            for at, row in enumerate(new.tolist()):
                runs[row].append(outcomes.take(np.array([at])))
            done = len(runs[new[0]]) == count or self._progress.out_of_time()
            new = new[(misses[new] <= (1 - FIRM) * count + 1e-9) & (not done)]
        for row, each in runs.items():
            self._confirmed[prints[row]] = Outcomes.join(each)
            self._clear[prints[row]] = misses[row] <= (1 - FIRM) * len(each) + 1e-9
        return [self._confirmed[each] for each in prints]

    def _again(self, sets: EditSets, times: int, listing: bool = False) -> list[Outcomes]:
        """Each run is a call of its own, since a system may draw its noise once for a call."""
        probes = replace(self.criterion.probes(sets, listing=listing), reference=True)
        runs: list[Outcomes] = []
        while len(runs) < times and not (runs and self._progress.out_of_time()):
            runs.append(self._ask(probes))
            self._repeats.used += len(sets)
        return runs

    def _refuse_if_hopeless(self, runs: Outcomes) -> Spread:
        case = self.case
        eligible = int(case.inquiry.eligible(case.network.n_people).sum())
        spread = Spread.of(runs, None if case.system.traits.forms_teams else case.k, eligible)
        if spread.hopeless:
            raise SystemFault(
                f"The system {case.provenance.system!r} gives such different answers to one "
                f"question that nothing can be said: {spread}."
            )
        return spread


def _typical(readings: Readings) -> int:
    """The middle one of the runs that give the usual decision."""
    rows = np.flatnonzero(readings["selected"] == (readings["selected"].mean() > 0.5))
    return int(
        rows[np.lexsort((readings["margin"][rows], -readings["rank"][rows]))[len(rows) // 2]]
    )
