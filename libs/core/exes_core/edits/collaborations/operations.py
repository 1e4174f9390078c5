"""Collaborations to add or remove. An edit's `person` is the end that is nearer the person."""

import numpy as np

from exes_core.arrays import Floats, Ints
from exes_core.edits.candidates import Candidates, SpaceRequest, grid
from exes_core.edits.family import Operation
from exes_core.edits.focus import Focus
from exes_core.edits.table import NOBODY, EditTable
from exes_core.selection import best_first

_TELLING_SKILLS = 30
_LIKELY_LINKS = 50


def additions(request: SpaceRequest) -> Candidates:
    """From anyone in the neighbourhood to anyone at all."""
    focus, network, limits = request.focus, request.focus.network, request.limits
    near = focus.neighbourhood(request.radius)
    free = ~limits.forbidden(near.people)
    people, reach = near.people[free], near.reach[free]
    # Those who may link to anyone come first, so that a cut list still serves them.
    first = np.argsort(~limits.allowed(people), kind="stable")
    people, reach = people[first], reach[first]
    total = _count_additions(request, people)
    whole = total <= request.most
    # Some systems share a person's strength among their collaborators, and others do not.
    shared = _match(focus, focus.relevance**2 * focus.rarity**2)
    shared /= np.sqrt(np.diff(network.collaborations.indptr) + 2)
    appeal = np.maximum(shared / (shared.max() or 1), 0.4 * _appeal(request))
    appeal[request.leading[:1]] = 1.1  # A team is often built around its first member.
    likely = focus.pruner.likely_links(np.array([focus.person]), _LIKELY_LINKS)[0][0]
    appeal[likely[likely != NOBODY]] += 0.1
    others = best_first(appeal, network.n_people if whole else request.room(total))
    sources = int(limits.allowed(people).sum())
    row, column = grid(
        sources, len(others), sources * len(others) if whole else request.room(total)
    )
    other = others[column]
    if limits.allowed_people is not None:
        rest = np.arange(sources, len(people))
        outside = np.setdiff1d(limits.allowed_people, people)
        extra, place = grid(len(rest), len(outside), request.most)
        row, other = np.append(row, rest[extra]), np.append(other, outside[place])
    linked = network.collaborations[people].tocoo()
    taken = linked.row.astype(np.int64) * network.n_people + linked.col
    new = ~np.isin(row * network.n_people + other, taken) & ~limits.forbidden(other)
    new &= _places(request, people)[other] > row  # Each pair once, and nobody with themselves.
    row, other = row[new], other[new]
    edits = EditTable.of(ADD_COLLABORATION, people[row], other, 1)
    likelihood = focus.pruner.link_likelihood(edits.person, edits.target)
    # A collaborator's new link bears on the person far less than one of the person's own.
    reach = np.where(people == focus.person, 1, reach / 3)
    return Candidates(edits, likelihood, reach[row], appeal[other], total - len(edits))


def removals(request: SpaceRequest) -> Candidates:
    """Those with both ends in the neighbourhood."""
    focus = request.focus
    near = focus.neighbourhood(request.radius)
    linked = focus.network.collaborations[near.people].tocoo()
    column = _places(request, near.people)[linked.col]
    inside = (linked.row < column) & (column < len(near.people))
    row, column = linked.row[inside], column[inside]
    editable = request.limits.open_links(near.people[row], near.people[column])
    row, column = row[editable], column[editable]
    direct = np.isin(near.people, focus.network.collaborators(focus.person))
    reach = near.reach * np.where(direct, 0.3, 0.03)
    reach[0] = 1
    # Rivals' own collaborations matter, since a rival who rises takes the place.
    rivals = np.isin(near.people, request.leading[: 2 * request.k])
    reach = np.maximum(reach, 0.1 * rivals)
    relevance = (_appeal(request)[near.people] + near.reach)[column] / 2
    kept = best_first(reach[row] * relevance, request.room(len(row)))
    edits = EditTable.of(REMOVE_COLLABORATION, near.people[row[kept]], near.people[column[kept]], 0)
    likelihood = focus.pruner.link_likelihood(edits.person, edits.target)
    return Candidates(
        edits, 1 - likelihood, reach[row[kept]], relevance[kept], len(row) - len(kept)
    )


def _count_additions(request: SpaceRequest, people: Ints) -> int:
    """How many new collaborations the constraints leave these people, who are not forbidden."""
    network, limits = request.focus.network, request.limits
    everyone = np.arange(network.n_people)
    free, allowed = ~limits.forbidden(everyone), limits.open_people(everyone)
    inside = int(allowed[people].sum())
    pairs = inside * (int(free.sum()) - inside) + inside * (inside - 1) // 2
    pairs += (len(people) - inside) * (int(allowed.sum()) - inside)
    linked = network.collaborations[people].tocoo()
    once = _places(request, people)[linked.col] > linked.row
    return pairs - int((once & limits.open_links(people[linked.row], linked.col)).sum())


def _places(request: SpaceRequest, people: Ints) -> Ints:
    """(n_people,): each person's place among `people`, or their number for those outside."""
    places = np.full(request.focus.network.n_people, len(people), np.int32)
    places[people] = np.arange(len(people))
    return places


def _appeal(request: SpaceRequest) -> Floats:
    """(n_people,): a guess at how much each person would lend a collaborator, for this query."""
    match = _match(request.focus, request.focus.relevance)
    appeal = 0.01 + 0.6 * match / (match.max() or 1)
    appeal[request.leading] += 0.6 / (1 + np.arange(len(request.leading)) / 30)
    return np.asarray(appeal)


def _match(focus: Focus, weights: Floats) -> Floats:
    """(n_people,): the weighted sum of their damped levels in the skills nearest the query."""
    telling = best_first(focus.relevance, _TELLING_SKILLS)
    holders = focus.network.holders[telling]
    strength = np.repeat(weights[telling], np.diff(holders.indptr)) * np.sqrt(holders.data)
    return np.bincount(holders.indices, strength, focus.network.n_people).astype(np.float64)


ADD_COLLABORATION = Operation(
    3,
    "add_collaboration",
    additions,
    "adding a collaboration between {near} and anyone else",
    form=("Two people start working together", "person", "other"),
)
REMOVE_COLLABORATION = Operation(
    4,
    "remove_collaboration",
    removals,
    "removing any collaboration with both ends at {near}",
    radius=2,  # As in the thesis.
    form=("Two people stop working together", "person", "other"),
)
