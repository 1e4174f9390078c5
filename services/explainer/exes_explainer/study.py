"""One request's work: the decisions that it watches, which all draw on one budget."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import inf
from typing import Any

import numpy as np

from exes_client.errors import BadInput
from exes_client.schemas.common import Findings, Reason
from exes_client.schemas.explanations import Decision, ExplanationRequest, Versus
from exes_core.arrays import Bools, Ints
from exes_core.case import Case
from exes_core.edits import FAMILIES, EditSets, Family, Operation
from exes_core.edits.dispatch import family_of
from exes_core.edits.focus import Focus
from exes_core.interpretation import on_strangers
from exes_core.probes import UNRANKED, Outcomes, Probes
from exes_core.progress import Progress
from exes_core.pruner import Pruner
from exes_core.selection import best_first
from exes_core.wording.phrases import listed
from exes_explainer.contenders import team_contenders
from exes_explainer.criteria import Criterion, Readings, selection_of
from exes_explainer.deadlines import LAST_GRACE
from exes_explainer.mentions import Mentions
from exes_explainer.noisy_prober import NoisyProber, Repeats
from exes_explainer.privacy import LEAST_POOLED, Censored, last_visible_rank
from exes_explainer.prober import COSTLY_BATCH, Prober
from exes_explainer.shapley.games import Unfinished

_SHARED_SKILLS = 5
_MOST_REPEATS = 2000
_CONFIRM_SECONDS = 0.1
"""Allowed for each answer, since its first probe may have come from a cache."""


class NoAnswer(Exception):
    def __init__(self, reason: Reason) -> None:
        self.reason = reason


class Study:
    """What a kind of question works with. A kind sets `radius` to the one that it used."""

    def __init__(
        self,
        case: Case,
        pruner: Pruner,
        request: ExplanationRequest,
        families: Sequence[Family],
        budget: int,
        progress: Progress,
        noisy: bool = False,
    ) -> None:
        self.case, self.pruner, self.request, self._progress = case, pruner, request, progress
        self.network, self.traits = case.network, case.system.traits
        self.families, self.budget, self.radius = families, budget, request.radius
        self.names = Mentions(case.network, case.inquiry.query)
        self.notes = list(case.provenance.notes)
        self.rng = np.random.default_rng(request.seed)
        self._probers: list[Prober] = []
        self._inner: list[Study] = []
        self._listings, self._late = 0, False
        repeats = min(budget // 2, _MOST_REPEATS) * noisy
        self.repeats = Repeats(repeats, request.answers) if noisy else None
        self.set_aside, self.budget = repeats, budget - repeats
        """`budget` and `used` count distinct sets, and leave out what is set aside for repeats."""
        # A question about a whole query watches anyone, since it needs only who was picked.
        self.focus = self.focus_on(case.network.person(request.person) if request.person else 0)
        self.last_rank = case.network.n_people
        """Any rank past this one is not told."""
        if request.shared:
            self.last_rank = last_visible_rank(case, self.focus.person)
        self.main = self._prober(case, self.selection(self.focus.person), self.budget, True)
        """Watches whether the person is picked."""
        self._probers.append(self.main)
        self.selected = bool(self.main.base["selected"])
        self.picked = self.main.criterion.picked(self.main.unedited, 0)
        self.versus: Versus | None = None
        self.to_subject = False
        """Whether the answer speaks to the person."""
        places = None if self.traits.forms_teams else case.k
        self.notes += on_strangers(self.main.unedited.listed[0, :places])

    def _prober(self, case: Case, criterion: Criterion, budget: int, timed: bool) -> Prober:
        if self.repeats is None:
            return Prober(case, criterion, budget, self.meter(timed))
        return NoisyProber(case, criterion, budget, self.meter(timed), self.repeats)

    def focus_on(self, person: int, case: Case | None = None) -> Focus:
        query = (case or self.case).inquiry.query
        focus = Focus(self.network, query, self.pruner, person, self.request.shared)
        focus.screening = self.case.screening or focus.screening
        return focus

    def name_of(self, person: int) -> str:
        """With their id, if a namesake is picked or asked about."""
        names, others = self.network.person_names, {self.focus.person, *self.picked} - {person}
        if any(names[each] == names[person] for each in others):
            return f"{names[person]} ({self.network.person_ids[person]})"
        return names[person]

    def rank_of(self, rank: Any) -> int | None:
        """None for a team, for someone who is not ranked, and for a rank that is private."""
        return int(rank) if 1 <= rank <= self.last_rank else None

    def decision_of(self, person: int, prober: Prober) -> Decision:
        base, eligible = prober.base, self.case.inquiry.eligible(self.network.n_people)[person]
        failed = self.focus.screening.failed_by(person)
        first = self.case.provenance.reranks
        ranks = prober.unedited.ranks
        unranked = ranks is not None and ranks[0, 0] > (first.depth if first else UNRANKED - 1)
        return Decision(
            stage="filter" if not eligible else "retrieval" if unranked else "ranking",
            failed_filters=[each.attribute.name for each in failed],
            selected=bool(base["selected"]),
            rank=self.rank_of(base["rank"]),
            score=float(base["score"]) if eligible and not np.isnan(base["score"]) else None,
            eligible=bool(eligible),
            tie=prober.criterion.tie(prober.unedited, 0),
            noise=prober.noise,
        )

    def meter(self, timed: bool) -> Progress:
        return _Meter(self, self._progress, timed)

    @property
    def used(self) -> int:
        return (
            self._listings + sum(p.used for p in self._probers) + sum(s.used for s in self._inner)
        )

    @property
    def left(self) -> int:
        return self.budget - self.used

    @property
    def late(self) -> bool:
        return self._late or any(p.late for p in self._probers) or any(s.late for s in self._inner)

    @property
    def movable(self) -> Ints:
        """Those picked by the system, which leaves out a leader."""
        return np.array([p for p in self.picked if p != self.case.inquiry.leader], np.int32)

    @property
    def outside(self) -> Bools:
        """(n_people,): who is eligible but was not picked."""
        outside = self.case.inquiry.eligible(self.network.n_people).copy()
        outside[self.picked] = False
        return outside

    def selection(self, person: int) -> Criterion:
        only_keywords = all(family.on_query for family in self.families)
        criterion = selection_of(self.case, person, only_keywords=only_keywords)
        return Censored(criterion, self.last_rank) if self.request.shared else criterion

    def watch(
        self, criterion: Criterion, budget: int, *, case: Case | None = None, timed: bool = True
    ) -> Prober:
        """A prober for another decision. Opening it takes one probe of its `budget`."""
        self._insist(1)
        prober = self._prober(case or self.case, criterion, min(budget, self.left), timed)
        self._probers.append(prober)
        return prober

    def about(self, case: Case, families: Sequence[Family]) -> Study:
        """The same person in another decision, with what is left of the budget."""
        self._insist(2)
        inner = Study(case, self.pruner, self.request, families, self.left, self.meter(True))
        inner.names, inner.to_subject = self.names, self.to_subject
        self._inner.append(inner)
        return inner

    def allow(self, prober: Prober, more: int) -> None:
        """Let the prober use this many more probes, if they are left."""
        prober.budget = prober.used + max(0, min(more, self.left))

    def read(self, prober: Prober, sets: EditSets) -> Readings:
        """A reading of every set, or `Unfinished`."""
        self.allow(prober, len(sets))
        readings = prober.run(sets)
        if len(readings) < len(sets):
            raise Unfinished
        return readings

    def listings(self, sets: EditSets, top: int) -> Outcomes:
        """The first people, or the team, under each set."""
        parts = []
        for rows in np.split(np.arange(len(sets)), range(COSTLY_BATCH, len(sets), COSTLY_BATCH)):
            self._insist(len(rows))
            parts.append(self.ask(Probes.about([], sets.take(rows), top=top)))
            self._listings += len(rows)
        return Outcomes.join(parts)

    def ask(self, probes: Probes) -> Outcomes:
        """For sets that have been probed, and so counted, already."""
        self._progress.report("probing", self.used / self.budget)
        probes = replace(probes, top=0) if self.traits.forms_teams else probes
        return self.case.system.probe(self.case.inquiry, probes)

    def contenders(self, count: int) -> Ints:
        """Those nearest to being picked."""
        if self.traits.forms_teams:
            return team_contenders(self.case, self.focus.asked, self.picked, count)
        return self.main.leading(self.case.k + count)[len(self.picked) :]

    def shared_skills(self, besides: Ints) -> Ints:
        """Skills that at least half of those picked hold, the rarest among the others first."""
        network, picked = self.network, max(len(self.picked), 1)
        if self.request.shared and picked < LEAST_POOLED:
            return np.zeros(0, np.int32)
        holders = np.bincount(network.skills[self.picked].indices, minlength=network.n_skills)
        skills = np.setdiff1d(np.flatnonzero(2 * holders >= picked), besides)
        usual = np.diff(network.holders.indptr)[skills] / network.n_people
        return skills[best_first(holders[skills] / picked - usual, _SHARED_SKILLS)]

    def operations(self, among: Iterable[Operation] | None = None) -> list[Operation]:
        """Those of the families that were asked about."""
        ops = {op for family in self.families for op in family.operations}
        return sorted(ops if among is None else ops.intersection(among))

    def heeded(self, ops: Iterable[Operation]) -> list[Operation]:
        """Those that the system responds to. A note names the others."""
        ops, heeded = list(ops), self.traits.responds_to
        if ignored := sorted(set(ops) - heeded):
            read = [
                name for name, f in FAMILIES.items() if heeded & {*f.operations} and self._has(f)
            ]
            nouns = listed(list(dict.fromkeys(family_of(op).noun for op in ignored)), "or")
            whole = heeded.isdisjoint(op for each in ignored for op in family_of(each).operations)
            self.note(
                f"This system does not respond to {'' if whole else 'some '}changes to {nouns}.",
                f"It ignores {', '.join(op.label for op in ignored)}."
                + f" It reads only: {', '.join(read)}. Ask about that." * bool(read),
            )
            if heeded.isdisjoint(ops):
                raise NoAnswer("ignored_edits")
        return [op for op in ops if op in heeded]

    def _has(self, family: Family) -> bool:
        try:
            family.check(self.network, self.case.inquiry.query)
        except BadInput:
            return False
        return True

    def record_radius(self, ops: Iterable[Operation]) -> None:
        """So that asking again with the result's `radius` gives the same answer."""
        if len(radii := {op.within(self.radius) for op in ops}) == 1:
            self.radius = radii.pop()

    def note(self, text: str, hint: str = "") -> None:
        """A `hint` names options, which mean nothing to the person who is explained."""
        self.notes.append(text if self.request.shared else f"{text} {hint}".strip())

    def nothing(self, reason: Reason, note: str) -> Findings:
        """The summary words the reason, so only whoever can ask differently gets the note."""
        self.notes += [note] * (not self.request.shared)
        return Findings(reason=reason)

    def time_for(self, count: int) -> int:
        """How many of this many answers can still be confirmed, which is at least one."""
        seconds = self._progress.seconds_left() + LAST_GRACE / 2
        fitting = int(np.clip(seconds / max(self.main.first_seconds, _CONFIRM_SECONDS), 1, count))
        self._late |= fitting < count
        return fitting

    def note_late(self) -> None:
        self._late = True

    def _insist(self, probes: int) -> None:
        self._late = self.late or self._progress.out_of_time()
        if self._late or probes > self.left:
            raise Unfinished


class _Meter(Progress):
    """Reports the whole study's progress, whichever of its probers is at work."""

    def __init__(self, study: Study, whole: Progress, timed: bool) -> None:
        self._study, self._whole, self._timed = study, whole, timed

    def report(self, stage: str, fraction: float) -> None:
        self._whole.report(stage, self._study.used / self._study.budget)

    def seconds_left(self) -> float:
        return self._whole.seconds_left() if self._timed else inf

    def out_of_time(self) -> bool:
        if self._timed and self._whole.out_of_time():
            self._study.note_late()
            return True
        return False
