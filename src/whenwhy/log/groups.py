"""Rows in groups: which rows are alike, and a function of each group's numbers."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from .. import bits
from ..bits import Array
from ..logic.terms import Function, Percentile
from .columns import Cells, Flags, Labels

_CHUNK = 1 << 16  # rows whose casts stay in the processor's cache
_FEW, _LANES = 8, 16  # a lane for each of so few groups is numbered within a signed byte


def distinct(columns: Iterable[Cells], size: int) -> Array:
    """Numbers the rows from 0, alike only where every column is."""
    return bits.ranks(_digits(columns), size)[0]


def _digits(columns: Iterable[Cells]) -> Iterator[tuple[Array, int]]:
    """Each column's codes with their radix. Flags go eight to a digit, which is several times quicker."""
    flags: list[Flags] = []
    for column in columns:
        if isinstance(column, Flags) and column.packed_missing is None:
            flags.append(column)
        else:
            labels = column.as_labels()
            yield labels.codes.astype(np.int64) + 1, len(labels.names) + 1
    for first in range(0, len(flags), 8):
        byte = np.zeros(flags[first].size, np.uint8)
        for flag in flags[first : first + 8]:
            byte += byte
            byte |= flag.true
        yield byte, 1 << len(flags[first : first + 8])


def sums(groups: Labels, amounts: Array | None = None) -> Array:
    """Each group's total amount, or its number of rows. No code may be missing."""
    size = len(groups.names)
    if size <= _FEW:
        if amounts is None:
            return np.array([np.count_nonzero(groups.codes == code) for code in range(size)])
        return _sums_in_lanes(groups.codes, amounts, size)
    chunk = max(_CHUNK, 16 * size)
    totals = np.zeros(size, np.int64 if amounts is None else np.float64)
    for start in range(0, len(groups.codes), chunk):
        rows = slice(start, start + chunk)
        totals += np.bincount(groups.codes[rows], None if amounts is None else amounts[rows], size)
    return totals


def _sums_in_lanes(codes: Array, amounts: Array, size: int) -> Array:
    """Neighbouring rows add to different totals, so that no addition has to wait for the one before."""
    lanes = np.tile(np.arange(_LANES, dtype=np.int8) * size, min(_CHUNK, len(codes)) // _LANES + 1)
    totals = np.zeros((_LANES, size))
    for start in range(0, len(codes), _CHUNK):
        part, added = codes[start : start + _CHUNK], amounts[start : start + _CHUNK]
        np.add.at(totals.ravel(), (part + lanes[: len(part)]).astype(np.intp), added.astype(float, copy=False))
    summed: Array = totals.sum(axis=0)
    return summed


def overall(function: Function, values: Array, weights: Array | None = None) -> np.floating[Any]:
    """`aggregate`, for one group."""
    if weights is None and function in ("mean", "total"):
        total: np.floating[Any] = values.sum(dtype=np.float64)
        return total / len(values) if function == "mean" else total
    result: np.floating[Any] = aggregate(function, values, Labels(np.zeros(len(values), np.int8), [""]), weights)[0]
    return result


def aggregate(
    function: Function, values: Array, groups: Labels, weights: Array | None = None, sizes: Array | None = None
) -> Array:
    """The function of each group's values, NaN for a group with none. No value or code may be missing."""
    sizes = sums(groups, weights) if sizes is None else sizes
    with np.errstate(invalid="ignore", divide="ignore"):
        if function in ("total", "mean", "deviation"):
            totals = sums(groups, values if weights is None else values * weights)
            result = totals if function == "total" else totals / sizes
            if function == "deviation":
                squares = (values - result[groups.codes]) ** 2
                result = np.sqrt(sums(groups, squares if weights is None else squares * weights) / (sizes - 1))
        elif function in ("lowest", "highest", "range"):
            lowest, highest = (np.full(len(sizes), start, values.dtype) for start in (np.inf, -np.inf))
            np.minimum.at(lowest, groups.codes, values)
            np.maximum.at(highest, groups.codes, values)
            result = {"lowest": lowest, "highest": highest, "range": highest - lowest}[str(function)]
        else:
            result = _from_sorted(function, values, groups, weights, sizes)
    return np.where(sizes > 0, result, np.nan)


def _from_sorted(function: Function, values: Array, groups: Labels, weights: Array | None, sizes: Array) -> Array:
    if not len(values):
        return np.zeros(len(sizes))
    order = np.argsort(values)
    order = order[np.argsort(groups.codes[order], kind="stable")]
    values, codes = values[order], groups.codes[order]
    if function == "distinct":
        is_new = np.append(True, (values[1:] != values[:-1]) | (codes[1:] != codes[:-1]))
        return np.bincount(codes[is_new], minlength=len(sizes))
    reached = np.arange(1, len(values) + 1) if weights is None else np.cumsum(weights[order])
    before = np.cumsum(sizes) - sizes
    place, excess = np.divmod((sizes - 1) * (function.rank if isinstance(function, Percentile) else 50), 100)
    low, high = (
        values.take(np.searchsorted(reached, before + at, side="right"), mode="clip") for at in (place, place + 1)
    )
    between: Array = np.where(excess == 0, low, low * (1 - excess / 100) + high * (excess / 100))
    return between.astype(values.dtype)
