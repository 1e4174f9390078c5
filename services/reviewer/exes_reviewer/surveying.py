"""Gather the evidence on one system: replay its searches, and then examine a sample of them."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from math import ceil, inf
from time import monotonic

import numpy as np

from exes_client.errors import SystemFault
from exes_client.schemas.reviews import Estimate
from exes_core.edits import REMOVE_COLLABORATION, SET_ATTRIBUTE
from exes_core.progress import Progress
from exes_reviewer.analysis.candidates import candidates_for
from exes_reviewer.analysis.evidence import Evidence
from exes_reviewer.analysis.gaps import selection_gaps
from exes_reviewer.analysis.groupings import Grouping
from exes_reviewer.analysis.permutation import LEVEL
from exes_reviewer.budget import Budget
from exes_reviewer.logs.reading import Log
from exes_reviewer.phrases import searches
from exes_reviewer.probing.records import Depth, Removal, Seen, Task, TaskResult
from exes_reviewer.probing.running import FAULTS_IN_A_ROW

RunTasks = Callable[[Sequence[Task], str, Progress], list[TaskResult]]
"""Runs tasks and returns their results in order. The string names the progress stage."""

_TASKS = 128
_MOST_IN_A_TASK = 200
_TIMED = 5
_LEAST_SWEPT, _SWEPT_LINKS = 120, 16_000_000
"""How many searches get a sweeping removal: the minimum, or as many as the edit budget allows."""


def _is_sweeping(removal: Removal) -> bool:
    """Whether it changes nearly every pick. Such a removal is costly, but needs few searches."""
    return removal.op == REMOVE_COLLABORATION


class Survey:
    def __init__(
        self, evidence: Evidence, log: Log, task: Task, budget: Budget, run: RunTasks
    ) -> None:
        """`task` is the template for the tasks that the survey runs."""
        self.evidence, self._log, self._task = evidence, log, task
        self._budget, self._run_tasks = budget, run
        questions, alike = evidence.searches.questions, defaultdict(list)
        rng = np.random.default_rng(evidence.seed)
        self._order: list[int] = rng.permutation(list(questions)).tolist()
        """Line numbers, shuffled so that any prefix is a random sample."""
        for line in self._order:
            alike[json.dumps(questions[line], sort_keys=True)].append(line)
        self._first_alike = {line: lines[0] for lines in alike.values() for line in lines}

    def _sample(self, comparing: bool) -> list[int]:
        """The lines to replay. Duplicate questions are replayed once, so they use no budget."""
        for_rates = comparing or len(self.evidence.searches.logged) < len(self._order)
        firsts = [at for at, line in enumerate(self._order) if self._first_alike[line] == line]
        count = self._budget.replays(len(firsts), for_rates)
        return self._order[: firsts[count] if count < len(firsts) else None]

    def replay(self, comparing: bool, progress: Progress) -> None:
        evidence, sample = self.evidence, self._sample(comparing)
        firsts = [line for line in sample if self._first_alike[line] == line]
        seen = {each.line: each for each in self._run(firsts, None, progress)}
        logged, failures = evidence.searches.logged, []
        for line in sample:
            if (found := seen[self._first_alike[line]]).error is None:
                evidence.replays[line] = found.picks
            else:
                failures.append((line, found))
        if 2 * len(failures) > len(sample) and (faults := [f for _, f in failures if f.failed]):
            raise SystemFault(f"Line {faults[0].line}: {faults[0].error}")
        self._log.bad |= {line: found.error or "" for line, found in failures if line not in logged}
        self._log.insist_on_most()
        if lost := [(line, found) for line, found in failures if line in logged]:
            self._log.notes.append(
                f"{searches(len(lost))} could not be replayed by {evidence.system.system!r}, so "
                f"only their logged results count. Line {lost[0][0]}: {lost[0][1].error}"
            )

    def count(self, use_log: bool) -> None:
        """Choose the picks to count. Replays are weighted to represent all unlogged searches."""
        evidence, questions = self.evidence, self.evidence.searches.questions
        logged = evidence.searches.logged if use_log else {}
        replays = {line: picks for line, picks in evidence.replays.items() if line not in logged}
        wanted = len(questions.keys() - logged.keys() - self._log.bad.keys())
        evidence.picks = logged | replays
        evidence.weights = dict.fromkeys(replays, wanted / max(len(replays), 1))

    def examine(self, groupings: list[Grouping], progress: Progress) -> None:
        evidence = self.evidence
        progress.report("comparing groups", 0)
        evidence.groupings = groupings
        evidence.gaps = evidence.replayed_gaps = selection_gaps(evidence, evidence.tally)
        if evidence.replayed is not evidence.tally:
            evidence.replayed_gaps = selection_gaps(evidence, evidence.replayed)
        evidence.depth = depth = self._depth()
        each = self._budget.an_examination(len(depth.swapped), len(depth.removals))
        lines, seen = list(evidence.replays), list[Seen]()
        wanted = self._budget.examinations(len(lines))
        # Most searches use less than their allowance, so spend the rest on more searches.
        while more := lines[len(seen) : wanted][: self._budget.affords(evidence.probes, each)]:
            part = progress.part(len(seen) / wanted, (len(seen) + len(more)) / wanted)
            seen += self._run(more, depth, part, len(seen))
        evidence.examined = [each for each in seen if each.error is None]
        if failed := [each for each in seen if each.error is not None]:
            self._log.notes.append(
                f"{searches(len(failed))} failed while being probed for causes, and were left out "
                f"of that. Line {failed[0].line}: {failed[0].error}"
            )

    def _depth(self) -> Depth:
        evidence, depth, removals = self.evidence, self._budget.depth(), []
        singles = evidence.singles
        readable, tally = {each.name: each for each in evidence.readable}, evidence.replayed
        for grouping in singles:
            name, gap = grouping.name, evidence.replayed_gaps.get(grouping.name)
            if gap and gap.pair.sums(tally.eligible).all():
                # Correct for multiple tests: the pair was chosen among many groups.
                level = LEVEL / len(singles) / (len(grouping.groups) - 1)
                seen = evidence.network, gap.pair, tally, evidence.traits, evidence.readable
                evidence.replayed_gaps[name] = gap = gap._replace(
                    candidates=candidates_for(*seen, level)
                )
                removals += [each.removal for each in gap.candidates]
            if attribute := readable.get(name):
                # Everyone is given the largest group's value, which takes the fewest edits.
                largest_first = np.argsort(-grouping.sums(grouping.codes >= 0), kind="stable")
                values = [grouping.groups[each][name] for each in largest_first]
                known = (attribute.label(each) for each in values if each in attribute.values)
                if len(labels := list(dict.fromkeys(known))) > 1:
                    depth.swapped[attribute.number] = labels
                    removals.append(Removal(SET_ATTRIBUTE, attribute.number, labels[0]))
        depth.removals = sorted(dict.fromkeys(removals), key=_is_sweeping)
        return depth

    def _run(
        self, lines: list[int], depth: Depth | None, progress: Progress, earlier: int = 0
    ) -> list[Seen]:
        size = int(np.clip(ceil(len(lines) / _TASKS), FAULTS_IN_A_ROW, _MOST_IN_A_TASK))
        questions = self.evidence.searches.questions
        asked = [(line, questions[line]) for line in lines]
        swept = max(_LEAST_SWEPT, _SWEPT_LINKS // (self.evidence.network.n_collaborations + 1))
        later = depth and depth.model_copy(
            update={"removals": [each for each in depth.removals if not _is_sweeping(each)]}
        )
        tasks = [
            self._task.model_copy(
                update={
                    "searches": asked[at : at + size],
                    "depth": depth if earlier + at < swept else later,
                }
            )
            for at in range(0, len(asked), size)
        ]
        stage = f"{'examining' if depth else 'replaying'} {searches(earlier + len(lines))}"
        seen = [each for done in self._run_tasks(tasks, stage, progress) for each in done.seen]
        self.evidence.probes += sum(each.probes for each in seen)
        return seen

    def estimate(self, comparing: bool, progress: Progress) -> Estimate:
        """Estimate the cost by timing a few searches, after one that warms up the system."""
        budget, sample = self._budget, self._sample(comparing)
        replays = sum(self._first_alike[line] == line for line in sample)
        used = replays * budget.a_search
        examined = budget.examinations(len(sample))
        probes = min(used + examined * budget.dearest_examination, budget.probes or inf)
        examined = min(examined, budget.affords(used, budget.dearest_examination // 2))
        distinct = list(dict.fromkeys(self._first_alike.values()))
        seconds = []
        for number, depth in enumerate([budget.depth(), None, budget.depth()]):
            lines = (distinct[number * _TIMED :] or distinct)[: _TIMED if number else 1]
            began = monotonic()
            self._run(lines, depth, progress.part(number / 3, (number + 1) / 3))
            seconds.append((monotonic() - began) / len(lines))
        return Estimate(
            replayed=len(sample),
            examined=examined,
            probes=int(probes),
            seconds=replays * seconds[1] + examined * seconds[2],
        )
