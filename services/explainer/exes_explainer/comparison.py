"""Why is A above B? Saliency and counterfactuals of one more decision, looking around both."""

from dataclasses import dataclass

import numpy as np

from exes_client.schemas.common import Tie
from exes_core.edits import EditSets, Op
from exes_core.focus import Neighbourhood, Subject
from exes_core.probes import Outcomes, Probes
from exes_core.wording.phrases import counted
from exes_explainer.counterfactuals.derived_edits import merged
from exes_explainer.counterfactuals.results import goal_of, open_space, run_method, search_fields
from exes_explainer.counterfactuals.search import Search
from exes_explainer.counterfactuals.space import constrained_ops, usual_ops
from exes_explainer.criteria import READING, Decision, Readings
from exes_explainer.kinds.saliency.kind import saliency_fields
from exes_explainer.prober import Prober
from exes_explainer.study import Fields, Study


@dataclass(frozen=True)
class Ahead:
    """Does the person rank above the other, or are they on the team while the other is not?

    A reading's `rank` and `score` are the person's less the other's.
    """

    person: int
    other: int
    selection: Decision
    n_people: int

    def probes(self, sets: EditSets, *, listing: bool = False) -> Probes:
        top = self.selection.probes(sets, listing=True).top if listing else 0
        return Probes.about([self.person, self.other], sets, top=top)

    def read(self, outcomes: Outcomes) -> Readings:
        readings = np.zeros(len(outcomes), READING)
        scores = outcomes.scores
        readings["score"] = np.nan if scores is None else scores[:, 0] - scores[:, 1]
        if outcomes.ranks is None:
            members = np.column_stack([outcomes.is_listed(p) for p in (self.person, self.other)])
            readings["selected"] = members[:, 0] & ~members[:, 1]
            # Only a hurdle that is still to clear counts, until both are cleared.
            sides = (members - 0.5 if scores is None else scores) * [1, -1]
            hurdles = np.minimum(sides, 0).sum(axis=1)
            readings["margin"] = np.where(readings["selected"], sides.min(axis=1), hurdles)
            return readings
        own, theirs = np.minimum(outcomes.ranks, self.n_people + 1).T
        readings["selected"], readings["rank"] = own < theirs, own - theirs
        readings["tied"] = readings["score"] == 0
        readings["margin"] = np.log(theirs / own) if scores is None else readings["score"]
        return readings

    def picked(self, outcomes: Outcomes, row: int) -> list[int]:
        return self.selection.picked(outcomes, row)

    def tie(self, outcomes: Outcomes, row: int) -> Tie | None:
        return Tie(people=2, places=1) if self.read(outcomes)["tied"][row] else None


class _Pair(Subject):
    def __init__(self, first: Subject, second: Subject) -> None:
        super().__init__(first.case, first.pruner, first.person)
        self._both, self.centres = (first, second), [first.person, second.person]
        self.own_skills = np.union1d(first.own_skills, second.own_skills)

    def neighbourhood(self, radius: int) -> Neighbourhood:
        parts = [subject.neighbourhood(radius) for subject in self._both]
        people = np.concatenate([part.people for part in parts])
        reach = np.concatenate([part.reach for part in parts])
        order = np.argsort(-reach, kind="stable")
        order = order[np.sort(np.unique(people[order], return_index=True)[1])]
        return Neighbourhood(people[order], reach[order])


def comparison_fields(study: Study, other: Subject, prober: Prober) -> Fields:
    """`prober` watches `Ahead`."""
    study.allow(prober, study.left)
    if study.request.kind == "counterfactual":
        return _counterfactuals(study, other, prober)
    fields = saliency_fields(_Pair(study.subject, other), prober, study.request, study.wording)
    for attribution in fields["attributions"]:
        # The other person's own copy of a skill would pass for a collaborator's.
        attribution.own = attribution.through_collaborators = None
    if fields.get("measure", study.request.measure) != study.request.measure:
        study.wording.notes.append(
            f"The order never changed, so these values are for the lead in {fields['measure']}."
        )
    return fields


def _counterfactuals(study: Study, other: Subject, prober: Prober) -> Fields:
    """Take away from whoever is ahead, and add for the other."""
    request, ahead = study.request, bool(prober.base["selected"])
    sides = [(study.subject, ahead), (other, not ahead)]
    asked = [
        constrained_ops(usual_ops(subject, request.overs, leads), request.constraints)
        for subject, leads in sides
    ]
    ops = study.heeded({op for side in asked for op in side})
    if any(asked) and not ops:
        return {"reason": "ignored_edits"}
    heeded = [[op for op in side if op in ops] for side in asked]
    opened = [
        open_space(subject, prober, request, side, leads)
        for (subject, leads), side in zip(sides, heeded, strict=True)
    ]
    search = Search(prober, merged([space for space, _ in opened]), goal_of(request))
    found = run_method(search, study.subject, request)
    fields = search_fields(search, found, study.subject, request, ops, opened[0][1], study.wording)
    fields["space"].description = (
        f"Up to {counted(request.max_edits, 'edit')}: {_labels(heeded[0])} around the person, and "
        f"{_labels(heeded[1])} around the one compared, as in a counterfactual for either."
    )
    return fields


def _labels(ops: list[Op]) -> str:
    return ", ".join(op.label for op in ops) or "none"
