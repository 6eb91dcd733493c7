"""Sets of values, for a category or for whole numbers that may be codes."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ....bits import Array
from ....log.columns import as_written
from ....logic.formulas import Formula, negate
from ....logic.terms import Column, Term
from ...counting import largest
from ...statistics.tables import Tables
from ..literals import one_of
from ..sample import FEW_VALUES, Sample

MOST_VALUES = 200  # in one set
_VERY_FEW_VALUES = 8
_JUMP = 4.0  # the surprise that neighbouring values differ
_FEWEST_JUMPS, _CHANCE_JUMPS = 3, 0.02


class Codes(NamedTuple):
    """A term's values, numbered, at the rows that have one."""

    rows: Array
    codes: Array
    value: Callable[[int], str | float]

    def totals(self, weights: Array) -> Array:
        return np.bincount(self.codes, weights[self.rows])


def codes_of(sample: Sample, term: Term) -> Codes:
    if sample.is_category(term):
        labels = sample.cells(term).as_labels()
        rows = np.flatnonzero(sample.is_row & (labels.codes >= 0))
        return Codes(rows, labels.codes[rows], labels.names.__getitem__)
    order, levels = sample.order(term), sample.levels(term)
    return Codes(order.rows, np.searchsorted(levels, order.values), lambda code: as_written(levels[code]))


def _jumps(sample: Sample, term: Term) -> Array:
    """Where the target's rate clearly rises (1) or falls (-1) from one value of a whole number to the next."""
    if not isinstance(term, Column) or term.name not in sample.quantities or not sample.is_whole_number(term):
        return np.zeros(0)
    codes = codes_of(sample, term)
    # While a value stays the same, further steps are no further evidence.
    scales = np.maximum(sample.scales, sample.run_length(term.name))
    hits = codes.totals(sample.hits) / scales[0]
    seen = hits + codes.totals(sample.misses) / scales[1]
    tables = Tables(seen[1:] + seen[:-1], seen[1:], hits[1:] + hits[:-1], hits[1:])
    return np.where(tables.surprises() > _JUMP, np.sign(tables.excess), 0)


def acts_as_code(sample: Sample, term: Term) -> bool:
    """Whether it is a whole number at many of whose values the target's rate jumps, as no quantity's would."""
    jumps = _jumps(sample, term)
    return bool(np.count_nonzero(jumps) >= _FEWEST_JUMPS + _CHANCE_JUMPS * len(jumps))


def special_numbers(sample: Sample, term: Term) -> list[Formula]:
    """An equality for each of a very few values, or else for each that stands out from both its neighbours."""
    levels = sample.levels(term)
    if len(levels) > _VERY_FEW_VALUES:
        jumps = _jumps(sample, term)
        levels = levels[1 + np.flatnonzero(jumps[1:] * jumps[:-1] < 0)][:FEW_VALUES]
    return [one_of(term, [as_written(level)]) for level in levels]


def single_values(sample: Sample, term: Term) -> list[Formula]:
    """An equality for each of the names that lean most, one way or the other."""
    codes = codes_of(sample, term)
    hits, misses = codes.totals(sample.hits), codes.totals(sample.misses)
    lean = np.abs(hits / sample.hits.sum() - misses / sample.misses.sum())
    present = np.flatnonzero(hits + misses)
    chosen = np.sort(present[np.argsort(-lean[present], kind="stable")[:FEW_VALUES]])
    return [one_of(term, [codes.value(code)]) for code in chosen.tolist()]


def best_sets(sample: Sample, term: Term, region: Array, harm: float, price: float, is_strict: bool) -> list[Formula]:
    """The values to keep in a region, and those to leave out. A step of the rest costs `harm` steps of the target.

    A value that is named must gain its price and, unless the set is to be exact, stand out from the others.
    """
    codes = codes_of(sample, term)
    hits, misses = codes.totals(sample.hits * region), codes.totals(sample.misses * region)
    gains = hits - harm * misses
    kept, left_out = gains > price, gains < -price
    if not is_strict:
        seen_hits, seen = hits / sample.scales[0], hits / sample.scales[0] + misses / sample.scales[1]
        bar = math.log(max(int(np.count_nonzero(seen)), 1))
        kept &= _surprises(seen_hits, seen, ~kept) > bar
        left_out &= _surprises(seen_hits, seen, ~left_out) > bar

    def named(chosen: Array) -> list[Formula]:
        return (
            [one_of(term, map(codes.value, sorted(largest(np.abs(gains) * chosen, MOST_VALUES))))]
            if chosen.any()
            else []
        )

    return [*named(kept), *map(negate, named(left_out))]


def _surprises(hits: Array, sizes: Array, others: Array) -> Array:
    """How far each value's rate is from that of the other values together."""
    return Tables(sizes + sizes[others].sum(), sizes, hits + hits[others].sum(), hits).surprises()
