"""Lets all the thresholds of some rules slant at once, and then drops what is not worth its length.

Boxes follow a slanting boundary in stairs, and no one cut gains by slanting while the others stay. So every cut
becomes a sum of all the columns. A row's margin is the least among a rule's sums, and the greatest among the rules.
The sums are fitted together to the squared error of its logistic function, which far-off mistakes hardly move.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...bits import Array
from ...logic.formulas import Compare, Formula, Not, unsigned
from ...logic.terms import Linear
from .beam import Aim
from .candidates.linear import MOST_COLUMNS, Rows, logistic
from .literals import Conjunction, columns_of, cuts_length, is_cut, rule_length
from .search import Search

_FITTED_ROWS = 2_000  # of the target, and of the rest
_SHARPNESS = 3.0  # of a cut at first: its margin at one standard deviation
_CERTAIN = 30.0  # a margin
_RIDGE = 1e-5  # of the rows' weight
_FIRST_STEPS, _LAST_STEPS = 8, 3
_SOFTNESS = 0.5  # the squared error moves about half as much as the number of mistakes
_LONGEST = 50  # in plain literals
_AT_ONCE, _NEARLY = 4, 1.5  # one sum in so many may lose a column in a round, at up to so many times the least loss
_ROUNDING_LOSS = 0.03


def slanted(search: Search, rules: list[Conjunction], aim: Aim) -> list[Conjunction]:
    """They may be worse than the rules that they came from."""
    sample = search.sample
    rows = Rows.of(sample, search.pool.summable, sample.is_row, aim.harm, _FITTED_ROWS)
    if not (rules and rows.has_both_sides):
        return rules
    fit = _Fit(rows)
    for rule in rules:
        cuts = [literal for literal in rule if is_cut(literal) and set(columns_of(literal)) <= set(rows.names)]
        fixed = tuple(literal for literal in rule if literal not in cuts)
        fit.add(cuts, fixed, sample.mask(sample.inside(fixed))[rows.places])
    fit.prune(_SOFTNESS * aim.price)
    drafts = [[*map(fit.cut, shape.weights), *shape.fixed] for shape in fit.shapes]
    for draft, shape in zip(drafts, fit.shapes, strict=True):
        open_rows = sample.outside(tuple(other) for other in drafts if other is not draft)
        for place, weights in reversed(list(enumerate(shape.weights))):
            inside = sample.inside(draft[:place] + draft[place + 1 :])
            decided = rows.take(sample.mask(inside & open_rows)[rows.places])
            term = decided.rounded(weights[:-1] / fit.spreads, _ROUNDING_LOSS)
            draft[place : place + 1] = search.cuts([term], inside, open_rows, aim) if term else []
    return [tuple(dict.fromkeys(draft)) for draft in drafts if draft]


@dataclass(eq=False)
class _Shape:
    """A rule while it is fitted."""

    weights: Array  # for each sum: of the scaled columns, 0 for one that it has lost, and then its constant
    fixed: Conjunction  # the literals that are no sums
    ceiling: Array  # the margin that those leave each row

    @property
    def sizes(self) -> list[int]:
        return [int(size) for size in (self.weights[:, :-1] != 0).sum(axis=1)]


class _Drop(NamedTuple):
    """A rule, a sum of it, or a column of that sum."""

    loss: float  # for each plain literal's length that it saves
    shape: _Shape
    place: int | None = None
    weights: Array | None = None  # what the sum would be without the column


class _Fit:
    def __init__(self, rows: Rows) -> None:
        self.rows, self.shapes = rows, list[_Shape]()
        self._means, self.spreads = rows.table.mean(axis=1), rows.table.std(axis=1) + 1e-100
        scaled = (rows.table - self._means[:, None]) / self.spreads[:, None]
        self._table = table = np.vstack([scaled, np.ones(len(rows.gains))]).astype(np.float32)
        self._products = (table[:, None] * table).reshape(len(table) ** 2, -1).T
        self._stakes, self._wanted = np.abs(rows.gains).astype(np.float32), rows.is_hit.astype(np.float32)

    def add(self, cuts: list[Formula], fixed: Conjunction, fixed_hold: Array) -> None:
        weights = np.array(list(map(self._weights, cuts)), np.float32).reshape(len(cuts), len(self._table))
        self.shapes.append(_Shape(weights, fixed, np.where(fixed_hold, _CERTAIN, -_CERTAIN).astype(np.float32)))

    def _weights(self, cut: Formula) -> Array:
        atom = unsigned(cut)
        assert isinstance(atom, Compare)
        parts = atom.term.parts if isinstance(atom.term, Linear) else ((1.0, columns_of(cut)[0]),)
        own = np.bincount([self.rows.names.index(name) for _, name in parts], [by for by, _ in parts], len(self._means))
        weights = np.append(own * self.spreads, own @ self._means - atom.value)
        weights *= (_SHARPNESS if isinstance(cut, Not) else -_SHARPNESS) / ((weights @ self._table).std() or np.inf)
        return np.where(weights == 0, 1e-6, weights)  # no column is lost yet

    def cut(self, weights: Array) -> Formula:
        own = weights[:-1] / self.spreads
        return Not(Compare(self.rows.sum_of(own), "<", float(own @ self._means - weights[-1])))

    def prune(self, price: float) -> None:
        """Drops the part that is missed least, and fits again, until all are worth their length."""
        for _ in range(_FIRST_STEPS):
            self._step()
        while self.shapes:
            columns = sorted(self._column_drops(self._step()), key=lambda drop: drop.loss)
            whole = min(self._whole_drops(), key=lambda drop: drop.loss)
            least = min(drop.loss for drop in (whole, *columns))
            length = sum(cuts_length(shape.sizes) + rule_length(shape.fixed) for shape in self.shapes)
            if least > price and length <= _LONGEST:
                break
            weakest = columns[: max(len(columns) // _AT_ONCE, 1)]
            columns = [drop for drop in weakest if drop.loss <= max(price, _NEARLY * least)]
            if columns and columns[-1].loss < whole.loss:
                for drop in columns:
                    drop.shape.weights[drop.place] = drop.weights
            elif whole.place is None:
                self.shapes.remove(whole.shape)
            else:
                whole.shape.weights = np.delete(whole.shape.weights, whole.place, axis=0)
        for _ in range(_LAST_STEPS if self.shapes else 0):
            self._step()

    def _margins(self) -> tuple[list[Array], Array]:
        """Of each rule's sums, with its ceiling last; and of each rule."""
        of_sums = [np.vstack([shape.weights @ self._table, shape.ceiling]) for shape in self.shapes]
        return of_sums, np.array([margins.min(axis=0) for margins in of_sums])

    def _error(self, margins: Array) -> float:
        return float((logistic(margins) - self._wanted) ** 2 @ self._stakes)

    def _step(self) -> list[Array]:
        """One of Gauss and Newton for each sum, on the rows that it decides or nearly does. Gives the covariances."""
        of_sums, of_rules = self._margins()
        chances = logistic(of_rules.max(axis=0))
        slopes = chances * (1 - chances)
        pulls, stiffness = self._stakes * slopes * (self._wanted - chances), self._stakes * slopes**2
        width, ridge, covariances = len(self._table), _RIDGE * float(self._stakes.sum()), []
        for shape, margins, share in zip(self.shapes, of_sums, _softmax(of_rules), strict=True):
            shares, is_free = _softmax(-margins)[:-1] * share, shape.weights != 0
            curvature = (shares * stiffness @ self._products).reshape(-1, width, width).astype(float)
            covariances.append(np.linalg.inv(curvature * is_free[:, None] * is_free[..., None] + ridge * np.eye(width)))
            gradient = (shares * pulls @ self._table.T - ridge * shape.weights) * is_free
            shape.weights += (covariances[-1] @ gradient[..., None])[..., 0]
        return covariances

    def _column_drops(self, covariances: list[Array]) -> Iterator[_Drop]:
        """For each sum, the column that it needs least, by Wald's statistic."""
        for shape, of_shape in zip(self.shapes, covariances, strict=True):
            sizes = shape.sizes
            for place, (weights, covariance) in enumerate(zip(shape.weights, of_shape, strict=True)):
                if sizes[place] > 1:
                    losses = np.where(weights != 0, weights**2 / covariance.diagonal(), np.inf)[:-1]
                    least = losses.argmin()
                    shorter = weights - covariance[least] * weights[least] / covariance[least, least]
                    shorter[least] = 0
                    saved = cuts_length(sizes) - cuts_length([*sizes[:place], sizes[place] - 1, *sizes[place + 1 :]])
                    yield _Drop(losses[least] / saved if sizes[place] <= MOST_COLUMNS else 0, shape, place, shorter)

    def _whole_drops(self) -> Iterator[_Drop]:
        of_sums, of_rules = self._margins()
        error = self._error(of_rules.max(axis=0))
        for index, (shape, margins) in enumerate(zip(self.shapes, of_sums, strict=True)):
            others, sizes = np.delete(of_rules, index, axis=0).max(axis=0, initial=-_CERTAIN), shape.sizes
            yield _Drop((self._error(others) - error) / (cuts_length(sizes) + rule_length(shape.fixed)), shape)
            for place in range(len(sizes) if len(sizes) + len(shape.fixed) > 1 else 0):
                wider = np.maximum(others, np.delete(margins, place, axis=0).min(axis=0))
                saved = cuts_length(sizes) - cuts_length(sizes[:place] + sizes[place + 1 :])
                yield _Drop((self._error(wider) - error) / saved, shape, place)


def _softmax(margins: Array) -> Array:
    """Tiny shares are kept from underflow, where arithmetic is slow."""
    shares: Array = np.exp(np.maximum(margins - margins.max(axis=0), -_CERTAIN / 2))
    shares /= shares.sum(axis=0)
    return shares
