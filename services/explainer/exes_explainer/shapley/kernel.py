"""KernelSHAP (Lundberg and Lee, 2017) as `shap` implements it, which is what the thesis uses."""

import threading
import warnings
from typing import Any

import numpy as np

from exes_client.schemas.kinds.saliency import Measure
from exes_core.arrays import Floats
from exes_core.interrupts import checkpoint
from exes_explainer.shapley.games import Estimate, Game, measured

_GLOBAL_RANDOM_STATE = threading.Lock()


def kernel(game: Game, measure: Measure, budget: int, seed: int) -> Estimate:
    import shap

    def model(present: Floats) -> Floats:
        return measured(game.play(present > 0.5), measure)

    class Interruptible(shap.KernelExplainer):
        def addsample(self, *sample: Any) -> None:
            checkpoint()
            super().addsample(*sample)

    explainer = Interruptible(model, np.zeros((1, len(game))))
    # shap draws from NumPy's global state, so that state is borrowed and put back.
    with _GLOBAL_RANDOM_STATE, warnings.catch_warnings(action="ignore"):
        borrowed = np.random.get_state()  # noqa: NPY002
        np.random.seed([seed & 0xFFFFFFFF, seed >> 32])  # noqa: NPY002
        try:
            values = explainer.shap_values(np.ones(len(game)), nsamples=budget - 2, l1_reg=False)
        finally:
            np.random.set_state(borrowed)  # noqa: NPY002
    checkpoint()
    base = float(explainer.expected_value)
    worth = np.asarray(explainer.ey)[:, 0] - base
    stderr = _stderr(explainer.maskMatrix, explainer.kernelWeights, worth, values)
    outcome = float(model(np.ones((1, len(game))))[0])
    return Estimate(measure, values, stderr, base, outcome)


def _stderr(present: Floats, weights: Floats, worth: Floats, values: Floats) -> Floats:
    """The sandwich estimate for the weighted regression, since shap gives no errors."""
    centred = present - present.mean(axis=1, keepdims=True)
    pulls = (centred * weights[:, None]) @ np.linalg.pinv(centred.T * weights @ centred)
    return np.asarray(np.linalg.norm(pulls * (worth - present @ values)[:, None], axis=0))
