"""A weighted sum of a few columns, with round weights, that sorts the target from the rest."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .... import bits
from ....bits import Array
from ....logic.terms import Column, Linear, Term
from ..literals import sum_length
from ..sample import Sample
from .cuts import best_gap

MOST_COLUMNS = 6
_FITTED_ROWS = 1_000  # of the target, and of the rest
_LEAST_ROWS = 8
_NEWTON_STEPS = 16
_SETTLED = 0.05  # the relative size of a step after which no other is taken
_RIDGE = 1e-7  # of the rows' weight: enough to keep the weights finite where the sides are separable
_ROUNDING_LOSS = 0.1  # of what the unrounded sum gets wrong
_LEAST_SWAY, _NEARLY_ALL = 0.1, 0.9
_MOST_DIGITS = 4
_LARGEST_WHOLE_WEIGHT = 9


class Rows(NamedTuple):
    """Rows of a sample that sums of some columns are fitted to."""

    names: Sequence[str]
    table: Array  # a row for each name
    places: Array  # in the sample
    weights: Array
    gains: Array

    @classmethod
    def of(cls, sample: Sample, names: Sequence[str], region: Array, harm: float, most: int) -> "Rows":
        """An even part of each side, at which every column has a value."""
        chosen, weights = [], []
        for side in (sample.hits, sample.misses):
            rows = np.flatnonzero(region & (side > 0))
            chosen.append(part := rows[bits.spread(len(rows), most)])
            weights.append(side[part] * (len(rows) / max(len(part), 1)))
        places, weight = np.concatenate(chosen), np.concatenate(weights)
        table = np.array([sample.steps.columns[name].as_numbers().values[places] for name in names], np.float64)
        gains = np.where(sample.hits[places] > 0, weight, -harm * weight)
        return cls(names, table, places, weight, gains).take(np.abs(table).max(axis=0, initial=0) < 1e100)

    def take(self, chosen: Array) -> "Rows":
        return Rows(self.names, *(values.compress(chosen, axis=-1) for values in self[1:]))

    @property
    def is_hit(self) -> Array:
        return self.gains > 0

    @property
    def has_both_sides(self) -> bool:
        return _LEAST_ROWS <= int(self.is_hit.sum()) <= len(self.gains) - _LEAST_ROWS

    def gain_of(self, weights: Array) -> float:
        """At the best threshold on this sum."""
        sums = weights @ self.table
        order = np.argsort(sums)
        cut = best_gap(sums[order], self.gains[order])
        return cut.gain if cut else -np.inf

    def sum_of(self, weights: Array) -> Linear:
        """Positive weights come first."""
        parts = [(float(weight), name) for weight, name in zip(weights, self.names, strict=True) if weight]
        return Linear(tuple(sorted(parts, key=lambda part: part[0] < 0)))

    def rounded(self, weights: Array, loss: float) -> Term | None:
        """The roundest sum that gets no more wrong than this one, but for a share `loss`."""
        if len(used := np.flatnonzero(weights)) < 2:
            return Column(self.names[used[0]]) if len(used) else None
        gain = self.gain_of(weights)
        enough = gain - loss * (self.gains[self.is_hit].sum() - gain) - 1e-9 * abs(gain)
        for chosen in _roundings(weights):
            if self.gain_of(chosen) >= enough:
                signs = np.sign(chosen[chosen != 0])  # either sign serves, so most weights are made positive
                return self.sum_of(chosen * (np.sign(signs.sum()) or signs[0]))
        return None


def best_sum(sample: Sample, names: Sequence[str], region: Array, harm: float, price: float) -> Term | None:
    """Fitted by logistic regression in a region, with each column worth its price. None if one column does as well."""
    rows = Rows.of(sample, names, region, harm, _FITTED_ROWS)
    if not rows.has_both_sides:
        return None
    # Shorter sums come last, and win a tie.
    fits = [(rows.gain_of(weights), weights) for weights in _ever_shorter_fits(rows)][::-1]
    # A column that only breaks ties makes a poor rule, unless the sum is then next to perfect.
    perfect, spreads = _NEARLY_ALL * rows.gains[rows.is_hit].sum(), rows.table.std(axis=1)
    fits = [(gain, weights) for gain, weights in fits if gain >= perfect or _is_balanced(weights * spreads)]
    if not fits:
        return None
    gain, weights = max(fits, key=lambda fit: fit[0] - price * sum_length(int(np.count_nonzero(fit[1]))))
    is_better = np.count_nonzero(weights) > 1 and gain > max(rows.gains.sum(), 0) + price
    return rows.rounded(weights, _ROUNDING_LOSS) if is_better else None


def logistic(margins: Array) -> Array:
    chances: Array = 0.5 + 0.5 * np.tanh(0.5 * margins)
    return chances


def _is_balanced(sways: Array) -> bool:
    sizes = np.abs(sways[sways != 0])
    return bool((sizes >= _LEAST_SWAY * sizes.max(initial=0)).all())


def _ever_shorter_fits(rows: Rows) -> Iterator[Array]:
    """Weights in the columns' own units, as the column that the fit needs least is dropped time after time."""
    spreads = rows.table.std(axis=1)
    kept = np.flatnonzero(np.ptp(rows.table, axis=1) > 1e-100)
    centred = rows.table[kept] - rows.table[kept].mean(axis=1, keepdims=True)
    table = np.vstack([centred / spreads[kept, None], np.ones(len(rows.weights))])
    fitted = np.zeros(len(table))
    while len(kept):
        fitted, covariance = _regression(table, rows.is_hit, rows.weights / rows.weights.sum(), fitted)
        if len(kept) <= MOST_COLUMNS:
            weights = np.zeros(len(rows.table))
            weights[kept] = fitted[:-1] / spreads[kept]
            yield weights
        least = int(np.argmin((fitted**2 / covariance.diagonal())[:-1]))
        fitted = np.delete(fitted - covariance[least] * fitted[least] / covariance[least, least], least)
        kept, table = np.delete(kept, least), np.delete(table, least, axis=0)


def _regression(table: Array, is_hit: Array, weights: Array, start: Array) -> tuple[Array, Array]:
    """The fit by Newton's method, and its covariance."""
    signs = np.where(is_hit, 1.0, -1.0)

    def loss(fitted: Array) -> float:
        margins = signs * (fitted @ table)
        return float(weights @ (np.log1p(np.exp(-np.abs(margins))) - np.minimum(margins, 0)))

    # Far from the best fit the method overshoots, so a start must be better than none.
    fitted, least = min((start, loss(start)), (0 * start, math.log(2)), key=lambda pair: pair[1])
    ridge = _RIDGE * np.eye(len(table))
    for _ in range(_NEWTON_STEPS):
        chances = logistic(fitted @ table)
        covariance = np.linalg.inv((table * (weights * chances * (1 - chances))) @ table.T + ridge)
        step = covariance @ (table @ (weights * (is_hit - chances)) - _RIDGE * fitted)
        settled = _SETTLED * np.abs(fitted).max()
        while np.abs(step).max() > settled and (reached := loss(fitted + step)) > least:
            step /= 2
        fitted = fitted + step
        if np.abs(step).max() <= settled:
            break
        least = reached
    return fitted, covariance


def _roundings(weights: Array) -> Iterator[Array]:
    """Sums in nearly the same direction, the roundest first. One weight is 1, unless all are small whole numbers."""
    relative = [weights / weight for weight in weights if weight]
    for digits in range(1, _MOST_DIGITS + 1):
        yield from (np.array([float(f"{ratio:.{digits}g}") for ratio in ratios]) for ratios in relative)
        if digits == 2:
            for largest in range(3, _LARGEST_WHOLE_WEIGHT + 1):
                scaled = weights * (largest / np.abs(weights).max())
                if np.allclose(scaled, scaled.round(), rtol=0.02, atol=0):
                    yield scaled.round()
