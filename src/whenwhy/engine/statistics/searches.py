"""The best place to cut a number or a stretch of time, tested with an allowance for every place that was tried."""

import math
from typing import NamedTuple

import numpy as np

from ...bits import Array, spread
from .chance import NO_EVIDENCE, Chance, Evidence
from .tables import Tables

_LEVELS = 8
_SAMPLE = 4_000
_PLACES = 4_000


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
        return sample
    distinct = np.unique(np.append(sample, [np.nanmin(numbers), np.nanmax(numbers)]))
    if len(distinct) <= most:
        return distinct[1:]
    cuts = sample[np.arange(1, most) * len(sample) // most]
    # Where the lowest value is common, the cut is just above it.
    return np.unique(np.maximum(cuts, distinct[1]))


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
    among = np.ones(len(target), bool) if among is None else among
    rows = np.flatnonzero(among)
    hits = np.append(0, np.cumsum(target[rows]))
    places = np.arange(len(rows)) if starts is None else np.unique(np.searchsorted(rows, starts))
    places = places[(places > 0) & (places < len(rows))]
    if not len(places):
        return None

    def best(candidates: Array) -> int:
        size, total = np.full(len(candidates), len(rows)), np.full(len(candidates), hits[-1])
        return int(Tables(size, candidates, total, hits[candidates]).surprises().argmax())

    stride = len(places) // _PLACES + 1
    rough = best(places[::stride]) * stride
    near = places[max(rough - stride, 0) : rough + stride + 1]
    row = int(rows[near[best(near)]])
    evidence = chance.test(np.arange(len(target)) >= row, target, among)
    # Neighbouring places give nearly the same test, so the search grows only with the logarithm of their number.
    return Change(row, discounted(evidence, min(len(places), 4 * math.log(len(places) + 1))))
