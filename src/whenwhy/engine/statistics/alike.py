"""Cases that are alike in some columns, and how much those columns leave unsaid about the outcome."""

import math
from collections.abc import Sequence

import numpy as np

from ... import bits
from ...bits import Array
from ...log.columns import Numbers
from .sample import Feature, Sample
from .tables import x_log_x
from .tree import Grower, Tree

Columns = tuple[int, ...]  # places among a sample's features, in order

_STEPS_IN_CELL = 8  # with fewer, steps with the very same values are too scarce to compare
_LEAST_FIT = 0.05
_MOST_BANDS = 64
_CLOSENESS_BINS = 16


class Alike:
    """Alike means having the same values where those recur, and else the same leaf of a tree."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self._trees: dict[Columns, Tree] = {(): Tree(np.zeros(len(sample.seen), np.intp), [])}
        self._cells: dict[Columns, Array] = {}
        self._strata: dict[tuple[int, Columns], Array] = {}

    def tree(self, columns: Columns) -> Tree:
        if columns not in self._trees:
            # A tree is as good as regrown without the columns that it never used.
            wider = (tree for known, tree in self._trees.items() if set(known) > set(columns))
            same = next((tree for tree in wider if all(split.column in columns for split in tree.splits)), None)
            self._trees[columns] = same or Grower(self.sample, columns).grow()
        return self._trees[columns]

    def cells(self, columns: Columns) -> Array:
        if columns not in self._cells:
            self._cells[columns] = self.sample.cells(columns)
        return self._cells[columns]

    def recur(self, columns: Columns) -> bool:
        return bool((self.cells(columns).max() + 1) * _STEPS_IN_CELL <= self.sample.seen.sum())

    def strata(self, column: int, others: Columns) -> Array:
        """Groups of cases within which the other columns tell little about the outcome, or about this column."""
        if self.recur(others):
            return self.cells(others)
        if (column, others) not in self._strata:
            bands = _bands(self.sample.features[column], [self.sample.features[other] for other in others])
            self._strata[column, others] = bits.distinct_keys(self.tree(others).leaves * _MOST_BANDS + bands)[1]
        return self._strata[column, others]

    def cost(self, columns: Columns, by_cells: bool) -> float:
        """The nats that it takes to tell the outcomes once these columns are known, with what was spent on fitting."""
        sample = self.sample
        groups = self.cells(columns) if by_cells else self.tree(columns).leaves
        pairs = bits.distinct_keys(groups * len(sample.class_of) + sample.outcomes)[1]
        cost = x_log_x(np.bincount(groups, sample.steps)).sum() - x_log_x(np.bincount(pairs, sample.steps)).sum()
        fitted = (pairs.max() - groups.max()) / 2
        if not by_cells:
            fitted += sum(split.search for split in self.tree(columns).splits)
        return float(cost + fitted * sample.steps.sum() / sample.seen.sum())

    def closest(self, column: int, others: Columns) -> int:
        """Which of the others tells most about a column."""

        def coarse(feature: Feature) -> Array:
            return feature.ranks if feature.is_category else feature.ranks * _CLOSENESS_BINS // feature.size

        def entropy(keys: Array) -> float:
            shares = np.bincount(bits.distinct_keys(keys)[1], self.sample.seen) / self.sample.seen.sum()
            return -float(x_log_x(shares).sum())

        def closeness(other: int) -> float:
            theirs = coarse(self.sample.features[other])
            return (entropy(own) + entropy(theirs)) / entropy(own * (theirs.max() + 1) + theirs)

        own = coarse(self.sample.features[column])
        return max(others, key=closeness)


def _bands(feature: Feature, others: Sequence[Feature]) -> Array:
    """Bands of the value that the other columns predict for a feature, the narrower the better they do.

    Within a leaf, a column that follows another would otherwise be credited with what the tree left of that other.
    """
    own = _standard(_sizes(feature)[-1])
    predictors = [np.ones(len(own))]
    for other in others:
        if other.is_category:
            predictors.append((np.bincount(other.ranks, own) / (np.bincount(other.ranks) + 1))[other.ranks])
        else:
            predictors.extend(map(_standard, _sizes(other)))
    matrix = np.array(predictors)
    fitted = np.linalg.lstsq(matrix @ matrix.T, matrix @ own, rcond=1e-9)[0] @ matrix
    fit = float(fitted.var())
    if fit < _LEAST_FIT:
        return np.zeros(len(own), np.intp)
    count = min(int(8 / math.sqrt(max(1 - fit, 1e-6))), _MOST_BANDS, len(own) // _STEPS_IN_CELL + 1)
    return np.searchsorted(np.sort(fitted)[np.arange(1, count) * len(own) // count], fitted, side="right")


def _sizes(feature: Feature) -> list[Array]:
    """Its ranks, which no outlier sways, and its own numbers, in which a sum of columns is straight."""
    if isinstance(feature.cells, Numbers) and (np.abs(feature.cells.values) < 1e30).all():
        return [feature.ranks, feature.cells.values.astype(float)]
    return [feature.ranks]


def _standard(numbers: Array) -> Array:
    standard: Array = (numbers - numbers.mean()) / (numbers.std() or 1)
    return standard
