"""How much a near miss must add to their own record to get in."""

from dataclasses import dataclass, field
from itertools import accumulate

import numpy as np

from exes_core.edits import (
    ADD_COLLABORATION,
    ADD_SKILL,
    ADD_WORK,
    SET_SKILL_LEVEL,
    EditTable,
)
from exes_core.edits.focus import Focus
from exes_core.edits.table import Row
from exes_core.edits.works.operations import own_works
from exes_core.levels import GRADE, LEVEL
from exes_core.network import Network
from exes_core.selection import best_first
from exes_core.systems import Traits
from exes_core.wording.phrases import work_noun
from exes_explainer.effort import effort_of
from exes_reviewer.probing.trial import Trial

MOST_EFFORT = 5 * GRADE
"""The cap on effort. People who need more, or can never be picked, count as needing this."""
PROBES_A_NEAR_MISS = 14
_MOST_SKILLS = 3

Step = tuple[float, list[Row]]
"""An effort, and the edits that take it."""


def effort_unit(network: Network, traits: Traits) -> tuple[str, float]:
    """The name of the unit that effort is reported in, and the effort of one unit."""
    scale = network.scale
    if ADD_SKILL not in traits.responds_to:
        return work_noun(scale.unit), 1
    if scale.grades is None:
        return "step" if scale.unit == LEVEL else work_noun(scale.unit), 1
    return scale.unit or "skill", GRADE


@dataclass
class _Climb:
    """One person's search for the least effort, over the paths that could still beat `best`."""

    person: int
    paths: list[list[Step]]
    best: float = MOST_EFFORT
    left: int = PROBES_A_NEAR_MISS
    tried: list[int] = field(default_factory=list)

    def next_steps(self, turn: int) -> list[Step]:
        """A step to try on each path: the first (usually enough), then the last, then bisection."""
        easier = ([step for step in path if step[0] < self.best] for path in self.paths)
        self.paths = list(filter(None, easier))[: self.left]
        self.left -= len(self.paths)
        self.tried = [[0, len(path) - 1, len(path) // 2][min(turn, 2)] for path in self.paths]
        return [path[at] for path, at in zip(self.paths, self.tried, strict=True)]

    def learn(self, wins: list[bool]) -> None:
        for path, at, won in zip(self.paths, self.tried, wins, strict=True):
            if won:
                self.best = min(self.best, path[at][0])
            else:
                del path[: at + 1]


def efforts(trial: Trial, near_misses: list[Focus]) -> list[tuple[int, float]]:
    """Each near miss's least effort. Probes are batched, so a search takes only a few calls."""
    climbs = [_Climb(focus.person, _paths(trial, focus)) for focus in near_misses]
    for turn in range(PROBES_A_NEAR_MISS):
        steps = [(climb.person, rows) for climb in climbs for _, rows in climb.next_steps(turn)]
        if not steps:
            break
        tables = [EditTable.from_rows(rows) for _, rows in steps]
        wins = iter(trial.decisions([person for person, _ in steps], tables).picked.tolist())
        for climb in climbs:
            climb.learn([next(wins) for _ in climb.paths])
    return [(climb.person, climb.best) for climb in climbs]


def _paths(trial: Trial, focus: Focus) -> list[list[Step]]:
    """Ways to improve, as steps of rising effort: each query skill alone, and all together."""
    network, person, heeded = focus.network, focus.person, trial.case.system.traits.responds_to
    if ADD_SKILL not in heeded:
        like = own_works(focus)[0].target[: int(MOST_EFFORT)].tolist() if network.works else []
        added = accumulate([Row(ADD_WORK, person, work, 1)] for work in like)
        return [[(float(len(rows)), rows) for rows in added]]
    levels = np.array([network.weight(person, skill) for skill in focus.asked])
    ladders = [
        _ladder(network, person, int(focus.asked[at]), float(levels[at]))
        for at in best_first(levels, _MOST_SKILLS)
    ]
    together = _together(ladders)
    paths = [*ladders, [step for step in together if len(step[1]) > 1]]
    leader = trial.case.inquiry.leader
    if leader is not None and ADD_COLLABORATION in heeded:
        link = Row(ADD_COLLABORATION, person, leader, 1)
        if leader not in network.collaborators(person):
            extra = effort_of(network, link, 0)
            paths.append([(effort + extra, [*rows, link]) for effort, rows in [(0, []), *together]])
    return paths


def _ladder(network: Network, person: int, skill: int, level: float) -> list[Step]:
    scale = network.scale
    higher = (
        level + scale.step * np.arange(1, MOST_EFFORT)
        if scale.grades is None
        else scale.grades[scale.grades > level]
    )
    rows = [Row(SET_SKILL_LEVEL if level else ADD_SKILL, person, skill, w) for w in higher.tolist()]
    return [(round(effort_of(network, row, level), 3), [row]) for row in rows]


def _together(ladders: list[list[Step]]) -> list[Step]:
    reached: dict[int, Step] = {}
    path = []
    for step in sorted((step for ladder in ladders for step in ladder), key=lambda each: each[0]):
        reached[step[1][0].target] = step
        path.append((sum(s[0] for s in reached.values()), [s[1][0] for s in reached.values()]))
    return path
