"""A small decision tree. It proposes where a column may matter, and its leaves are steps that are otherwise alike."""

import heapq
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...bits import Array
from .sample import Sample
from .tables import x_log_x

_BINS = 24  # a number is binned anew at each node, so that cuts get finer further down
_MOST_SPLITS = 40
_PAIRED_DEPTH = 2
_PAIR_LEAD = 4  # a pair of columns is preferred where it gains this many times what one does


class Split(NamedTuple):
    column: int
    cases: Array  # those among which the column seemed to matter
    is_low: Array  # for each of them
    gain: float  # in nats, less what the search would gain by chance
    search: float  # the logarithm of the number of cuts that it was the best of


class Tree(NamedTuple):
    leaves: Array  # for each case
    splits: list[Split]


class Grower:
    """Grows trees on some features of a sample, of which there is at least one."""

    def __init__(self, sample: Sample, columns: Sequence[int]) -> None:
        features = [sample.features[column] for column in columns]
        self.columns, self.classes, self.weights = columns, sample.classes, sample.seen
        self.ranks = np.array([feature.ranks for feature in features], np.int32)
        self.is_category = np.array([feature.is_category for feature in features])
        sizes = np.array([feature.size for feature in features])
        self.widths = np.where(self.is_category, sizes, np.minimum(sizes, _BINS))
        self.binned = np.flatnonzero(self.widths < sizes)
        # All the columns' bins lie end to end, so that one pass counts them all.
        self.starts = np.cumsum(self.widths) - self.widths
        self.owner = np.repeat(np.arange(len(columns)), self.widths)

    def grow(self) -> Tree:
        """Splits the most rewarding leaf, for as long as that gains more than chance would."""
        leaves = np.zeros(len(self.classes), np.intp)
        splits: list[Split] = []
        frontier: list[tuple[float, int, int, Split, Split]] = []

        def visit(leaf: int, cases: Array, depth: int) -> None:
            if len(cases) < 2 or (self.classes[cases] == self.classes[cases[0]]).all():
                return
            node = _Node(self, cases)
            made = shown = node.split(int(node.gains.argmax()))
            if depth < _PAIRED_DEPTH and (pair := node.pair()) and pair[1].gain > _PAIR_LEAD * made.gain:
                made, shown = pair
            if shown.gain > 0:
                heapq.heappush(frontier, (-shown.gain, leaf, depth, made, shown))

        visit(0, np.arange(len(leaves)), 0)
        while frontier and len(splits) < _MOST_SPLITS:
            _, leaf, depth, made, shown = heapq.heappop(frontier)
            splits.append(shown)
            leaves[made.cases[made.is_low]] = len(splits)
            visit(len(splits), made.cases[made.is_low], depth + 1)
            visit(leaf, made.cases[~made.is_low], depth + 1)
        return Tree(leaves, splits)

    def alone(self) -> list[Split]:
        """Each column's best cut of the whole sample."""
        node = _Node(self, np.arange(len(self.classes)))
        ends = self.starts + self.widths
        return [
            node.split(start + int(node.gains[start:end].argmax()))
            for start, end in zip(self.starts, ends, strict=True)
        ]


class _Node:
    """The gain of every cut of every column, among some cases."""

    def __init__(self, grower: Grower, cases: Array) -> None:
        self.grower, self.cases = grower, cases
        self.bins = grower.ranks.take(cases, axis=1)
        if len(grower.binned):
            ranks = self.bins[grower.binned]
            ranks -= ranks.min(axis=1, keepdims=True)
            self.bins[grower.binned] = ranks * _BINS // (ranks.max(axis=1, keepdims=True) + 1)
        self.bins += grower.starts[:, None]

        is_present = np.bincount(grower.classes[cases]) > 0
        self.classes = (np.cumsum(is_present) - 1)[grower.classes[cases]]
        kinds, owner = np.count_nonzero(is_present), grower.owner
        weights = np.tile(grower.weights[cases], len(self.bins))
        counts = np.bincount((self.bins + self.classes * len(owner)).ravel(), weights, kinds * len(owner))
        counts = counts.reshape(kinds, -1)
        self.total = counts[:, : grower.widths[0]].sum(axis=1, keepdims=True)

        self.order = self._order(counts) if grower.is_category.any() else np.arange(len(owner))
        counts = counts[:, self.order]
        low = np.cumsum(counts, axis=1) - self.total * owner
        self.low_share = low.sum(axis=0) / self.total.sum()
        is_used = counts.any(axis=0)
        used = np.bincount(owner, is_used)
        used_below = np.cumsum(is_used) - (np.cumsum(used) - used)[owner]
        used = used[owner]
        subsets = x_log_x(used) - x_log_x(used_below) - x_log_x(used - used_below)
        self.search = np.where(grower.is_category[owner] & (used > 2), subsets, np.log(np.maximum(used - 1, 1)))
        by_chance = self.search + math.log(len(self.bins)) + 0.5 * kinds + 1
        self.gains = _cost(self.total) - _cost(low) - _cost(self.total - low) - by_chance

    def _order(self, counts: Array) -> Array:
        """A category's values go by their rate of the class that the column tells most about."""
        grower, sizes = self.grower, np.maximum(counts.sum(axis=0), 1)
        expected = self.total * sizes / self.total.sum()
        telling = np.add.reduceat((counts - expected) ** 2 / expected, grower.starts, axis=1).argmax(axis=0)
        rates = counts[telling[grower.owner], np.arange(len(sizes))] / sizes
        return np.lexsort((np.where(grower.is_category[grower.owner], rates, 0), grower.owner))

    def split(self, cut: int) -> Split:
        index = self.grower.owner[cut]
        is_low = np.zeros(len(self.order), bool)
        is_low[self.order[: cut + 1]] = True
        gain, search = float(self.gains[cut]), float(self.search[cut])
        return Split(self.grower.columns[index], self.cases, is_low[self.bins[index]], gain, search)

    def pair(self) -> tuple[Split, Split] | None:
        """Where two columns tell nothing apart and much together: a cut of one, and that cut on a side of the other."""
        grower = self.grower
        cuts = np.lexsort((np.abs(self.low_share - 0.5), grower.owner))[grower.starts]
        sides = np.argsort(self.order)[self.bins] <= cuts[:, None]
        halves = (sides - self.low_share[cuts, None]).astype(np.float32)
        commonest = self.total.argmax()
        rate, size = float(self.total[commonest, 0] / self.total.sum()), float(self.total.sum())
        residuals = ((self.classes == commonest) - rate) * grower.weights[self.cases]
        spreads = self.low_share[cuts] * (1 - self.low_share[cuts])
        variances = size * rate * (1 - rate) * np.outer(spreads, spreads)
        surprises = np.triu((halves * residuals.astype(np.float32) @ halves.T) ** 2 / (2 * variances + 1), 1)
        one, other = divmod(int(surprises.argmax()), len(cuts))
        search = 2 * math.log(len(cuts))
        gain = float(surprises[one, other]) - search - 6
        if gain <= 0:
            return None
        made = self.split(cuts[one])
        return made, Split(made.column, self.cases[sides[other]], made.is_low[sides[other]], gain, search)


def _cost(counts: Array) -> Array:
    """The nats that it takes to tell the classes, given their counts down each column."""
    cost: Array = x_log_x(counts.sum(axis=0)) - x_log_x(counts).sum(axis=0)
    return cost
