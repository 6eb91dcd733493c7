"""Chooses a few round thresholds per quantity, by growing a small decision tree on the actions.

They are the default fluents, which make up distinct cases, the circuit and the baseline. Rules search for their own.
A tree, unlike a look at each column alone, also finds thresholds that matter only beside another.
"""

import heapq
import math
from collections.abc import Iterator
from itertools import count

import numpy as np

from .. import bits, progress
from ..bits import Array
from . import groups
from .columns import Flags, Numbers
from .steps import Steps

_MOST_PER_COLUMN = 5
_FEW_VALUES, _MOST_AMONG_FEW = 32, 8  # such as a card game's scores, where each value may matter
_SPLITS = 64
_TOLERANCE = 1e-9
_SAMPLED_CELLS, _LEAST_SAMPLED_STEPS = 240_000, 2_000
_SAMPLED_FLAGS = 32
_CLASSES = 12  # rarer actions are pooled


def choose(steps: Steps) -> dict[str, list[float]]:
    """For each number in the state."""
    # Sorted, so that the order of the columns breaks no tie.
    state = {name: steps.columns[name] for name in sorted(steps.state)}
    numbers = {name: column for name, column in state.items() if isinstance(column, Numbers)}
    if not numbers:
        return {}
    progress.report("choosing thresholds")
    flags = [column for column in state.values() if isinstance(column, Flags)][:_SAMPLED_FLAGS]
    sample = bits.spread(len(steps), max(_LEAST_SAMPLED_STEPS, _SAMPLED_CELLS // (len(numbers) + len(flags))))
    # The tree may split on flags too, and they need no threshold.
    sampled = [column.values[sample] for column in numbers.values()]
    sampled += [column.true[sample].astype(float) for column in flags]

    rank = np.argsort(np.argsort(-groups.sums(steps.action, steps.weights), kind="stable"))
    classes = np.minimum(rank[steps.action.codes[sample]], _CLASSES - 1)
    weights = (classes == np.arange(classes.max() + 1)[:, None]).astype(float)
    if steps.weights is not None:
        weights *= steps.weights[sample]
    return {name: sorted(known) for name, known in zip(numbers, _from_tree(sampled, weights), strict=False)}


def _from_tree(sampled: list[Array], weights: Array) -> list[set[float]]:
    """The thresholds of each column. `weights` has a row for each class of action."""
    has_few = [len(bits.distinct(values)) <= _FEW_VALUES for values in sampled]
    chosen: list[set[float]] = [set() for _ in sampled]

    def options(orders: list[Array]) -> list["_Splits"]:
        return [
            _Splits(values[at], weights[:, at], few) for values, at, few in zip(sampled, orders, has_few, strict=True)
        ]

    def visit(orders: list[Array]) -> None:
        splits = options(orders)
        heapq.heappush(frontier, (-max(split.gain for split in splits), next(ticket), orders, splits))

    root = [np.argsort(values, kind="stable")[: np.count_nonzero(~np.isnan(values))] for values in sampled]
    frontier: list[tuple[float, int, list[Array], list[_Splits]]] = []
    ticket = count()
    visit(root)
    for _ in range(_SPLITS):
        if not frontier:
            break
        _, _, orders, splits = heapq.heappop(frontier)
        offers = [split.offer(known) for split, known in zip(splits, chosen, strict=True)]
        index = max(range(len(offers)), key=lambda i: offers[i][0])
        gain, threshold = offers[index]
        if gain > _TOLERANCE and splits[index].is_worthwhile(gain):
            chosen[index].add(threshold)
            below = sampled[index] < threshold
            visit([order[below[order]] for order in orders])
            visit([order[~below[order]] for order in orders])
    for split, known in zip(options(root), chosen, strict=True):
        if not known and len(split.gains):
            known.add(split.offer(known)[1] if split.is_worthwhile(split.gain) else split.middle())
    return chosen


class _Splits:
    """The fall in Gini impurity for every way to cut one sorted column in two."""

    def __init__(self, values: Array, weights: Array, has_few_values: bool) -> None:
        self.values, self.has_few_values = values, has_few_values
        self.cuts = np.flatnonzero(values[1:] != values[:-1]) + 1
        total = weights.sum(axis=1, keepdims=True)
        left = np.cumsum(weights, axis=1)[:, self.cuts - 1]
        self.size = float(total.sum())
        purity = float((total**2).sum()) / max(self.size, 1)
        self.impurity = self.size - purity
        self.noise = self.impurity / max(self.size, 1)  # what a cut gains by chance
        self.gains = sum((side**2).sum(axis=0) / side.sum(axis=0) for side in (left, total - left)) - np.array(purity)
        self.gain = float(self.gains.max(initial=0))

    def is_worthwhile(self, gain: float) -> bool:
        """More than noise would gain at the best of many cuts, or most of what there is to gain."""
        beats_noise = gain > (2 if self.has_few_values else 12) * self.noise
        return beats_noise or (self.size >= 6 and gain > self.impurity / 2)

    def gain_at(self, threshold: float) -> float:
        cut = np.searchsorted(self.values, self.values.dtype.type(threshold))
        return float(self.gains[np.searchsorted(self.cuts, cut)]) if 0 < cut < len(self.values) else -1.0

    def offer(self, known: set[float]) -> tuple[float, float]:
        """The gain and value of the best threshold: a known one if it will do, else the roundest."""
        if not len(self.gains):
            return 0.0, 0.0
        # Roundness may cost a little of the gain, but never spoils a cut that is exact.
        price = min(0.02 * self.gain + 5 * self.noise, 0.3 * self.gain, 0.1 * (self.impurity - self.gain))
        enough = self.gain - price - _TOLERANCE
        most = _MOST_AMONG_FEW if self.has_few_values else _MOST_PER_COLUMN
        if known:
            best = max((self.gain_at(threshold), threshold) for threshold in known)
            if best[0] >= enough or len(known) >= most:
                return best
        cut = self.cuts[self.gains.argmax()]
        for threshold in roundings(float(self.values[cut - 1]), float(self.values[cut])):
            if self.gain_at(threshold) >= enough:
                return self.gain_at(threshold), threshold
        return 0.0, 0.0

    def middle(self) -> float:
        """A round number that leaves a fair share of the values on each side."""
        cut = self.cuts[np.abs(self.cuts - len(self.values) / 2).argmin()]
        numbers = list(roundings(float(self.values[cut - 1]), float(self.values[cut])))
        near = (t for t in numbers if abs(np.count_nonzero(self.values < t) - cut) <= len(self.values) // 8)
        return next(near, numbers[-1])


def roundings(below: float, above: float) -> Iterator[float]:
    """Numbers near the gap between two values, the roundest first."""
    yield 0.0
    ends = [value for value in (below, above) if abs(value) < 1e300]
    middle = sum(ends) / max(1, len(ends))
    magnitude = math.floor(math.log10(max([*map(abs, ends), 1e-280]))) + 1
    for exponent in range(magnitude, magnitude - 17, -1):
        for multiple in (10, 5):
            unit = multiple * 10.0 ** (exponent - 1)
            nearest = round(middle / unit)
            for whole in (nearest, nearest + 1, nearest - 1):
                yield float(f"{whole * multiple}e{exponent - 1}")
    if math.isfinite(above):
        yield above
