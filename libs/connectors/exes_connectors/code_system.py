"""A connected system whose code runs in this process."""

import pkgutil
import sys
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from exes_client.errors import BadInput
from exes_client.schemas.connections import Code
from exes_connectors.code_thread import OwnThread
from exes_connectors.system import NO_TEAM, ConnectedSystem
from exes_core.definitions import SystemInputs
from exes_core.edits import EditTable
from exes_core.edits.dispatch import edited_query
from exes_core.inquiry import Inquiry
from exes_core.interrupts import checkpoint
from exes_core.probes import STRANGER, Outcomes, Probes
from exes_core.ranking.ranker import Scores, ScoringRanker

_TEAMS_AT_ONCE = 256


class CodeCaller(ConnectedSystem):
    def __init__(self, name: str, code: Code, loaded: object, inputs: SystemInputs) -> None:
        ConnectedSystem.__init__(self, name, code, inputs.network)
        self.code = code
        self.loaded: Any = _import(code) if loaded is None else loaded
        if code.module is None and not callable(self.loaded):
            raise BadInput(f"{name!r} must be a function, not a {type(self.loaded).__name__}.")
        self._thread = OwnThread.of(self.loaded, inputs.isolated)

    def call[T](self, users_code: Callable[[], T]) -> T:
        checkpoint()
        finished = self._thread.run(users_code, self.code.timeout)
        if finished is None:
            raise self.fault(f"timed out: no answer within {self.code.timeout:g} s")
        if error := finished.exception():
            raise self.fault(f"raised {type(error).__name__}: {error}") from error
        return finished.result()


class CodeSystem(CodeCaller, ScoringRanker):
    """Code that answers about the whole network. A subclass supplies `answers`."""

    def __init__(self, name: str, code: Code, loaded: object, inputs: SystemInputs) -> None:
        CodeCaller.__init__(self, name, code, loaded, inputs)
        ScoringRanker.__init__(self, inputs.network, self.traits)

    @abstractmethod
    def answers(
        self, inquiry: Inquiry, variants: list[EditTable], reference: bool
    ) -> Iterable[Any]:
        """For each set of edits: a team, scores, or ids in rank order."""

    def score(
        self, inquiry: Inquiry, variants: list[EditTable], reference: bool
    ) -> Iterable[Scores]:
        return map(self._checked, self.answers(inquiry, variants, reference))

    def probe(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        if not self.traits.forms_teams:
            return super().probe(inquiry, probes)
        self.traits.admit(probes.sets)
        sets, teams = list(map(probes.sets.edits, range(len(probes)))), [NO_TEAM] * len(probes)
        asked = [
            n for n, edits in enumerate(sets) if self.can_score(edited_query(inquiry.query, edits))
        ]
        for start in range(0, len(asked), _TEAMS_AT_ONCE):
            batch = asked[start : start + _TEAMS_AT_ONCE]
            answers = self.answers(inquiry, [sets[number] for number in batch], probes.reference)
            for number, answer in zip(batch, answers, strict=True):
                teams[number] = self.team(answer, inquiry)
        return Outcomes.join(teams)

    def _checked(self, answer: Any) -> Scores:
        """Validate an answer and convert it to `Scores`. People that it omits are unranked."""
        if isinstance(answer, Sequence) and all(isinstance(item, str) for item in answer):
            self.refuse_repeats(answer)
            places = {person: -place for place, person in enumerate(answer)}
            return self._checked(places)._replace(ordinal=True)
        count = self.network.n_people
        if hasattr(answer, "items") and not isinstance(answer, Mapping):
            answer = dict(answer.items())  # A pandas Series, whose index holds the ids.
        by_id = isinstance(answer, Mapping)
        people = self.numbers(answer) if by_id else np.arange(count)
        try:
            values = np.asarray(list(answer.values()) if by_id else answer, np.float64)
        except TypeError, ValueError, RuntimeError:
            raise self.fault("answered something other than numbers as scores") from None
        if values.shape != people.shape:
            raise self.fault(f"answered scores of shape {values.shape} for {len(people)} people")
        if not np.isfinite(values).all():
            bad = np.flatnonzero(~np.isfinite(values))[0]
            person = list(answer if by_id else self.roster.people)[bad]
            raise self.fault(f"gave {person!r} the score {values[bad]}")
        scores, scored = np.full(count, values.min(initial=0)), np.zeros(count, bool)
        known = people != STRANGER
        scores[people[known]], scored[people[known]] = values[known], True
        return Scores(scores, scored, strangers=values[~known].tolist())


def _import(code: Code) -> object:
    path, folder = code.function or code.module or code.scorer or "", code.folder
    if folder is not None and folder not in sys.path:
        sys.path.append(folder)
    try:
        return pkgutil.resolve_name(path)
    except Exception as error:
        raise BadInput(
            f"Cannot import {path!r} ({type(error).__name__}: {error}). Write it as "
            "package.module:name, importable from the current folder or installed."
        ) from error
