"""Keywords to add to the query, or to drop from it."""

import numpy as np

from exes_core.edits import NOBODY, EditTable, Op
from exes_core.selection import best_first
from exes_explainer.edits.listing import Listing, Scope


def additions(scope: Scope) -> Listing:
    """The subject's own skills are guessed to bring them in, and others' to push them out."""
    subject, network = scope.subject, scope.subject.network
    suits = subject.pruner.skill_likelihood(np.array([subject.person]))[0] / 2
    suits[subject.own_skills] += 0.5
    relevance = 1.01 - suits if scope.selected else 0.01 + suits
    if scope.selected:
        rivals = network.skills[scope.leading[scope.leading != subject.person][:20]]
        relevance[np.setdiff1d(rivals.indices, subject.own_skills)] += 0.5
    skills = np.flatnonzero(scope.rules.open_skills[: network.n_skills])
    skills = np.setdiff1d(skills, subject.asked)
    kept = skills[best_first(relevance[skills], scope.room(len(skills)))]
    edits = EditTable.of(Op.ADD_KEYWORD, NOBODY, kept, 1)
    plausibility = subject.like_query[kept]
    return Listing(
        edits, plausibility, np.ones(len(kept)), relevance[kept], len(skills) - len(kept)
    )


def removals(scope: Scope) -> Listing:
    """A keyword is plausible to drop as far as the rest of the query implies it."""
    subject = scope.subject
    asked = np.array([keyword.skill for keyword in subject.keywords], np.int32)
    asked = asked[scope.rules.open_skills[asked]]
    plausibility = [
        subject.pruner.skill_similarity(subject.asked[subject.asked != skill])[skill]
        if skill in subject.asked
        else 0.5
        for skill in asked
    ]
    ones = np.ones(len(asked))
    edits = EditTable.of(Op.REMOVE_KEYWORD, NOBODY, asked, 0)
    return Listing(edits, np.array(plausibility), ones, ones)
