"""Calls `score(profiles, query)` in Python."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from exes_client.errors import SystemFault
from exes_client.schemas.connections import Code
from exes_connectors.code_system import CodeCaller
from exes_connectors.pacing import Pace
from exes_connectors.scorer.lookups import Reading, Watched
from exes_connectors.scorer.profiles import Profile
from exes_connectors.scorer.system import ScorerSystem
from exes_connectors.views import Query
from exes_core.arrays import Floats, Ints
from exes_core.definitions import SystemInputs

_FIRST_BATCH, _LARGEST_BATCH = 16, 50_000
_CALL_SECONDS = 1.0
_MOST_ROUNDS = 6


class FunctionScorer(CodeCaller, ScorerSystem):
    def __init__(self, name: str, code: Code, loaded: object, inputs: SystemInputs) -> None:
        CodeCaller.__init__(self, name, code, loaded, inputs)
        self.start(code)
        self._pace = Pace(_FIRST_BATCH, _LARGEST_BATCH, _CALL_SECONDS)
        self._watching = not code.asked_skills_only

    def ask(self, profiles: Sequence[Profile], query: Query) -> Floats:
        batches = (list(profiles[span]) for span in self._pace.batches(len(profiles)))
        parts = (self.checked(self.call(partial(self._call, b, query)), b) for b in batches)
        return np.concatenate([np.zeros(0), *parts])

    def score_unedited(self, people: Ints, query: Query) -> Floats:
        if self._watching and (scores := self._score_alike(people, query)) is not None:
            return scores
        self._watching = False
        return super().score_unedited(people, query)

    def _score_alike(self, people: Ints, query: Query) -> Floats | None:
        """Score one person for each combination of levels of the skills that the scorer reads.

        Repeats until the scorer looks up no new skill. None if this shortcut is not safe.
        """
        reading, numbers = Reading(), self.roster.skill_numbers
        for _ in range(_MOST_ROUNDS):
            known = reading.skills.copy()
            members, groups = self.alike.groups(people, (numbers[n] for n in known if n in numbers))
            watched: list[Any] = [Watched(self.profiles[p], reading) for p in members.tolist()]
            try:
                # Add one unwrapped profile, to check that the wrapper does not change scores.
                scores = self.ask([*watched, self.profiles[int(members[-1])]], query)
            except SystemFault:
                return None
            if reading.went_further or scores[-1] != scores[-2]:
                return None
            if reading.skills == known:
                return scores[groups]
        return None

    def _call(self, profiles: list[Profile], query: Query) -> Any:
        answer = self.loaded(profiles, query)
        return list(answer) if isinstance(answer, Iterator) else answer
