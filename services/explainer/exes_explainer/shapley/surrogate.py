"""A stand-in for the system, fitted to the sampled coalitions and cheap enough to ask freely."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from exes_core.arrays import Bools, Floats, Ints
from exes_core.interrupts import checkpoint
from exes_core.selection import best_first

_KNOTS, _GROUPS = 7, 24
_RIDGES = 10.0 ** np.arange(-6, 2.5, 0.5)


@dataclass(frozen=True)
class Surrogate:
    """A term for the coalition's size, one for each player that drifts with the size, and one for
    each pair of the strongest players."""

    by_size: Floats
    level: Floats
    drift: Floats
    pairs: Ints
    pair_terms: Floats
    fitted: Floats
    """Its value for each coalition that it was fitted to."""
    held_out: Floats
    """The same, had that coalition been left out of the fit."""

    @classmethod
    def fit(cls, present: Bools, target: Floats, weights: Floats) -> Self:
        count, n = present.shape
        sizes = present.sum(axis=1)
        knots = np.linspace(0, 1, _KNOTS)
        hats = np.maximum(0, 1 - np.abs(np.linspace(0, 1, n + 1)[:, None] - knots) * (_KNOTS - 1))
        plain = np.hstack([present, 10 * hats[sizes]])
        rough = _ridge(plain, target, weights)[0][:n]
        strength = np.abs(rough) / (np.abs(rough).max() or 1)
        first, second = np.triu_indices(n, 1)
        kept = best_first(strength[first] * strength[second], min(count // 8, 250))
        pairs = np.column_stack([first[kept], second[kept]])
        # Scaling a column up weakens its penalty, so strong players' terms are shrunk least.
        scales = np.concatenate(
            [
                np.sqrt(strength + 0.02),
                0.7 * (strength + 0.02),
                0.5 * np.sqrt(strength[pairs].prod(axis=1)),
                np.full(_KNOTS, 10),
            ]
        )
        drifting = present * (sizes / n - 0.5)[:, None]
        together = present[:, pairs[:, 0]] & present[:, pairs[:, 1]]
        design = np.hstack([present, drifting, together, hats[sizes]]) * scales
        terms, fitted, held_out = _ridge(design, target, weights)
        level, drift, pair_terms, by_knot = np.split(terms * scales, [n, 2 * n, -_KNOTS])
        return cls(hats @ by_knot, level, drift, pairs, pair_terms, fitted, held_out)

    def along(self, orders: Ints) -> Floats:
        """(orders, n + 1): its value as the players of each order join, one by one."""
        count, n = orders.shape
        places = np.empty_like(orders)
        np.put_along_axis(places, orders, np.arange(n), axis=1)
        completed = np.maximum(places[:, self.pairs[:, 0]], places[:, self.pairs[:, 1]])
        cells = (completed + n * np.arange(count)[:, None]).ravel()
        joining = np.bincount(cells, np.tile(self.pair_terms, count), count * n).reshape(count, n)
        values = np.tile(self.by_size, (count, 1))
        values[:, 1:] += np.cumsum(self.level[orders] + joining, axis=1)
        values[:, 1:] += np.cumsum(self.drift[orders], axis=1) * (np.arange(1, n + 1) / n - 0.5)
        return values


@dataclass(frozen=True)
class Threshold:
    """Turns a predicted margin into the chance of being picked."""

    centre: float
    width: float

    @classmethod
    def fit(cls, margin: Floats, selected: Floats, weights: Floats) -> Self:
        """By least squares over a grid, which perfectly separable outcomes do not upset."""
        order = np.argsort(margin, kind="stable")
        errors = np.cumsum((weights * (2 * selected - 1))[order])
        best = int(errors[:-1].argmin())
        centre = float(margin[order[best : best + 2]].mean())
        widths = (margin.std() or 1) * 2.0 ** np.arange(-10, 2, 0.5)
        losses = [weights @ (selected - cls(centre, width)(margin)) ** 2 for width in widths]
        return cls(centre, float(widths[np.argmin(losses)]))

    def __call__(self, margin: Floats) -> Floats:
        return np.asarray(expit((margin - self.centre) / self.width))


@dataclass(frozen=True)
class Curve:
    """Turns a predicted margin into a rank: a line through the means of equal groups."""

    margins: Floats
    values: Floats

    @classmethod
    def fit(cls, margin: Floats, worth: Floats) -> Self:
        order = np.argsort(margin, kind="stable")
        # Groups shrink towards both ends, where the curve is steepest.
        edges = len(order) * (1 - np.cos(np.linspace(0, np.pi, _GROUPS + 1))) / 2
        starts = np.unique(edges[:-1].astype(int))
        sizes = np.diff(starts, append=len(order))
        return cls(
            *(np.add.reduceat(each, starts) / sizes for each in (margin[order], worth[order]))
        )

    def __call__(self, margin: Floats) -> Floats:
        return np.asarray(np.interp(margin, self.margins, self.values))

    def slope(self, margin: Floats) -> Floats:
        step = margin.std() / 4
        return np.asarray((self(margin + step) - self(margin - step)) / (2 * step))


def _ridge(design: Floats, target: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """Terms, fitted values and left-out values, at the penalty that predicts those best."""
    checkpoint()
    root = np.sqrt(weights / weights.mean())
    scaled, wanted = design * root[:, None], target * root
    spectrum, basis = np.linalg.eigh(scaled.T @ scaled)
    checkpoint()
    shrink = 1 / (np.maximum(spectrum, 0)[:, None] + _RIDGES)
    terms = basis @ ((basis.T @ (wanted @ scaled))[:, None] * shrink)
    # This is most of the work. It needs double precision only where leverages come near 1.
    exactness = np.float32 if len(design) > 4 * len(basis) else np.float64
    rotated = scaled.astype(exactness, copy=False) @ basis.astype(exactness)
    leverage = np.square(rotated, out=rotated) @ shrink.astype(exactness)
    errors = (wanted[:, None] - scaled @ terms) / np.maximum(1 - leverage, 1e-9)
    best = (errors**2).sum(axis=0).argmin()
    chosen = terms[:, best]
    return chosen, design @ chosen, target - errors[:, best] / root
