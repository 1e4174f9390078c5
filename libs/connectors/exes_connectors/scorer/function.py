"""Calls `score(profiles, query)` in Python."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from time import monotonic
from typing import Any, cast

import numpy as np

from exes_client.errors import BadInput, SystemFault
from exes_client.schemas.connections import Code
from exes_connectors.code_system import CodeCaller
from exes_connectors.scorer.profiles import Profile
from exes_connectors.scorer.system import ScorerSystem
from exes_connectors.views import Query
from exes_core.arrays import Floats, Ints
from exes_core.definitions import SystemInputs

_FIRST_BATCH, _LARGEST_BATCH = 16, 50_000
_CALL_SECONDS = 0.5


class FunctionScorer(CodeCaller, ScorerSystem):
    def __init__(self, name: str, code: Code, loaded: object, inputs: SystemInputs) -> None:
        CodeCaller.__init__(self, name, code, loaded, inputs)
        if not callable(self.loaded):
            raise BadInput(f"{name!r} must be a function, not a {type(self.loaded).__name__}.")
        self.start(code)
        self._batch, self._only_looks_up_skills = _FIRST_BATCH, True

    def ask(self, profiles: Sequence[Profile], query: Query) -> Floats:
        """Batches follow the measured time, so a call neither times out nor delays a cancel."""
        parts: list[Floats] = [np.zeros(0)]
        done = 0
        while batch := list(profiles[done : done + self._batch]):
            began = monotonic()
            parts.append(self.checked(self.call(partial(self._call, batch, query)), batch))
            fitting = int(len(batch) * _CALL_SECONDS / max(monotonic() - began, 1e-9))
            if len(batch) == self._batch or monotonic() - began > _CALL_SECONDS:
                self._batch = max(_FIRST_BATCH, min(fitting, 16 * len(batch), _LARGEST_BATCH))
            done += len(batch)
        return np.concatenate(parts)

    def score_unedited(self, people: Ints, query: Query) -> Floats:
        """If a scorer looks up a few skills, finds none and reads nothing else, then it must give
        the same score to everyone who lacks those."""
        if self._only_looks_up_skills and (seen := self._try_blank(query)):
            score, skills = seen
            holds = np.zeros(self.network.n_people, bool)
            holds[self.network.holders[skills].indices] = True
            asked, witness = holds[people], np.flatnonzero(~holds[people])[:1]
            asked[witness] = True
            scores = np.full(len(people), score)
            scores[asked] = super().score_unedited(people[asked], query)
            if (scores[witness] == score).all():
                return scores
        self._only_looks_up_skills = False
        return super().score_unedited(people, query)

    def _try_blank(self, query: Query) -> tuple[float, list[int]] | None:
        blank, numbers = _Blank(), self.roster.skill_numbers
        try:
            score = self.ask([cast(Profile, blank)], query)[0]
        except (SystemFault, AttributeError):
            return None
        looked_up = [numbers[name] for name in blank.skills.names if name in numbers]
        return None if blank.skills.went_further else (score, looked_up)

    def _call(self, profiles: list[Profile], query: Query) -> Any:
        answer = self.loaded(profiles, query)
        return list(answer) if isinstance(answer, Iterator) else answer


class _NoSkills(Mapping[str, float]):
    def __init__(self) -> None:
        self.names: set[str] = set()
        self.went_further = False

    def __getitem__(self, name: str) -> float:
        self.names.add(name)
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        self.went_further = True
        return iter(())

    def __len__(self) -> int:
        self.went_further = True
        return 0


class _Blank:
    """A profile with no skills, which notes what is read of it."""

    def __init__(self) -> None:
        self.skills = _NoSkills()

    def __getattr__(self, name: str) -> Any:
        self.skills.went_further = True
        raise AttributeError(name)
