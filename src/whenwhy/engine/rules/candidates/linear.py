"""A weighted sum of a few columns, with round weights, that sorts the target from the rest."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .... import bits
from ....bits import Array
from ....logic.terms import Linear
from ..literals import sum_length
from ..sample import Sample
from .cuts import best_gap

_MOST_COLUMNS = 6
_FITTED_ROWS = 1_000  # of the target, and of the rest
_ROWS_PER_COLUMN = 4
_NEWTON_STEPS = 16
_SETTLED = 0.05  # the relative size of a step after which no other is taken
_RIDGE = 1e-7  # of the rows' weight: enough to keep the weights finite where the sides are separable
_ROUNDING_LOSS = 0.1  # of what the unrounded sum gets wrong
_LEAST_SWAY, _NEARLY_ALL = 0.1, 0.9
_MOST_DIGITS = 4
_LARGEST_WHOLE_WEIGHT = 9


class _Rows(NamedTuple):
    table: Array  # a row for each column
    is_hit: Array
    weights: Array
    gains: Array

    def gain_of(self, weights: Array) -> float:
        """At the best threshold on this sum."""
        sums = weights @ self.table
        order = np.argsort(sums)
        cut = best_gap(sums[order], self.gains[order])
        return cut.gain if cut else -np.inf


def best_sum(sample: Sample, names: Sequence[str], region: Array, harm: float, price: float) -> Linear | None:
    """Fitted by logistic regression in a region, with each column worth its price. None if one column does as well."""
    rows = _rows(sample, names, region, harm)
    if min(np.count_nonzero(rows.is_hit), np.count_nonzero(~rows.is_hit)) < _ROWS_PER_COLUMN * 2:
        return None
    # Shorter sums come last, and win a tie.
    fits = [(rows.gain_of(weights), weights) for weights in _ever_shorter_fits(rows)][::-1]
    # A column that only breaks ties makes a poor rule, unless the sum is then next to perfect.
    perfect, spreads = _NEARLY_ALL * rows.gains[rows.is_hit].sum(), rows.table.std(axis=1)
    fits = [(gain, weights) for gain, weights in fits if gain >= perfect or _is_balanced(weights * spreads)]
    if not fits:
        return None
    gain, weights = max(fits, key=lambda fit: fit[0] - price * sum_length(int(np.count_nonzero(fit[1]))))
    if np.count_nonzero(weights) < 2 or gain <= max(rows.gains.sum(), 0) + price:
        return None
    enough = gain - _ROUNDING_LOSS * (rows.gains[rows.is_hit].sum() - gain) - 1e-9 * gain
    chosen = next((rounded for rounded in _roundings(weights) if rows.gain_of(rounded) >= enough), None)
    if chosen is None:
        return None
    # Either sign serves, so most weights are made positive, and those come first.
    signs = np.sign(chosen[chosen != 0])
    chosen = chosen * (np.sign(signs.sum()) or signs[0])
    parts = [(float(weight), name) for weight, name in zip(chosen, names, strict=True) if weight]
    return Linear(tuple(sorted(parts, key=lambda part: part[0] < 0)))


def _is_balanced(sways: Array) -> bool:
    sizes = np.abs(sways[sways != 0])
    return bool((sizes >= _LEAST_SWAY * sizes.max(initial=0)).all())


def _rows(sample: Sample, names: Sequence[str], region: Array, harm: float) -> _Rows:
    """An even part of each side, at which every column has a value."""
    chosen, weights = [], []
    for side in (sample.hits, sample.misses):
        rows = np.flatnonzero(region & (side > 0))
        part = rows[bits.spread(len(rows), _FITTED_ROWS)]
        chosen.append(part)
        weights.append(side[part] * (len(rows) / max(len(part), 1)))
    rows, weight = np.concatenate(chosen), np.concatenate(weights)
    table = np.array([sample.steps.columns[name].as_numbers().values[rows] for name in names], np.float64)
    is_known = (np.abs(table) < 1e100).all(axis=0)
    is_hit, weight = sample.hits[rows[is_known]] > 0, weight[is_known]
    return _Rows(table[:, is_known], is_hit, weight, np.where(is_hit, weight, -harm * weight))


def _ever_shorter_fits(rows: _Rows) -> Iterator[Array]:
    """Weights in the columns' own units, as the column that the fit needs least is dropped time after time."""
    spreads = rows.table.std(axis=1)
    kept = np.flatnonzero(np.ptp(rows.table, axis=1) > 1e-100)
    centred = rows.table[kept] - rows.table[kept].mean(axis=1, keepdims=True)
    table = np.vstack([centred / spreads[kept, None], np.ones(len(rows.weights))])
    fitted = np.zeros(len(table))
    while len(kept):
        fitted, covariance = _logistic(table, rows.is_hit, rows.weights / rows.weights.sum(), fitted)
        if len(kept) <= _MOST_COLUMNS:
            weights = np.zeros(len(rows.table))
            weights[kept] = fitted[:-1] / spreads[kept]
            yield weights
        least = int(np.argmin((fitted**2 / covariance.diagonal())[:-1]))
        fitted = np.delete(fitted - covariance[least] * fitted[least] / covariance[least, least], least)
        kept, table = np.delete(kept, least), np.delete(table, least, axis=0)


def _logistic(table: Array, is_hit: Array, weights: Array, start: Array) -> tuple[Array, Array]:
    """The fit by Newton's method, and its covariance."""
    signs = np.where(is_hit, 1.0, -1.0)

    def loss(fitted: Array) -> float:
        margins = signs * (fitted @ table)
        return float(weights @ (np.log1p(np.exp(-np.abs(margins))) - np.minimum(margins, 0)))

    # Far from the best fit the method overshoots, so a start must be better than none.
    fitted, least = min((start, loss(start)), (0 * start, math.log(2)), key=lambda pair: pair[1])
    ridge = _RIDGE * np.eye(len(table))
    for _ in range(_NEWTON_STEPS):
        chances = 0.5 + 0.5 * np.tanh(0.5 * (fitted @ table))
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
