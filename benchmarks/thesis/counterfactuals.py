"""The counterfactual rows of tables 4.2, 4.4, 4.5 and 4.7, and `auto` as a costly black box."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from benchmarks.thesis import published
from benchmarks.thesis.bench import Bench, Disguise, Run
from benchmarks.thesis.precision import cut_short, precision, verdicts
from benchmarks.thesis.tables import Row, mean
from benchmarks.thesis.trials import Trial
from exes_client.schemas.explanations import MAX_BUDGET
from exes_core.edits import ADD_SKILL
from exes_core.edits.focus import Focus
from exes_core.selection import best_first
from exes_explainer.counterfactuals.beam import skill_nearness

KINDS = {
    ("skills", True): "skill removal",
    ("query", True): "query, out",
    ("collaborations", True): "collaboration removal",
    ("skills", False): "skill addition",
    ("query", False): "query, in",
    ("collaborations", False): "collaboration addition",
}
_EVERYONE = 6  # The radius that stands for the whole network.


@dataclass
class Study:
    """One kind of counterfactual, on one network's trials. Each method is run once."""

    bench: Bench
    trials: Sequence[Trial]
    over: str
    selected: bool

    @property
    def label(self) -> Row:
        return {"Network": self.trials[0].network, "Kind": KINDS[self.over, self.selected]}

    def runs(self, options: dict[str, Any], disguise: Disguise | None = None) -> list[Run]:
        return [self.bench.run(trial, self._asked | options, disguise) for trial in self.trials]

    @cached_property
    def auto(self) -> list[Run]:
        return self.runs({})

    @cached_property
    def beam(self) -> list[Run]:
        return self.runs({"method": "beam"})

    @cached_property
    def exhaustive(self) -> list[Run]:
        """Over the neighbourhood and all skills, which for skill addition is baseline S."""
        return [self.bench.run_limited(trial, self._unpruned) for trial in self.trials]

    @cached_property
    def baseline_n(self) -> list[Run]:
        """The skills that `beam` tries, added to anyone in the network."""
        return [self.bench.run_limited(trial, self._anyone(trial)) for trial in self.trials]

    @property
    def _asked(self) -> dict[str, Any]:
        return {"kind": "counterfactual", "over": self.over}

    @property
    def _unpruned(self) -> dict[str, Any]:
        return self._asked | {"method": "exhaustive", "budget": MAX_BUDGET}

    def _anyone(self, trial: Trial) -> dict[str, Any]:
        case, pruner, request = self.bench.open(trial, self._asked)
        focus = Focus(case.network, case.inquiry.query, pruner, case.network.person(trial.person))
        skills = best_first(skill_nearness(focus, ADD_SKILL, False), request.beam_features)
        names = [case.network.skill_names[skill] for skill in skills]
        return self._unpruned | {"radius": _EVERYONE, "constraints": {"skills": names}}


def effort(runs: Sequence[Run]) -> Row:
    seconds = [run.seconds for run in runs]
    return {
        "Answers": sum(len(run.sizes) for run in runs),
        "Size": mean(size for run in runs for size in run.sizes),
        "Probes": mean(run.result.probes for run in runs),
        "Median s": float(np.median(seconds)),
        "p95 s": float(np.quantile(seconds, 0.95)),
    }


def method_rows(study: Study) -> list[Row]:
    teams, column = bool(study.trials[0].leader), published.COLUMN[study.trials[0].network]
    firsts = [run.result.counterfactuals[0] for run in study.auto if run.result.counterfactuals]
    proven = {"Proven": f"{sum(each.minimality == 'proven' for each in firsts)}/{len(firsts)}"}
    seconds, size, answers, exact, near = published.COUNTERFACTUALS[
        teams, study.over, study.selected
    ][column]
    rows = [
        {"Method": "auto"} | effort(study.auto) | precision(study.auto, study.exhaustive) | proven,
        {"Method": "beam"} | effort(study.beam) | precision(study.beam, study.exhaustive),
        {"Method": "exhaustive"} | _baseline(study.exhaustive),
        {"Method": "thesis", "Answers": f"{answers} of 500", "Size": size, "Median s": seconds}
        | {"Precision": exact, "Precision*": near},
    ]
    return [study.label | row for row in rows]


def baseline_n_rows(study: Study) -> list[Row]:
    teams, column = bool(study.trials[0].leader), published.COLUMN[study.trials[0].network]
    exact, near = published.AGAINST_N[teams][column]
    rows = [
        {"Method": "exhaustive N"} | _baseline(study.baseline_n),
        {"Method": "auto"} | precision(study.auto, study.baseline_n),
        {"Method": "beam"} | precision(study.beam, study.baseline_n),
        {"Method": "thesis", "Precision": exact, "Precision*": near},
    ]
    return [study.label | row for row in rows]


def size_rows(studies: Sequence[Study]) -> list[Row]:
    """Precision by the size that the answer could have had."""
    rows: list[Row] = []
    for method in ("auto", "beam"):
        judged = [
            verdict
            for study in studies
            for pair in zip(getattr(study, method), study.exhaustive, strict=True)
            for verdict in verdicts(*pair)
        ]
        for size in sorted({verdict.optimal_size for verdict in judged}):
            hits = [verdict.excess == 0 for verdict in judged if verdict.optimal_size == size]
            rows.append(
                {
                    "Method": method,
                    "Optimal size": size,
                    "Judged": len(hits),
                    "Precision": mean(hits),
                }
            )
    return rows


def black_box_row(study: Study) -> Row:
    costly, blind = study.runs({}, "costly"), study.runs({}, "ranks only")
    both = [
        (own, run) for own, run in zip(costly, study.beam, strict=True) if own.sizes and run.sizes
    ]
    return study.label | {
        "Found: auto": sum(bool(run.sizes) for run in costly),
        "beam": sum(bool(run.sizes) for run in study.beam),
        "auto, no scores": sum(bool(run.sizes) for run in blind),
        "Smallest answer: auto": mean(own.sizes[0] for own, _ in both),
        "beam's": mean(run.sizes[0] for _, run in both),
        "Larger than beam's": sum(own.sizes[0] > run.sizes[0] for own, run in both),
        "Probes: auto": mean(run.result.probes for run in costly),
        "most": max(run.result.probes for run in costly + blind),
        "beam's mean": mean(run.result.probes for run in study.beam),
    }


def _baseline(runs: Sequence[Run]) -> Row:
    return effort(runs) | {"Out of time": sum(map(cut_short, runs))}
