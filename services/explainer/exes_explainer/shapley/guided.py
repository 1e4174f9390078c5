"""The default estimator: a surrogate's Shapley values, corrected by the real outcomes.

A yes/no status says little in one probe, but the margin behind it says much. So a surrogate is
fitted to the margin and thresholded. Shapley values are linear in the game, so the true ones are
the surrogate's plus those of its errors, which are small and are estimated from the same sample.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from exes_client.schemas.kinds.saliency import Measure
from exes_core.arrays import Floats
from exes_explainer.shapley.games import Estimate, Game, measured
from exes_explainer.shapley.leaders import leaders
from exes_explainer.shapley.sampling import Sample, draw
from exes_explainer.shapley.surrogate import Curve, Surrogate, Threshold

PROBES_PER_PLAYER = 4
"""The least budget that the estimator needs."""

_STEPS_PER_PROBE = 200
_MOST_STEPS = 4_000_000

Link = Callable[[Floats], Floats]


def guided(game: Game, wanted: Measure, budget: int, rng: np.random.Generator) -> Estimate:
    sample = draw(game, wanted, budget, rng)
    estimate = _estimate(sample, rng)
    return replace(estimate, leaders=partial(_leaders, sample.first_stage or sample, estimate))


def _leaders(first_stage: Sample, estimate: Estimate) -> list[int]:
    """Chosen on the stage that every seed shares, and kept if the whole sample bears them out."""
    first = _estimate(first_stage, np.random.default_rng(0))
    sure = estimate.values * np.sign(first.values) > 2 * estimate.stderr
    return [at for at in leaders(first.values, first.stderr) if sure[at]]


def _estimate(sample: Sample, rng: np.random.Generator) -> Estimate:
    measure = sample.measure
    worth = measured(sample.readings, measure)
    n = sample.present.shape[1]
    if not np.ptp(worth):
        return Estimate(measure, np.zeros(n), np.zeros(n), worth[0], worth[1])
    surrogate, link = _fit(sample, worth, measure)
    orders = min(_STEPS_PER_PROBE * len(worth), _MOST_STEPS) // n
    guess, guess_variance = _surrogate_values(surrogate, link, orders, rng)
    fix, variance = _correction(
        sample, worth - link(surrogate.fitted), worth - link(surrogate.held_out)
    )
    fix += (worth[1] - worth[0] - guess.sum()) / n
    kept = _trust(guess, fix, variance)
    values = guess + kept * fix
    # Shrinking upsets the sum; the values that are least sure make up for it.
    doubt = kept * variance + guess_variance + 1e-300
    values += (worth[1] - worth[0] - values.sum()) * doubt / doubt.sum()
    return Estimate(measure, values, np.sqrt(variance + guess_variance), worth[0], worth[1])


def _fit(sample: Sample, worth: Floats, measure: Measure) -> tuple[Surrogate, Link]:
    even = np.ones(len(worth))
    margin = sample.readings["margin"]
    if measure == "score" or (measure == "rank" and not np.ptp(margin)):
        return Surrogate.fit(sample.present, worth, even), lambda value: value
    if measure == "rank":
        # A rank is a steep curve of the margin, so coalitions count by the slope at theirs.
        steepness = Curve.fit(margin, worth).slope(margin) ** 2
        surrogate = Surrogate.fit(
            sample.present, margin, steepness + steepness.mean() / 10 + 1e-300
        )
        return surrogate, Curve.fit(surrogate.held_out, worth)
    # Only the side of the boundary matters, so coalitions near it count for more.
    distance = np.abs(margin - Threshold.fit(margin, worth, even).centre)
    weights = 1 / (1 + (distance / (np.median(distance) or 1)) ** 2)
    surrogate = Surrogate.fit(sample.present, margin, weights)
    return surrogate, Threshold.fit(surrogate.held_out, worth, even)


def _surrogate_values(
    surrogate: Surrogate, link: Link, count: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Means of marginal contributions over random orders, and the variances of those means."""
    n = len(surrogate.level)
    orders = rng.permuted(np.tile(np.arange(n), (count, 1)), axis=1)
    steps = np.diff(link(surrogate.along(orders)), axis=1).ravel()
    mean = np.bincount(orders.ravel(), steps, n) / count
    square = np.bincount(orders.ravel(), steps**2, n) / count
    return mean, np.maximum(square - mean**2, 0) / count


def _correction(sample: Sample, seen: Floats, unseen: Floats) -> tuple[Floats, Floats]:
    """The Shapley values of the surrogate's errors, less their mean, and their variances.

    A player's value sums, over sizes s, n / (s (n - s)) times the covariance of the worth with the
    player's presence. Errors on coalitions that were left out of the fit stand for those not drawn.
    """
    present, seen, unseen = sample.present[2:], seen[2:], unseen[2:]
    n, sizes = present.shape[1], present.sum(axis=1)
    share = sample.share[sizes]
    pull = n / (sizes * (n - sizes) * np.bincount(sizes)[sizes])
    centred = present - (sizes / n)[:, None]
    fix = (pull * (share * seen + (1 - share) * unseen)) @ centred
    # Rare errors may all have escaped the sample, so one typical miss is allowed for.
    missed = np.abs(unseen).max() ** 2 / len(unseen)
    return fix, (pull**2 * (1 - share) * (unseen**2 + missed)) @ centred**2


def _trust(guess: Floats, fix: Floats, variance: Floats) -> Floats:
    """How much of each correction to keep. The surrogate's error in a value is taken to have the
    variance a + b * |value|, with a and b those that make the corrections likeliest."""
    if not variance.all():
        return np.ones(len(fix))
    steps = variance.mean() * np.append(0, 2.0 ** np.arange(-5, 10))
    relative = np.abs(guess) / (np.abs(guess).mean() or 1)
    priors = (steps[:, None, None] + steps[:, None] * relative).reshape(-1, len(fix))
    losses = (np.log(priors + variance) + fix**2 / (priors + variance)).sum(axis=1)
    chances = np.exp((losses.min() - losses) / 2)
    return np.asarray(chances @ (priors / (priors + variance)) / chances.sum())
