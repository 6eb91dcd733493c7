"""The small box, in any two columns, in which a rare target is densest.

A search that adds one literal at a time can miss it, since under noise neither column shows anything alone.
"""

from itertools import combinations

import numpy as np

from ... import bits
from ...bits import Array
from ...log.columns import Cells, Numbers
from ...log.steps import Steps
from ..statistics.tables import Tables

_BINS = 32
_WIDTHS = np.array([1, 2, 3, 5, 8, 16])
_COLUMNS = 8
_ROWS = 20_000  # of the target, and of the rest


def densest(steps: Steps, target: Array, rest: Array) -> Array:
    """The rows of the target and of the rest that lie in the box, of a sample of each."""
    hits, misses = (rows[bits.spread(len(rows), _ROWS)] for rows in map(np.flatnonzero, (target, rest)))
    rows, is_hit = np.append(hits, misses), np.arange(len(hits) + len(misses)) < len(hits)
    binned = [_binned(steps.columns[name].take(rows)) for name in _finest(steps, rows)]
    best, inside = 0.0, np.zeros(len(rows), bool)
    for one, other in combinations(binned, 2):
        cells = one * _BINS + other
        both, sizes = _boxes(cells[is_hit]), _boxes(cells)
        # Only the boxes that are much denser than the whole are worth their logarithms.
        dense = np.flatnonzero((both > 2) & (both * len(rows) > 3 * sizes * len(hits)))
        surprises = Tables.against_the_rest(sizes.flat[dense], both.flat[dense], len(rows), len(hits)).surprises()
        if surprises.max(initial=0) > best:
            best = surprises.max()
            width, low, other_width, other_low = np.unravel_index(dense[surprises.argmax()], both.shape)
            inside = (low <= one) & (one < low + _WIDTHS[width])
            inside &= (other_low <= other) & (other < other_low + _WIDTHS[other_width])
    found = np.zeros(len(steps), bool)
    found[rows[inside]] = True
    return found


def _finest(steps: Steps, rows: Array) -> list[str]:
    """The columns with most values, since a search for rules already tries every pair of flags."""
    some = rows[bits.spread(len(rows), 4 * _BINS)]
    sizes = {name: len(np.unique(steps.columns[name].take(some).as_labels().codes)) for name in steps.state}
    return [name for name in sorted(sizes, key=lambda name: -sizes[name])[:_COLUMNS] if sizes[name] > 2]


def _binned(cells: Cells) -> Array:
    """A number by its rank, and a category by its code."""
    if not isinstance(cells, Numbers):
        codes: Array = cells.as_labels().codes.astype(np.intp) % _BINS
        return codes
    some = np.sort(cells.values[bits.spread(len(cells.values), _BINS**2)])
    return np.searchsorted(np.unique(some[np.arange(1, _BINS) * len(some) // _BINS]), cells.values, side="right")


def _boxes(cells: Array) -> Array:
    """The rows in each box: by its width and start in one column, then in the other."""
    running = np.zeros((_BINS + 1, _BINS + 1), np.float32)
    running[1:, 1:] = np.bincount(cells, minlength=_BINS**2).reshape(_BINS, _BINS).cumsum(axis=0).cumsum(axis=1)
    ends = np.minimum(np.arange(_BINS) + _WIDTHS[:, None], _BINS)
    strips = running[ends] - running[:_BINS]
    boxes: Array = strips[:, :, ends] - strips[:, :, None, :_BINS]
    return boxes
