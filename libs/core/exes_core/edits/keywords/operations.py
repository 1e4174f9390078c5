"""Keywords to add to the query, or to drop from it."""

import numpy as np

from exes_core.arrays import Floats, Ints
from exes_core.edits.candidates import Candidates, SpaceRequest
from exes_core.edits.family import Operation
from exes_core.edits.table import NOBODY, EditTable
from exes_core.selection import best_first

_TEAM_RIVALS = 8


def additions(request: SpaceRequest) -> Candidates:
    """The person's own skills are guessed to bring them in, and their rivals' to push them out."""
    focus, network = request.focus, request.focus.network
    suits = focus.pruner.skill_likelihood(np.array([focus.person]))[0] / 2
    suits[focus.own_skills] += 0.5
    relevance = 0.01 + (0.05 * (1 - suits) + _threat(request) if request.selected else suits)
    skills = np.flatnonzero(request.limits.open_skills[: network.n_skills])
    skills = np.setdiff1d(skills[focus.may_vary_keywords(skills)], focus.asked)
    kept = skills[best_first(relevance[skills], request.room(len(skills)))]
    edits = EditTable.of(ADD_KEYWORD, NOBODY, kept, 1)
    plausibility = focus.like_query[kept]
    return Candidates(
        edits, plausibility, np.ones(len(kept)), relevance[kept], len(skills) - len(kept)
    )


def _threat(request: SpaceRequest) -> Floats:
    """(n_skills,) in [0, 1]: how far the person's nearest rivals are ahead in each skill."""
    focus, skills = request.focus, request.focus.network.skills
    rivals = _rivals(request)
    own, theirs = np.log1p(skills[[focus.person]].toarray()[0]), skills[rivals].tocoo()
    lead = np.maximum(np.log1p(theirs.data) - own[theirs.col], 0)
    nearness = 1 / (1 + theirs.row / (1 if request.forms_teams else request.k))
    threat = np.sqrt(np.bincount(theirs.col, nearness * lead**2, len(own))) * focus.rarity**2
    return np.asarray(threat / (threat.max() or 1))


def _rivals(request: SpaceRequest) -> Ints:
    """Who would take the person's place, the likeliest first."""
    focus, network, leading = request.focus, request.focus.network, request.leading
    if not request.forms_teams:
        return leading[np.argmax(leading == focus.person) + 1 :]
    others = leading[leading != focus.person]
    held = np.intersect1d(focus.asked, focus.own_skills)
    sole = np.setdiff1d(held, network.skills[others].indices)
    rivals = np.setdiff1d(network.holders[sole if len(sole) else held].indices, leading)
    match = network.skills[rivals][:, focus.asked].log1p().sum(axis=1)
    beside = np.isin(rivals, network.collaborations[others[:1]].indices)
    return rivals[np.lexsort((-match, ~beside))[:_TEAM_RIVALS]]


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
