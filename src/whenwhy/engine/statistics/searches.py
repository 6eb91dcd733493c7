"""The best place to cut a number or a stretch of time, tested with an allowance for every place that was tried."""

import math
from typing import NamedTuple

import numpy as np

from ... import bits
from ...bits import Array, spread
from ...log.columns import as_written
from ...log.thresholds import roundings
from .chance import NO_EVIDENCE, Chance, Evidence
from .tables import Tables

_LEVELS = 8
_SAMPLE = 4_000
_PLACES = 4_000
_ROUNDING_SLACK = 40  # one in so many values of the smaller side may change sides
_SORTED_ROWS = 100_000


class Change(NamedTuple):
    row: int  # the first row after it
    evidence: Evidence  # for the later part, with the search already allowed for


def discounted(evidence: Evidence, tried: float) -> Evidence:
    """What the best of so many patterns is worth as a single one."""
    return evidence._replace(surprise=max(evidence.surprise - math.log(max(tried, 1)), 0))


def levels(numbers: Array, most: int = _LEVELS) -> Array:
    """A few values that cut numbers into about equal parts. Each has some number below it."""
    sample = np.sort(numbers[spread(len(numbers), _SAMPLE)])
    sample = sample[~np.isnan(sample)]
    if not len(sample):
        return np.empty(0)
    distinct = np.unique(np.append(sample, [np.nanmin(numbers), np.nanmax(numbers)]))
    if len(distinct) <= most:
        cuts = distinct[1:]
    else:  # where the lowest value is common, the cut is just above it
        cuts = np.maximum(sample[np.arange(1, most) * len(sample) // most], distinct[1])
    return np.unique(cuts)


def rounded(ordered: Array, cut: float) -> float:
    """A round number that parts sorted numbers nearly as a cut does. Among whole numbers, one of them."""
    place = int(np.searchsorted(ordered, cut))
    below, above = as_written(ordered[place - 1]), as_written(ordered[place])
    if above - below == 1 and above.is_integer():
        return above
    slack = min(place, len(ordered) - place) // _ROUNDING_SLACK
    for value in roundings(below, above):
        is_near = abs(value) < 1e38 and abs(np.searchsorted(ordered, ordered.dtype.type(value)) - place) <= slack
        if is_near:
            return value
    return above


def compare_numbers(
    chance: Chance, condition: Array, numbers: Array, among: Array | None = None, strata: Array | None = None
) -> Evidence:
    """The evidence that numbers are higher (a positive excess) or lower where a condition holds."""
    known = ~np.isnan(numbers) if among is None else among & ~np.isnan(numbers)
    tests = [chance.test(condition, numbers >= level, known, strata) for level in levels(numbers[known])]
    return discounted(max(tests, default=NO_EVIDENCE), len(tests))


def change_point(
    chance: Chance, target: Array, among: Array | None = None, starts: Array | None = None
) -> Change | None:
    """Where the rate of a target differs most before and after, or None if there is nowhere to cut.

    `chance` is that of episodes, or of steps `across_time`. With `starts`, a change can only be at one of those rows.
    """
    rows = np.arange(len(target)) if among is None else np.flatnonzero(among)
    places = np.arange(1, len(rows)) if starts is None else bits.distinct(np.searchsorted(rows, starts))
    places = places[(places > 0) & (places < len(rows))]
    if not len(places):
        return None
    row = int(rows[_best_place(target[rows], None, places)])
    return Change(row, _searched(chance.test(np.arange(len(target)) >= row, target, among), len(places)))


def threshold(chance: Chance, target: Array, numbers: Array, among: Array) -> Change | None:
    """`change_point` along a number, which is known at the rows `among`. The row has the first value past it."""
    rows = np.flatnonzero(among)
    rows = rows[spread(len(rows), _SORTED_ROWS)]
    rows = rows[np.argsort(numbers[rows], kind="stable")]
    places = np.flatnonzero(numbers[rows[1:]] != numbers[rows[:-1]]) + 1
    if not len(places):
        return None
    row = int(rows[_best_place(target[rows], None if chance.weights is None else chance.weights[rows], places)])
    return Change(row, _searched(chance.test(numbers >= numbers[row], target, among), len(places)))


def _best_place(target: Array, weights: Array | None, places: Array) -> int:
    """The place that best parts a sequence in two: found among evenly spaced ones, then among that one's neighbours."""
    hits = np.cumsum(target if weights is None else target * weights)
    sizes = np.arange(1, len(target) + 1) if weights is None else np.cumsum(weights)

    def best(some: Array) -> int:
        return int(Tables.against_the_rest(sizes[some - 1], hits[some - 1], sizes[-1], hits[-1]).surprises().argmax())

    stride = len(places) // _PLACES + 1
    rough = best(places[::stride]) * stride
    near = places[max(rough - stride, 0) : rough + stride + 1]
    return int(near[best(near)])


def _searched(evidence: Evidence, places: int) -> Evidence:
    """Neighbouring places give nearly the same test, so the search grows only with the logarithm of their number."""
    return discounted(evidence, min(places, 4 * math.log(places + 1)))
