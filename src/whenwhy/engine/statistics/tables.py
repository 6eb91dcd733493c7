"""The evidence in two-by-two tables, if every step were independent of the others."""

import math
from typing import NamedTuple

import numpy as np

from ...bits import Array

_TINY = 1e-9


class Tables(NamedTuple):
    """One table for each stratum: its steps, and those with the condition, with the target and with both."""

    size: Array
    condition: Array
    target: Array
    both: Array

    @classmethod
    def against_the_rest(cls, sizes: Array, hits: Array, all_size: float, all_hits: float) -> "Tables":
        """For each of some parts of one whole."""
        return cls(np.full(len(sizes), all_size), sizes, np.full(len(sizes), all_hits), hits)

    @classmethod
    def of(cls, condition: Array, target: Array, strata: Array | None, weights: Array | None) -> "Tables":
        if strata is None and weights is None:
            counts = len(condition), *map(np.count_nonzero, (condition, target, condition & target))
            return cls(*(np.array([count], float) for count in counts))
        keys: Array = 2 * condition.view(np.uint8) + target.view(np.uint8)
        if strata is not None:
            keys = 4 * strata.astype(np.intp) + keys
        cells = np.bincount(keys, weights, (int(keys.max(initial=0)) | 3) + 1).reshape(-1, 4).astype(float)
        return cls(cells.sum(axis=1), cells[:, 2] + cells[:, 3], cells[:, 1] + cells[:, 3], cells[:, 3])

    @property
    def is_informative(self) -> Array:
        """The tables in which both the condition and the target vary."""
        fewest = np.minimum(self.condition, self.target)
        informative: Array = (fewest > 0) & (np.maximum(self.condition, self.target) < self.size)
        return informative

    @property
    def excess(self) -> Array:
        """How many more steps have both than would if the two were unrelated."""
        excess: Array = self.both - self.condition * self.target / np.maximum(self.size, 1)
        return excess

    def surprises(self) -> Array:
        """For each table, the log likelihood ratio against independence: half its G statistic."""
        size, condition, target, both = self
        cells = both, condition - both, target - both, size - condition - target + both
        margins = condition, size - condition, target, size - target
        parts = x_log_x(np.array([*cells, size, *margins]))
        surprises: Array = parts[: -len(margins)].sum(axis=0) - parts[-len(margins) :].sum(axis=0)
        return np.maximum(surprises, 0)

    def common_surprise(self) -> float:
        """The log likelihood ratio for one odds ratio, shared by all the tables, against independence."""
        tables = self if len(self.size) == 1 else Tables(*np.array(self)[:, self.is_informative])
        if len(tables.size) <= 1:
            return surprise_in(*(float(counts.sum()) for counts in tables))
        size, condition, target, both = tables
        cells = np.array([both, size - condition - target + both, condition - both, target - both])
        # Mantel and Haenszel's estimate is next to the best one, and any other can only understate the evidence.
        alike, unlike = (cells[::2] * cells[1::2] / size).sum(axis=1) + _TINY
        fitted = cells + np.outer([1, 1, -1, -1], tables._fitted(alike / unlike) - both)
        independent = cells - np.outer([1, 1, -1, -1], tables.excess)
        surprise = max((cells * np.log(np.maximum(fitted, _TINY) / independent)).sum(), 0)
        # A stratum spends one of its steps on its own rates, which counts where strata are small.
        spread = condition * (size - condition) * target * (size - target) / size**2
        return float(surprise * (spread / size).sum() / (spread / np.maximum(size - 1, 1)).sum())

    def _fitted(self, odds: float) -> Array:
        """The steps with both that give each table this odds ratio: a root of a quadratic."""
        neither = self.size - self.condition - self.target
        linear = neither + odds * (self.condition + self.target)
        constant = odds * self.condition * self.target
        root = np.sqrt(np.maximum(linear**2 - 4 * (odds - 1) * constant, 0))
        # Each form of the root is stable for one sign of the linear term.
        with np.errstate(divide="ignore", invalid="ignore"):
            both: Array = np.where(linear > 0, 2 * constant / (linear + root), (linear - root) / (2 * (odds - 1)))
        return both


def surprise_in(size: float, condition: float, target: float, both: float) -> float:
    """`Tables.surprises` for one table, which searches ask for too often to go through arrays."""

    def total(*counts: float) -> float:
        return sum(count * math.log(count) for count in counts if count > 0)

    cells = total(both, condition - both, target - both, size - condition - target + both)
    return max(cells + total(size) - total(condition, size - condition, target, size - target), 0.0)


def x_log_x(counts: Array) -> Array:
    products: Array = counts * np.log(np.where(counts > 0, counts, 1))
    return products
