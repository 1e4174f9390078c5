"""Small generated networks, edits and plain systems to test against."""

import numpy as np

from exes_client.schemas.common import Provenance, Versions
from exes_core.arrays import Texts, canonical
from exes_core.case import Case
from exes_core.edits import (
    ADD_COLLABORATION,
    ADD_KEYWORD,
    ADD_SKILL,
    NOBODY,
    REMOVE_COLLABORATION,
    REMOVE_KEYWORD,
    REMOVE_SKILL,
    SET_SKILL_LEVEL,
    EditSets,
    EditTable,
)
from exes_core.edits.dispatch import cell_keys, edited_network, edited_query, operations
from exes_core.inquiry import Inquiry, Keyword, Query
from exes_core.network import Network
from exes_core.probes import Outcomes
from exes_core.ranking.scores import outcome_of_scores
from exes_core.systems import Traits


def network_of(skills, links=()):
    """People p000, p001, ... with skills s000, s001, ... from a weight matrix and pairs."""
    skills = np.asarray(skills)
    people, n_skills = skills.shape
    adjacency = np.zeros((people, people))
    for one, other in links:
        adjacency[one, other] = adjacency[other, one] = 1
    return Network(
        person_ids=Texts.of(f"p{p:03}" for p in range(people)),
        person_names=Texts.of(f"Person {p}" for p in range(people)),
        skill_names=Texts.of(f"s{s:03}" for s in range(n_skills)),
        skills=canonical(skills),
        collaborations=canonical(adjacency),
    )


def random_network(seed, people=30, skills=12, weighted=True):
    """Person 0 is a hub, 1 has no skills, and the last three are isolated; the last two tie."""
    rng = np.random.default_rng(seed)
    held = rng.random((people, skills)) < min(0.5, 3 / skills)
    weights = held * (rng.integers(1, 5, held.shape) if weighted else 1)
    weights[1], weights[-1] = 0, weights[-2]
    linked = people - 3
    pairs = rng.integers(0, linked, (2 * linked, 2)).tolist()
    pairs += [(0, other) for other in range(1, linked) if rng.random() < 0.6]
    return network_of(weights, [(one, other) for one, other in pairs if one != other])


def inquiry_for(*skills, **settings):
    return Inquiry(Query(tuple(Keyword(int(skill)) for skill in skills)), **settings)


def case_for(network, system, inquiry, k=3):
    provenance = Provenance(network="test", system="test", versions=Versions())
    return Case(network, system, inquiry, k, provenance)


def every_edit(network, query):
    """Each edit that can apply, with one new level for each skill held."""
    weights = network.skills.toarray()
    linked = network.collaborations.toarray() > 0
    asked = [keyword.skill for keyword in query.keywords]
    unasked = np.setdiff1d(np.arange(network.n_skills), asked)
    return EditTable.join(
        [
            EditTable.of(ADD_SKILL, *np.nonzero(weights == 0), network.usual_weight),
            EditTable.of(REMOVE_SKILL, *np.nonzero(weights), 0),
            EditTable.of(SET_SKILL_LEVEL, *np.nonzero(weights), weights[weights > 0] % 4 + 1),
            EditTable.of(ADD_COLLABORATION, *np.nonzero(np.triu(~linked, 1)), 1),
            EditTable.of(REMOVE_COLLABORATION, *np.nonzero(np.triu(linked)), 0),
            EditTable.of(ADD_KEYWORD, NOBODY, unasked, 1),
            EditTable.of(REMOVE_KEYWORD, NOBODY, asked, 0),
        ]
    )


def random_edit_sets(seed, network, query, count, largest=4, ops=None):
    """Sets of up to `largest` edits, with each of `ops` equally likely."""
    rng = np.random.default_rng(seed)
    table = every_edit(network, query)
    table = table.take(table.among(ops or operations()))
    cells = cell_keys(table)
    chance = 1 / np.bincount(table.op)[table.op]
    sets = []
    for size in rng.integers(0, largest + 1, count):
        rows = rng.choice(len(table), size, p=chance / chance.sum())
        sets.append(list({cells[row]: row for row in rows}.values()))
    return EditSets.from_lists(table, sets)


class PlainRanker:
    """Ranks by `score(network, query) -> (n_people,)`, on a rebuilt network for each probe."""

    def __init__(self, network, score, cheap=True):
        self.network, self.score, self.traits = network, score, Traits(cheap=cheap)

    def probe(self, inquiry, probes):
        rows = []
        for number, people in enumerate(probes.people):
            edits = probes.sets.edits(number)
            query = edited_query(inquiry.query, edits)
            scores = np.asarray(self.score(edited_network(self.network, edits), query), float)
            eligible = inquiry.eligible(self.network.n_people) & bool(query.keywords)
            rows.append(outcome_of_scores(scores, eligible, people, probes.top))
        return Outcomes.join(rows)


def spread_match(network, query):
    """Own query skills, plus a third of each collaborator's."""
    wanted = np.zeros(network.n_skills)
    for keyword in query.keywords:
        if keyword.skill < network.n_skills:
            wanted[keyword.skill] = keyword.weight
    own = network.skills @ wanted
    return 3 * own + network.collaborations @ own
