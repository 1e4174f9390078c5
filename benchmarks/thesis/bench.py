"""Run explanations against the clock, and keep the slow ones on disk."""

import hashlib
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from benchmarks.thesis.trials import Trial
from exes.workspace import Workspace
from exes_client.schemas.explanations import Explanation, ExplanationRequest
from exes_core.case import Case
from exes_core.inquiry import Inquiry
from exes_core.probes import Outcomes, Probes
from exes_core.progress import SILENT, Progress
from exes_core.pruner import Pruner
from exes_core.systems import System
from exes_explainer.answering import answer
from exes_explainer.service import open_question, pin

DEFAULT_CACHE = Path.home() / ".cache" / "exes-benchmarks"

Disguise = Literal["costly", "ranks only"]


class Run(BaseModel):
    result: Explanation
    seconds: float
    """Of CPU time, over all threads."""

    @property
    def sizes(self) -> list[int]:
        return sorted(len(each.edits) for each in self.result.counterfactuals or [])


class BlackBox:
    """A built-in system that declares its probes costly, and may withhold its scores."""

    def __init__(self, system: System, scores: bool) -> None:
        self.traits = replace(system.traits, cheap=False)
        self._system, self._scores = system, scores

    def probe(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        outcomes = self._system.probe(inquiry, probes)
        return outcomes if self._scores else Outcomes(outcomes.listed, outcomes.ranks)


class TimeLimit(Progress):
    def __init__(self, seconds: float) -> None:
        self._end = time.process_time() + seconds

    def out_of_time(self) -> bool:
        return time.process_time() > self._end


@dataclass(frozen=True)
class Bench:
    workspace: Workspace
    cache: Path
    limit: float
    """The CPU seconds that an unpruned run may take."""

    def open(
        self, trial: Trial, options: dict[str, Any]
    ) -> tuple[Case, Pruner, ExplanationRequest]:
        request = ExplanationRequest.model_validate(trial.request_fields() | options)
        request = pin(self.workspace.tenant, request.network, request)
        return *open_question(self.workspace.tenant, request), request

    def run(self, trial: Trial, options: dict[str, Any], disguise: Disguise | None = None) -> Run:
        case, pruner, request = self.open(trial, options)
        if disguise:
            case = replace(case, system=BlackBox(case.system, scores=disguise == "costly"))
        return timed(case, pruner, request, SILENT)

    def run_limited(self, trial: Trial, options: dict[str, Any]) -> Run:
        case, pruner, request = self.open(trial, options)
        key = f"{self.limit} {request.model_dump_json()}"
        return self.kept(Run, key, lambda: timed(case, pruner, request, TimeLimit(self.limit)))

    def kept[Kept: BaseModel](
        self, model: type[Kept], key: str, compute: Callable[[], Kept]
    ) -> Kept:
        """`key` must name the versions that the result depends on."""
        path = self.cache / f"{hashlib.sha256(key.encode()).hexdigest()}.json"
        if not path.exists():
            self.cache.mkdir(parents=True, exist_ok=True)
            path.write_text(compute().model_dump_json())
        return model.model_validate_json(path.read_text())


def timed(case: Case, pruner: Pruner, request: ExplanationRequest, progress: Progress) -> Run:
    start = time.process_time()
    result = answer(case, pruner, request, progress)
    return Run(result=result, seconds=time.process_time() - start)
