"""Why is A above B? One more decision to explain, and a look around both people."""

from dataclasses import dataclass

import numpy as np

from exes_client.schemas.common import Tie
from exes_client.schemas.explanations import Versus
from exes_core.edits import EditSets
from exes_core.edits.focus import Focus, Neighbourhood
from exes_core.probes import Outcomes, Probes
from exes_explainer.criteria import READING, Criterion, Readings, countable
from exes_explainer.prober import Prober
from exes_explainer.study import NoAnswer, Study


@dataclass(frozen=True)
class Ahead:
    """Does the person rank above the other, or are they on the team while the other is not?

    A reading's `rank` and `score` are the person's less the other's.
    """

    person: int
    other: int
    selection: Criterion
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
        own, theirs = countable(outcomes.ranks, self.n_people).T
        readings["selected"], readings["rank"] = own < theirs, own - theirs
        readings["tied"] = readings["score"] == 0
        readings["margin"] = np.where(
            np.isnan(readings["score"]), np.log(theirs / own), readings["score"]
        )
        return readings

    def picked(self, outcomes: Outcomes, row: int) -> list[int]:
        return self.selection.picked(outcomes, row)

    def tie(self, outcomes: Outcomes, row: int) -> Tie | None:
        return Tie(people=2, places=1) if self.read(outcomes)["tied"][row] else None


class Pair(Focus):
    def __init__(self, first: Focus, second: Focus) -> None:
        super().__init__(first.network, first.query, first.pruner, first.person)
        self._both, self.centres = (first, second), [first.person, second.person]
        self.screening = first.screening
        self.own_skills = np.union1d(first.own_skills, second.own_skills)

    def neighbourhood(self, radius: int) -> Neighbourhood:
        parts = [focus.neighbourhood(radius) for focus in self._both]
        people = np.concatenate([part.people for part in parts])
        reach = np.concatenate([part.reach for part in parts])
        order = np.argsort(-reach, kind="stable")
        order = order[np.sort(np.unique(people[order], return_index=True)[1])]
        return Neighbourhood(people[order], reach[order])


def compare(study: Study, versus: str) -> tuple[Prober, Focus]:
    """A prober that watches `Ahead` with all of the budget, and the other person."""
    network, other = study.network, study.network.person(versus)
    theirs = study.decision_of(other, study.watch(study.selection(other), 1))
    both = theirs.eligible and study.decision_of(study.focus.person, study.main).eligible
    prober = study.watch(
        Ahead(study.focus.person, other, study.main.criterion, network.n_people), 1
    )
    study.versus = Versus(
        person=study.names.person(other),
        name=network.person_names[other],
        decision=theirs,
        ahead=bool(prober.base["selected"]),
        tied=bool(prober.base["tied"]) and both,
        noise=prober.noise,
    )
    if not both:
        study.notes.append("One of the two was filtered out, so the system never compared them.")
        raise NoAnswer("not_eligible")
    study.allow(prober, study.left)
    return prober, study.focus_on(other)
