"""Choose how a game's values are worked out."""

from dataclasses import dataclass

import numpy as np

from exes_client.errors import BadInput
from exes_client.schemas.explanations import Method
from exes_client.schemas.kinds.saliency import Measure
from exes_explainer.shapley.exact import exact
from exes_explainer.shapley.games import Estimate, Game, measured, telling_measure
from exes_explainer.shapley.guided import guided
from exes_explainer.shapley.kernel import kernel


@dataclass(frozen=True)
class Estimator:
    method: Method
    seed: int

    def __call__(self, game: Game, measure: Measure, budget: int) -> Estimate:
        """Exact wherever the budget covers every coalition."""
        if 2 ** len(game) <= budget:
            return exact(game, measure)
        if self.method == "exhaustive":
            raise BadInput(
                f"`exhaustive` would need 2^{len(game)} probes for {len(game)} features, and the "
                f"budget leaves {budget:,}. Use the method `auto`, or lower `radius`."
            )
        if self.method == "kernel":
            measure, spent = _settled(game, measure, budget)
            return kernel(game, measure, budget - spent, self.seed)
        return guided(game, measure, budget, np.random.default_rng(self.seed))


def _settled(game: Game, wanted: Measure, budget: int) -> tuple[Measure, int]:
    """The measure, in which the seed has no say, and the probes that choosing it took."""
    ends = np.repeat([[False], [True]], len(game), axis=1)
    if wanted != "status" or np.ptp(measured(game.play(ends), wanted)):
        return wanted, 0
    shares = np.linspace(0, 1, budget // 4 + 2)[1:-1, None]
    pilot = np.random.default_rng(0).random((len(shares), len(game))) < shares
    return telling_measure(game.play(np.concatenate([ends, pilot])), wanted, sampled=True), len(
        pilot
    )
