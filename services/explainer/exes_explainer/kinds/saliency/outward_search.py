"""Pick the collaborations worth a value, by the thesis's outward search (section 3.4)."""

from collections import deque

import numpy as np

from exes_client.schemas.explanations import Measure
from exes_core.arrays import Ints
from exes_core.edits import EditTable, Op
from exes_core.focus import Subject
from exes_core.selection import best_first
from exes_explainer.prober import Prober
from exes_explainer.shapley.estimators import Estimator
from exes_explainer.shapley.games import Estimate, Game, Players
from exes_explainer.shapley.guided import PROBES_PER_PLAYER


def link_players(
    subject: Subject,
    prober: Prober,
    estimator: Estimator,
    measure: Measure,
    *,
    radius: int,
    threshold: float,
    budget: int,
) -> tuple[Players, EditTable]:
    """The impactful collaborations, and those that the search met and passed over.

    From the subject outwards, a person's collaborations are valued as a game of their own. Those
    worth `threshold` of the largest are kept, and their other ends are looked at in turn.
    """
    stop, first_share = prober.used + budget, budget // (len(subject.centres) + 1)
    queue = deque((centre, 0) for centre in subject.centres if radius)
    queued, valued = set(subject.centres), []
    kept, passed = [], []
    while queue:
        person, distance = queue.popleft()
        valued.append(person)
        links = links_of(subject, person, np.array(valued))
        share = max(budget // 16, PROBES_PER_PLAYER * len(links)) if distance else first_share
        share = min(share, stop - prober.used)
        strong: Ints = np.arange(len(links))
        onward = strong
        if threshold:
            game = Game(Players.one_each(links.take(slice(share // PROBES_PER_PLAYER))), prober)
            estimate = estimator(game, measure, max(share, 1))
            measure = measure if distance else estimate.measure
            strong = onward = _impactful(estimate, measure, threshold)
            if not distance and not len(strong):
                strong = np.arange(len(game))  # They were examined, so they are shown as zeros.
        kept.append(links.take(strong))
        passed.append(links.take(np.setdiff1d(np.arange(len(links)), strong)))
        if distance + 1 < radius:
            reached = [other for other in links.target[onward].tolist() if other not in queued]
            queued.update(reached)
            queue.extend((other, distance + 1) for other in reached)
    return Players.one_each(EditTable.join(kept)), EditTable.join(passed)


def _impactful(estimate: Estimate, measure: Measure, threshold: float) -> Ints:
    """Largest first. What moves only a finer measure is worth nothing under this one."""
    size = np.abs(estimate.values) * (estimate.measure == measure)
    return best_first(size, int(((size > 0) & (size >= threshold * size.max(initial=0))).sum()))


def links_of(subject: Subject, person: int, valued: Ints) -> EditTable:
    """The person's collaborations that are yet to be valued, most promising first."""
    network = subject.network
    others = np.setdiff1d(network.collaborators(person), valued)
    match = network.skills[others].sqrt() @ subject.relevance
    promise = match / np.sqrt(subject.degrees(others) + 1)
    return EditTable.of(
        Op.REMOVE_COLLABORATION, person, others[best_first(promise, len(others))], 0
    )
