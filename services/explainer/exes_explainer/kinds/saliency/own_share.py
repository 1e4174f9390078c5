"""Split a skill's value into the person's own part and the part through collaborators.

The split is Owen's (1977): the skill joins a random order of the features, and its two parts then
join in either order. The two parts sum to the skill's Shapley value.
"""

import numpy as np

from exes_core.arrays import Bools, Floats, Ints
from exes_core.edits import REMOVE_SKILL
from exes_core.edits.features import Players
from exes_explainer.criteria import Readings
from exes_explainer.shapley.exact import every_coalition, joining_weights
from exes_explainer.shapley.games import Estimate, Game, measured

PROBES_PER_CONTEXT = 4
_MOST_CONTEXTS = 16


def holders(players: Players, person: int) -> tuple[Bools, Bools]:
    """Which players are skills of the person, and which are skills of others."""
    skill, own = players.edits.op == REMOVE_SKILL, players.edits.person == person
    numbers = np.arange(len(players))
    return np.isin(numbers, players.owners[skill & own]), np.isin(
        numbers, players.owners[skill & ~own]
    )


def own_parts(game: Game, estimate: Estimate, person: int, rng: np.random.Generator) -> Floats:
    """For each player; NaN if it is no skill, or if the probes that are left cannot tell."""
    own, others = holders(game.players, person)
    parts = np.where(own, estimate.values, np.where(others, 0, np.nan))
    shared = np.flatnonzero(own & others)
    n, left = len(game), game.prober.left
    if estimate.exact and len(shared) * 2**n <= left:
        everyone = every_coalition(n)
        for player in shared:
            contexts = everyone[~everyone[:, player]]
            readings = _four_ways(game, contexts, np.full(len(contexts), player), person)
            effect = _effects(measured(readings, estimate.measure))[0]
            parts[player] = joining_weights(n)[contexts.sum(axis=1)] @ effect
        return parts
    parts[shared] = np.where(estimate.values[shared] == 0, 0, np.nan)
    shared = shared[np.argsort(-np.abs(estimate.values[shared]), kind="stable")]
    shared = shared[: left // PROBES_PER_CONTEXT]
    if len(shared):
        count = min(_MOST_CONTEXTS, left // (PROBES_PER_CONTEXT * len(shared)))
        parts[shared] = _sampled_parts(game, estimate, shared, count, person, rng)
    return parts


def _sampled_parts(
    game: Game, estimate: Estimate, shared: Ints, count: int, person: int, rng: np.random.Generator
) -> Floats:
    """The two parts' effects on the margin, which is far less noisy than a status, scaled so that
    they sum to the skill's value."""
    density = (np.arange(count) + 0.5) / count
    contexts = np.tile(rng.random((count, len(game))) < density[:, None], (len(shared), 1))
    readings = _four_ways(game, contexts, np.repeat(shared, count), person)
    signal = readings["score" if estimate.measure == "score" else "margin"]
    own, others = (part.reshape(-1, count).mean(axis=1) for part in _effects(signal))
    values, both, size = estimate.values[shared], own + others, np.abs(own) + np.abs(others)
    # One scale for all skills keeps parts that pull opposite ways from blowing up.
    scale = max(0.0, float(values @ both / (both @ both or 1)))
    share = np.divide(np.abs(own), size, out=np.where(values == 0, 0, np.nan), where=size > 0)
    return np.asarray(scale * own + (values - scale * both) * share)


def _four_ways(game: Game, contexts: Bools, players: Ints, person: int) -> Readings:
    """(4, contexts): each context with none of its player, the own part, the rest, and both."""
    owners = game.players.owners
    varied = owners == players[:, None]
    own = game.players.edits.person == person
    elsewhere = ~contexts[:, owners] & ~varied
    ways = [elsewhere | varied, elsewhere | varied & ~own, elsewhere | varied & own, elsewhere]
    return game.apply(np.concatenate(ways)).reshape(4, -1)


def _effects(worth: Floats) -> tuple[Floats, Floats]:
    none, own, others, both = worth
    return (own - none + both - others) / 2, (others - none + both - own) / 2
