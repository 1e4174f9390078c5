"""Keywords to add to the query, or to drop from it."""

import numpy as np

from exes_core.edits.candidates import Candidates, SpaceRequest
from exes_core.edits.family import Operation
from exes_core.edits.table import NOBODY, EditTable
from exes_core.selection import best_first


def additions(request: SpaceRequest) -> Candidates:
    """The person's own skills are guessed to bring them in, and others' to push them out."""
    focus, network = request.focus, request.focus.network
    suits = focus.pruner.skill_likelihood(np.array([focus.person]))[0] / 2
    suits[focus.own_skills] += 0.5
    relevance = 1.01 - suits if request.selected else 0.01 + suits
    if request.selected:
        rivals = network.skills[request.leading[request.leading != focus.person][:20]]
        relevance[np.setdiff1d(rivals.indices, focus.own_skills)] += 0.5
    skills = np.flatnonzero(request.limits.open_skills[: network.n_skills])
    skills = np.setdiff1d(skills[focus.may_vary_keywords(skills)], focus.asked)
    kept = skills[best_first(relevance[skills], request.room(len(skills)))]
    edits = EditTable.of(ADD_KEYWORD, NOBODY, kept, 1)
    plausibility = focus.like_query[kept]
    return Candidates(
        edits, plausibility, np.ones(len(kept)), relevance[kept], len(skills) - len(kept)
    )


def removals(request: SpaceRequest) -> Candidates:
    """A keyword is plausible to drop as far as the rest of the query implies it."""
    focus = request.focus
    asked = np.array([keyword.skill for keyword in focus.query.keywords], np.int32)
    asked = asked[request.limits.open_skills[asked] & focus.may_vary_keywords(asked)]
    plausibility = [
        focus.pruner.skill_similarity(focus.asked[focus.asked != skill])[skill]
        if skill in focus.asked
        else 0.5
        for skill in asked
    ]
    ones = np.ones(len(asked))
    edits = EditTable.of(REMOVE_KEYWORD, NOBODY, asked, 0)
    return Candidates(edits, np.array(plausibility), ones, ones)


ADD_KEYWORD = Operation(
    5,
    "add_keyword",
    additions,
    "adding {skill} to the query",
    form=("The search gains a skill", "skill"),
)
REMOVE_KEYWORD = Operation(
    6,
    "remove_keyword",
    removals,
    "removing {keyword} from the query",
    form=("The search loses a skill", "skill"),
)
