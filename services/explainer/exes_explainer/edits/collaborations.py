"""Collaborations to add or remove. An edit's `person` is the end that is nearer the subject."""

import numpy as np

from exes_core.arrays import Floats, Ints
from exes_core.edits import NOBODY, EditTable, Op
from exes_core.selection import best_first
from exes_explainer.defaults import radius_for
from exes_explainer.edits.listing import Listing, Scope, grid

_TELLING_SKILLS = 30
_LIKELY_LINKS = 50


def additions(scope: Scope) -> Listing:
    """From anyone in the neighbourhood to anyone at all."""
    subject, network, rules = scope.subject, scope.subject.network, scope.rules
    near = subject.neighbourhood(radius_for(Op.ADD_COLLABORATION, scope.radius))
    free = ~rules.forbidden(near.people)
    people, reach = near.people[free], near.reach[free]
    # Those who may link to anyone come first, so that a cut list still serves them.
    first = np.argsort(~rules.allowed(people), kind="stable")
    people, reach = people[first], reach[first]
    total = _count_additions(scope, people)
    whole = total <= scope.limit
    appeal = _appeal(scope)
    if network.n_people > scope.limit:
        # Only some can be listed, and the well connected lend little to any one collaborator.
        appeal /= np.sqrt(np.diff(network.collaborations.indptr) + 1)
    likely = subject.pruner.likely_links(np.array([subject.person]), _LIKELY_LINKS)[0][0]
    appeal[likely[likely != NOBODY]] += 0.1
    others = best_first(appeal, network.n_people if whole else scope.room(total))
    sources = int(rules.allowed(people).sum())
    row, column = grid(sources, len(others), sources * len(others) if whole else scope.room(total))
    other = others[column]
    if rules.allowed_people is not None:
        rest = np.arange(sources, len(people))
        outside = np.setdiff1d(rules.allowed_people, people)
        extra, place = grid(len(rest), len(outside), scope.limit)
        row, other = np.append(row, rest[extra]), np.append(other, outside[place])
    linked = network.collaborations[people].tocoo()
    taken = linked.row.astype(np.int64) * network.n_people + linked.col
    new = ~np.isin(row * network.n_people + other, taken) & ~rules.forbidden(other)
    new &= _places(scope, people)[other] > row  # Each pair once, and nobody with themselves.
    row, other = row[new], other[new]
    edits = EditTable.of(Op.ADD_COLLABORATION, people[row], other, 1)
    likelihood = subject.pruner.link_likelihood(edits.person, edits.target)
    # A collaborator's new link bears on the subject far less than one of the subject's own.
    reach = np.where(people == subject.person, 1, reach / 3)
    return Listing(edits, likelihood, reach[row], appeal[other], total - len(edits))


def removals(scope: Scope) -> Listing:
    """Those with both ends in the neighbourhood."""
    subject = scope.subject
    near = subject.neighbourhood(radius_for(Op.REMOVE_COLLABORATION, scope.radius))
    linked = subject.network.collaborations[near.people].tocoo()
    column = _places(scope, near.people)[linked.col]
    inside = (linked.row < column) & (column < len(near.people))
    row, column = linked.row[inside], column[inside]
    editable = scope.rules.open_links(near.people[row], near.people[column])
    row, column = row[editable], column[editable]
    direct = np.isin(near.people, subject.network.collaborators(subject.person))
    reach = near.reach * np.where(direct, 0.3, 0.03)
    reach[0] = 1
    # Rivals' own collaborations matter, since a rival who rises takes the place.
    rivals = np.isin(near.people, scope.leading[: 2 * subject.case.k])
    reach = np.maximum(reach, 0.1 * rivals)
    relevance = (_appeal(scope)[near.people] + near.reach)[column] / 2
    kept = best_first(reach[row] * relevance, scope.room(len(row)))
    edits = EditTable.of(
        Op.REMOVE_COLLABORATION, near.people[row[kept]], near.people[column[kept]], 0
    )
    likelihood = subject.pruner.link_likelihood(edits.person, edits.target)
    return Listing(edits, 1 - likelihood, reach[row[kept]], relevance[kept], len(row) - len(kept))


def _count_additions(scope: Scope, people: Ints) -> int:
    """How many new collaborations the rules leave to these people, none of whom is forbidden."""
    network, rules = scope.subject.network, scope.rules
    everyone = np.arange(network.n_people)
    free, allowed = ~rules.forbidden(everyone), rules.open_people(everyone)
    inside = int(allowed[people].sum())
    pairs = inside * (int(free.sum()) - inside) + inside * (inside - 1) // 2
    pairs += (len(people) - inside) * (int(allowed.sum()) - inside)
    linked = network.collaborations[people].tocoo()
    once = _places(scope, people)[linked.col] > linked.row
    return pairs - int((once & rules.open_links(people[linked.row], linked.col)).sum())


def _places(scope: Scope, people: Ints) -> Ints:
    """(n_people,): each person's place among `people`, or their number for those outside."""
    places = np.full(scope.subject.network.n_people, len(people), np.int32)
    places[people] = np.arange(len(people))
    return places


def _appeal(scope: Scope) -> Floats:
    """(n_people,): a guess at how much each person would lend a collaborator, for this query."""
    subject, network = scope.subject, scope.subject.network
    telling = best_first(subject.relevance, _TELLING_SKILLS)
    holders = network.holders[telling]
    strength = np.repeat(subject.relevance[telling], np.diff(holders.indptr))
    match = np.bincount(holders.indices, strength * np.sqrt(holders.data), network.n_people)
    appeal = 0.01 + 0.6 * match / (match.max() or 1)
    appeal[scope.leading] += 0.6 / (1 + np.arange(len(scope.leading)) / 30)
    return np.asarray(appeal)
