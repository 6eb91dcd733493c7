"""Thresholds on a number: some to start from, and the best one for a part of the sample."""

from typing import Any, NamedTuple

import numpy as np

from ....bits import Array
from ....log.columns import as_written
from ....logic.formulas import Compare, Formula, Not
from ....logic.terms import Term
from ..sample import FEW_VALUES, Sample


class Cut(NamedTuple):
    """A gap between two neighbouring values, and what is gained by keeping one side of it."""

    gain: float
    above: np.floating[Any]
    keeps_above: bool


def starting_cuts(sample: Sample, term: Term, most: int) -> list[Formula]:
    """Every cut of a few values. Else evenly through the target and through the rest, however rare either is."""
    levels = sample.levels(term)
    if len(levels) <= FEW_VALUES:
        chosen = np.arange(1, len(levels))
    else:
        order = sample.order(term)
        places = []
        for weights in (sample.hits, sample.misses):
            reached = np.cumsum(weights[order.rows])
            shares = np.linspace(1e-9, 1 - 1e-9, most // 2)
            found = np.searchsorted(levels, order.values[np.searchsorted(reached, shares * reached[-1])])
            found[-1] += 1
            places += found.tolist()
        chosen = np.array(sorted({place for place in places if 0 < place < len(levels)}), int)
    return [Compare(term, "<", as_written(level)) for level in levels[chosen]]


def best_gap(ordered: Array, gains: Array) -> Cut | None:
    """The best cut of values that are in order, each with its gain. None if they are all equal."""
    gaps = np.flatnonzero(ordered[1:] != ordered[:-1])
    if not len(gaps):
        return None
    reached = np.cumsum(gains)
    below = reached[gaps]
    lowest, highest = below.argmin(), below.argmax()
    keeps_above = bool(reached[-1] - below[lowest] > below[highest])
    gap = gaps[lowest if keeps_above else highest]
    gain = reached[-1] - reached[gap] if keeps_above else reached[gap]
    return Cut(float(gain), ordered[gap + 1], keeps_above)


def best_cut(sample: Sample, term: Term, region: Array, gains: Array) -> Formula | None:
    """The threshold that keeps most gain of a region's rows."""
    rows, ordered = sample.order(term).within(region)
    cut = best_gap(ordered, gains[rows])
    if cut is None:
        return None
    below = Compare(term, "<", as_written(cut.above))
    return Not(below) if cut.keeps_above else below


def best_range(sample: Sample, term: Term, region: Array, gains: Array) -> list[Formula]:
    """The bounds of the stretch of values that keeps most gain of a region's rows."""
    rows, ordered = sample.order(term).within(region)
    if not len(ordered):
        return []
    edges = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
    reached = np.append(0, np.cumsum(gains[rows]))[edges]
    end = int((reached - np.minimum.accumulate(reached)).argmax())
    first, after = edges[reached[: end + 1].argmin()], edges[end]
    bounds: list[Formula] = [Not(Compare(term, "<", as_written(ordered[first])))] if first else []
    if first < after < len(ordered):
        bounds.append(Compare(term, "<", as_written(ordered[after])))
    return bounds


def hull(sample: Sample, term: Term, region: Array) -> list[Formula]:
    """The tightest bounds that keep all of the target in a region."""
    kept = sample.order(term).within(region & (sample.hits > 0)).values
    if not len(kept):
        return []
    return [Not(Compare(term, "<", as_written(kept[0]))), Compare(term, "<=", as_written(kept[-1]))]
