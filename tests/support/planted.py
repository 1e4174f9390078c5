"""Small systems with a planted rule, and brute force over them."""

from itertools import combinations

import numpy as np

from exes_client.schemas.common import validated
from exes_client.schemas.explanations import ExplanationRequest
from exes_core.edits import COLLABORATIONS, SKILLS
from exes_core.probes import Outcomes
from exes_core.progress import SILENT
from exes_core.ranking.scores import outcome_of_scores
from exes_core.systems import Traits
from exes_explainer.answering import answer, check
from exes_pruning.pruner import VectorPruner
from tests.support.networks import case_for, inquiry_for

GUISES = {
    "scored": {},
    "ranks only": {"scores": False},
    "costly": {"cheap": False},
    "team": {"teams": True, "scores": False},
}


class Planted:
    """Picks by `score(skills, links, asked)` over dense matrices. As a team, the best `k`."""

    def __init__(self, network, score, k, scores=True, cheap=True, teams=False):
        self.skills, self.links = network.skills.toarray(), network.collaborations.toarray()
        self.score, self.k, self.gives_scores = score, k, scores
        self.traits = Traits(teams, frozenset({SKILLS, COLLABORATIONS}), cheap=cheap)

    def scores(self, edits, asked):
        """`edits` are (is a link, person, target, weight)."""
        skills, links = self.skills.copy(), self.links.copy()
        for link, person, target, weight in edits:
            if link:
                assert person != target and links[person, target] != weight
                links[person, target] = links[target, person] = weight
            else:
                assert skills[person, target] != weight
                skills[person, target] = weight
        return np.asarray(self.score(skills, links, asked), float)

    def top(self, edits=(), asked=(0,)):
        return np.argsort(-self.scores(edits, list(asked)), kind="stable")[: self.k].tolist()

    def probe(self, inquiry, probes):
        table, eligible = probes.sets.table, inquiry.eligible(len(self.skills))
        columns = (table.among(COLLABORATIONS.operations), table.person, table.target, table.weight)
        rows = list(zip(*(column.tolist() for column in columns), strict=True))
        asked = [keyword.skill for keyword in inquiry.query.keywords]
        top = self.k if self.traits.forms_teams else probes.top
        outcomes = Outcomes.join(
            [
                outcome_of_scores(
                    self.scores([rows[row] for row in probes.sets.rows(number)], asked),
                    eligible,
                    people,
                    top,
                )
                for number, people in enumerate(probes.people)
            ]
        )
        if self.traits.forms_teams:
            return Outcomes(outcomes.listed)
        return outcomes if self.gives_scores else Outcomes(outcomes.listed, outcomes.ranks)


def planted_case(network, score, k, guise="scored", query=(0,), **inquiry):
    system = Planted(network, score, k, **GUISES[guise])
    return case_for(network, system, inquiry_for(*query, **inquiry), k)


def put(case, kind, person=None, progress=SILENT, **options):
    """Ask one question, checked as the product checks it."""
    network = case.network
    fields = {
        "network": "test",
        "query": [network.skill_names[each.skill] for each in case.inquiry.query.keywords],
        "kind": kind,
        "person": None if person is None else network.person_ids[person],
    }
    request = validated(ExplanationRequest, fields | options)
    check(network, request)
    return answer(case, VectorPruner(network, None, None), request, progress)


def plain(edits):
    """Published edits as a set of (is a link, person, target, weight)."""
    return frozenset(
        (
            hasattr(edit, "other"),
            int(edit.person[1:]),
            int((getattr(edit, "other", None) or edit.skill)[1:]),
            0 if edit.op.startswith("remove") else getattr(edit, "level", None) or 1,
        )
        for edit in edits
    )


def own_edits(system, person, gains):
    """Each of the person's facts that can be gained, or else lost."""
    return [
        (link, person, target, int(gains))
        for link, matrix in enumerate((system.skills, system.links))
        for target in np.flatnonzero((matrix[person] == 0) == gains).tolist()
        if not (link and target == person)
    ]


def irreducible(edits, works, largest=3):
    found = []
    for size in range(1, largest + 1):
        sets = map(frozenset, combinations(edits, size))
        found += [each for each in sets if not any(f < each for f in found) and works(each)]
    return found
