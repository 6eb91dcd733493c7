"""Pairs of columns that are worth comparing with each other."""

from collections.abc import Iterator
from itertools import combinations, islice

import numpy as np

from .... import bits
from ....bits import Array
from ....logic.formulas import Compare, Formula, Relate
from ....logic.terms import Column, Linear
from ...counting import largest
from ..literals import difference
from ..sample import Sample
from .cuts import starting_cuts

_MOST_PAIRS = 8
_DIAGONAL_PAIRS, _OFFSET_PAIRS = 6, 3  # of those: set against each other, and cut elsewhere than at 0
_OFFSET_CUTS = 16
_SCREENED_CELLS = 8_000_000  # pairs times rows
_SCREENED_ROWS = (64, 1_000)  # the fewest and the most, of the target and of the rest
_CATEGORY_PAIRS = 200


def relating_atoms(sample: Sample) -> Iterator[Formula]:
    """About two columns each."""
    yield from _equalities(sample)
    pairs = _differences(sample)
    for term in pairs:
        yield from (Compare(term, "<", 0), Compare(term, "<=", 0), Compare(term, "=", 0))
    for term in _diagonals(pairs[:_DIAGONAL_PAIRS]):
        yield from (Compare(term, "<", 0), Compare(term, "<=", 0))
    for term in pairs[:_OFFSET_PAIRS]:
        yield from starting_cuts(sample, term, _OFFSET_CUTS)


def _differences(sample: Sample) -> list[Linear]:
    """The pairs of numbers whose order or distance tells most about the target, the most telling first."""
    names = sample.quantities
    if len(names) < 2:
        return []
    size = int(np.clip(_SCREENED_CELLS // len(names) ** 2, *_SCREENED_ROWS))
    hit_rows, miss_rows = (_drawn(weights, size) for weights in (sample.hits, sample.misses))
    rows = np.append(hit_rows, miss_rows)
    sides = np.repeat(np.array([1 / len(hit_rows), -1 / len(miss_rows)], np.float32), [len(hit_rows), len(miss_rows)])
    with np.errstate(invalid="ignore", over="ignore"):
        table = np.array([sample.steps.columns[name].as_numbers().values[rows] for name in names], np.float32)
        scores = np.concatenate([_leans(table[at] - table[at + 1 :], sides) for at in range(len(names) - 1)])
    ones, others = np.triu_indices(len(names), 1)
    return [difference(names[ones[pair]], names[others[pair]]) for pair in largest(scores, _MOST_PAIRS)]


def _diagonals(pairs: list[Linear]) -> Iterator[Linear]:
    """Two differences against each other, as when an agent closes the wider of two gaps first."""
    for one, other in combinations(pairs, 2):
        if len({name for _, name in one.parts + other.parts}) == 4:
            for sign in (1, -1):
                yield Linear(one.parts + tuple((sign * weight, name) for weight, name in other.parts))


def _drawn(weights: Array, size: int) -> Array:
    rows = np.flatnonzero(weights)
    return rows[bits.spread(len(rows), size)]


def _leans(gaps: Array, sides: Array) -> Array:
    """Zero for a pair in which one column is always the greater, as those measure different things."""
    distances = np.abs(np.nan_to_num(gaps))
    below, above = gaps < 0, gaps > 0
    is_near = distances < distances.mean(axis=1, keepdims=True)
    leans: Array = np.max([np.abs(holds @ sides) for holds in (below, above, below | above, is_near)], axis=0)
    is_comparable = (gaps <= 0).any(axis=1) & (gaps >= 0).any(axis=1)
    return np.where(is_comparable, leans, 0)


def _equalities(sample: Sample) -> list[Formula]:
    """Between categories that have values in common."""
    categories = [term for term in sample.terms if isinstance(term, Column) and sample.is_category(term)]
    named = [(term, sample.cells(term).as_labels().index.keys()) for term in categories]
    pairs = (
        Relate(one, "=", other) for (one, ours), (other, theirs) in combinations(named, 2) if len(ours & theirs) > 1
    )
    return list(islice(pairs, _CATEGORY_PAIRS))
