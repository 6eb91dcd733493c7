"""Turns typed state columns into fluents."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from .. import limits
from ..bits import Array
from ..errors import LogError
from . import cells, thresholds
from .build import Labels
from .log import Comparison, missing_flag
from .roles import plain

_CODE_NAMES = ("state", "states", "s", "obs", "observation", "observations", "state_id", "state_index")


class Fluents:
    def __init__(self, steps: Array, locate: cells.Locator) -> None:
        self.truths: dict[str, Array] = {}
        self.comparisons: dict[str, Comparison] = {}
        self.quantities: dict[str, Array] = {}
        self.left_out: dict[str, str] = {}
        self._steps, self._locate = steps, locate

    def read(self, columns: Mapping[str, pa.Array], chosen: bool) -> None:
        """Unless the columns were `chosen` by the user, those that only number the rows are left out."""
        cells.check_separators(columns)
        typed = [part for name, column in columns.items() for part in cells.read(name, column, self._locate)]
        if len(typed) == 1 and plain(typed[0][0]) in _CODE_NAMES and _is_whole(values := typed[0][1]):
            typed = [(typed[0][0], cells.labels(pa.array(values, from_pandas=True).cast(pa.int64(), safe=False)))]
        limits.check("state columns", len(typed), limits.FLUENTS)
        for name, column in typed:
            missing = _missing(column)
            if missing.all():
                self.left_out[name] = "empty"
            elif len(typed) > 1 and not chosen and _is_identifier(column):
                self.left_out[name] = "different in every row, like an identifier"
            else:
                self._add_column(name, column)
                if missing.any():
                    self._add(missing_flag(name), missing)

    def choose_thresholds(self, action: Array) -> None:
        if self.quantities:
            flags = [truth for truth in self.truths.values() if truth.dtype == bool]
            ordered = dict(sorted(self.quantities.items()))  # the order of the columns must not break ties
            for name, values in thresholds.choose(ordered, flags, action, self._steps).items():
                for test in (Comparison(name, "<", value) for value in values):
                    self._add(test.name, test.on(self.quantities[name]), test)

    def _add_column(self, name: str, column: cells.Column) -> None:
        if isinstance(column, cells.Flags):
            self._add(name, column.true)
        elif isinstance(column, cells.Names):
            for fluent, records in column.records.items():
                self._add(fluent, records)
        elif isinstance(column, Labels):
            limits.check(f"categories in {name!r}", len(column.names), limits.FLUENTS, "Leave it out with --ignore.")
            codes, values = cells.fold_case(column, self._steps)
            order = np.argsort(codes, kind="stable")
            edges = np.searchsorted(codes[order], np.arange(len(values) + 1))
            for value, start, end in zip(values, edges, edges[1:], strict=False):
                test = Comparison(name, "=", value)
                self._add(test.name, order[start:end], test)
        else:
            self.quantities[name] = column

    def _add(self, name: str, truth: Array, test: Comparison | None = None) -> None:
        if name in self.truths:
            raise LogError(f"two columns both give the fluent {name!r}: leave one out with --ignore")
        self.truths[name] = truth
        if test:
            self.comparisons[name] = test


def _is_whole(column: cells.Column) -> bool:
    return isinstance(column, np.ndarray) and bool(
        (np.isnan(column) | (np.abs(column) < 2**53) & (np.floor(column) == column)).all()
    )


def _missing(column: cells.Column) -> Array:
    if isinstance(column, cells.Flags):
        return column.missing
    if isinstance(column, cells.Names):
        return np.zeros(1, bool)
    missing: Array = column.codes < 0 if isinstance(column, Labels) else np.isnan(column)
    return missing


def _is_identifier(column: cells.Column) -> bool:
    if isinstance(column, Labels):
        return len(column.names) == len(column.codes) >= 100
    return isinstance(column, np.ndarray) and len(column) >= 100 and bool((np.diff(column) == 1).all())
