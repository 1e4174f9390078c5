"""The things that a user waits for, their targets in F, and fresh cases of each."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

import exes
from benchmarks.thesis.counterfactuals import KINDS
from benchmarks.thesis.trials import Trial, trials
from exes_client.methods.questions import Questions
from exes_core.arrays import Floats

_WARM_UPS = 3


@dataclass(frozen=True)
class UserPath:
    label: str
    method: str
    targets: tuple[int, int]
    """For the median and the 95th percentile."""
    teams: bool = False
    selected: bool = True
    kind: str | None = None
    over: str | None = None

    def cases(self, workspace: exes.Workspace, network: str, seed: int) -> Iterator[Trial]:
        """Each path has its own queries, so that none finds another's work in a cache."""
        own_seed = seed * 1000 + PATHS.index(self)
        return trials(workspace, network, own_seed, teams=self.teams, selected=self.selected)

    def fields(self, workspace: exes.Workspace, trial: Trial) -> dict[str, Any]:
        fields = trial.request_fields()
        if self.kind is not None:
            return fields | {"kind": self.kind, "over": self.over}
        del fields["person"]
        if self.label == "what-if":
            network = workspace.tenant.network(trial.network)
            holds = network.weight(network.person(trial.person), network.skill(trial.query[0]))
            op = "remove_skill" if holds else "add_skill"
            fields["edits"] = [{"op": op, "person": trial.person, "skill": trial.query[0]}]
        return fields

    def requests(
        self, workspace: exes.Workspace, network: str, seed: int, count: int
    ) -> list[dict[str, Any]]:
        drawn = islice(self.cases(workspace, network, seed), count + _WARM_UPS)
        return [self.fields(workspace, trial) for trial in drawn]

    def seconds(self, api: Questions, requests: list[dict[str, Any]]) -> Floats:
        """The first few requests only load the kernels."""
        times = []
        for request in requests:
            start = time.perf_counter()
            getattr(api, self.method)(**request)
            times.append(time.perf_counter() - start)
        return np.array(times[_WARM_UPS:])


def _explanations(teams: bool) -> Iterator[UserPath]:
    prefix, factor = ("team: ", 2) if teams else ("", 1)
    for over in ("query", "skills", "collaborations"):
        median, worst = (1, 3) if over == "query" else (25, 100)
        targets = factor * median, factor * worst
        yield UserPath(
            f"{prefix}{over} saliency", "explain", targets, teams, True, "saliency", over
        )
    for (over, selected), label in KINDS.items():
        targets = factor * 10, factor * 75
        yield UserPath(prefix + label, "explain", targets, teams, selected, "counterfactual", over)


PATHS = [
    UserPath("search", "search", (1, 3)),
    UserPath("what-if", "search", (1, 3)),
    UserPath("team", "team", (1, 3), teams=True),
    *_explanations(teams=False),
    *_explanations(teams=True),
]


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"
