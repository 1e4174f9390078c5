"""Pick the collaborations worth a value, by the thesis's outward search (section 3.4)."""

from collections import deque

import numpy as np

from exes_client.schemas.explanations import ExplanationRequest
from exes_client.schemas.kinds.saliency import Measure
from exes_core.arrays import Ints
from exes_core.edits import EditTable, Family
from exes_core.edits.features import Features, Players
from exes_core.edits.focus import Focus
from exes_core.interrupts import checkpoint
from exes_core.selection import best_first
from exes_explainer.prober import Prober
from exes_explainer.shapley.estimators import Estimator
from exes_explainer.shapley.games import Estimate, Game
from exes_explainer.shapley.guided import PROBES_PER_PLAYER


def search_outwards(
    family: Family,
    focus: Focus,
    prober: Prober,
    estimator: Estimator,
    request: ExplanationRequest,
    radius: int,
) -> Features:
    """The impactful collaborations, and those that the search met and passed over.

    From the person outwards, a person's collaborations are valued as a game of their own. Those
    worth `threshold` of the largest are kept, and their other ends are looked at in turn.
    """
    measure, budget = request.measure, prober.left // 2
    threshold = 0 if request.method == "exhaustive" else request.threshold
    stop, first_share = prober.used + budget, budget // (len(focus.centres) + 1)
    queue = deque((centre, 0) for centre in focus.centres if radius)
    queued, valued = set(focus.centres), np.zeros(focus.network.n_people, bool)
    kept, passed, met = [], [], 0
    while queue:
        checkpoint()
        person, distance = queue.popleft()
        valued[person] = True
        links = family.features(focus.moved_to(person), 0, 0).players.edits
        links = links.take(~valued[links.target])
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
        # Past as many as could be valued, looking further would only take time.
        met += len(strong)
        if distance + 1 < radius and met < prober.budget:
            reached = [other for other in links.target[onward].tolist() if other not in queued]
            queued.update(reached)
            queue.extend((other, distance + 1) for other in reached)
    return Features(Players.one_each(EditTable.join(kept)), unexamined=passed)


def _impactful(estimate: Estimate, measure: Measure, threshold: float) -> Ints:
    """Largest first. What moves only a finer measure is worth nothing under this one."""
    size = np.abs(estimate.values) * (estimate.measure == measure)
    return best_first(size, int(((size > 0) & (size >= threshold * size.max(initial=0))).sum()))
