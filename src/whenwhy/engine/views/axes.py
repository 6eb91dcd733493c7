"""A column as one side of a map: a row of cells."""

import math
from typing import NamedTuple

import numpy as np

from ... import bits
from ...bits import Array
from ...log.columns import Cells, Flags, Labels, Numbers, natural_key
from ..counting import largest

_CELLS, _FEWEST_CELLS, _CATEGORIES = 32, 10, 14
_STEPS_IN_A_CELL = 6
_LARGEST, _CLOSEST = 1e36, 1e-12
_OUTLIERS = 0.002  # the share of the steps at each end that may lie off the map
_FINE = 12  # points in a cell of a continuous axis, at which rules are traced


class Ranges(NamedTuple):
    """Cells of equal width."""

    edges: Array

    @property
    def size(self) -> int:
        return len(self.edges) - 1

    def cells(self, column: Cells) -> Array:
        values = column.as_numbers().values
        place = (np.where(is_drawable(values), values, np.nan) - self.edges[0]) / (self.edges[1] - self.edges[0])
        return np.where((place >= 0) & (place <= self.size), np.minimum(place, self.size - 1), -1).astype(np.int32)

    def points(self) -> Cells:
        fine = np.linspace(self.edges[0], self.edges[-1], _FINE * self.size + 1)
        return Numbers((fine[1:] + fine[:-1]) / 2)


class Values(NamedTuple):
    """A cell for each of a few values."""

    values: Cells

    @property
    def size(self) -> int:
        return len(_keys(self.values))

    def cells(self, column: Cells) -> Array:
        own, keys = _keys(self.values), _keys(column)
        cells = np.full(len(keys), -1, np.int32)
        for cell, key in enumerate(own):
            cells[keys == key] = cell
        return cells

    def points(self) -> Cells:
        return self.values


Axis = Ranges | Values


def axis_of(sample: Cells, steps: int) -> Axis | None:
    """For a map of so many steps; None if the column does not vary. A value missing or off the axis has cell -1."""
    if isinstance(sample, Flags):
        keys = _keys(sample)
        return Values(Flags.of(np.array([False, True]))) if (keys == 0).any() and (keys == 1).any() else None
    if isinstance(sample, Labels):
        codes, counts = np.unique(sample.codes[sample.codes >= 0], return_counts=True)
        common = codes[largest(counts, _CATEGORIES)].tolist()
        common.sort(key=lambda code: natural_key(sample.names[code]))
        return Values(Labels(np.array(common), sample.names)) if len(common) > 1 else None
    numbers = sample.values[is_drawable(sample.values)]
    distinct = bits.distinct(numbers)
    if len(distinct) < 2:
        return None
    if len(distinct) <= _CELLS:
        return Values(Numbers(distinct))
    low, high = np.quantile(numbers.astype(float), [_OUTLIERS, 1 - _OUTLIERS]).tolist()
    cells = min(_CELLS, max(_FEWEST_CELLS, math.isqrt(steps // _STEPS_IN_A_CELL)))
    return Ranges(round_edges(low, high, cells)) if are_apart(low, high) else None


def is_drawable(numbers: Array) -> Array:
    """Not missing, nor so large that sums and differences could overflow."""
    drawable: Array = np.abs(numbers) < _LARGEST
    return drawable


def are_apart(low: float, high: float) -> bool:
    """By enough that round numbers lie between them."""
    return high - low > _CLOSEST * max(abs(low), abs(high), 1 / _LARGEST)


def round_edges(low: float, high: float, most: int) -> Array:
    """Evenly spaced round numbers that span an interval in about `most` parts, or fewer."""
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(power * factor for factor in (1, 2, 2.5, 5, 10, 20) if (high - low) / (power * factor) <= most)
    multiples = range(math.floor(low / step), math.ceil(high / step) + 1)
    return np.array([float(f"{multiple * step:.15g}") for multiple in multiples])


def _keys(column: Cells) -> Array:
    return column.values if isinstance(column, Numbers) else column.as_labels().codes
