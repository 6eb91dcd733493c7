"""Turns typed state columns into fluents."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from .. import limits, progress
from ..bits import Array
from ..errors import LogError
from . import cells, thresholds
from .build import Labels
from .log import Comparison, missing_flag
from .roles import Choices, plain

_CODE_NAMES = ("state", "states", "s", "obs", "observation", "observations", "state_id", "state_index")


class Fluents:
    def __init__(self, rows: cells.Rows, action: Array) -> None:
        self.truths: dict[str, Array] = {}
        self.comparisons: dict[str, Comparison] = {}
        self.quantities: dict[str, Array] = {}
        self.left_out: dict[str, str] = {}
        self._rows, self._action = rows, action

    def read(self, columns: Mapping[str, pa.Array], choices: Choices, is_derived: bool) -> None:
        cells.check_separators(columns)
        typed = [part for name, column in columns.items() for part in cells.read(name, column, self._rows)]
        if len(typed) == 1 and plain(typed[0][0]) in _CODE_NAMES and _is_whole(values := typed[0][1]):
            typed = [(typed[0][0], cells.labels(pa.array(values, from_pandas=True).cast(pa.int64(), safe=False)))]
        limits.check("state columns", len(typed), limits.FLUENTS)
        lists = [column for _, column in typed if isinstance(column, cells.Names)]
        is_guessed = len(typed) > 1 and not choices.state and not is_derived
        for name, column in typed:
            missing = _missing(column)
            if name not in columns and not choices.wants_component(name):
                self.left_out[name] = "ignored"
            elif missing.all():
                self.left_out[name] = "empty"
            elif is_guessed and self._is_identifier(column):
                self.left_out[name] = "different in every row, like an identifier"
            elif isinstance(column, cells.Names):
                for item, records in column.records.items():
                    self._add(f"{name}({item})" if len(lists) > 1 else item, records)
            else:
                self._add_column(name, column)
                if missing.any():
                    self._add(missing_flag(name), missing)
        if self.quantities:
            self._choose_thresholds()

    def _is_identifier(self, column: cells.Column) -> bool:
        if len(self._action) < 100 or isinstance(column, cells.Flags | cells.Names):
            return False
        if isinstance(column, Labels):
            return len(column.names) == len(column.codes)
        # In a policy table, a column that counts up may be the very one that decides.
        return bool((np.diff(column) == 1).all() and np.mean(np.diff(self._action) != 0) > 0.05)

    def _choose_thresholds(self) -> None:
        progress.report("choosing thresholds")
        # The order of the columns must not break ties.
        flags = [truth for _, truth in sorted(self.truths.items()) if truth.dtype == bool]
        chosen = thresholds.choose(dict(sorted(self.quantities.items())), flags, self._action, self._rows.steps)
        for test in (Comparison(name, "<", value) for name, values in chosen.items() for value in values):
            self._add(test.name, test.on(self.quantities[test.column]), test)

    def _add_column(self, name: str, column: cells.Flags | Labels | Array) -> None:
        if isinstance(column, cells.Flags):
            self._add(name, column.true)
        elif isinstance(column, Labels):
            limits.check(f"categories in {name!r}", len(column.names), limits.FLUENTS, "Leave it out with --ignore.")
            codes, values = cells.fold_case(column, self._rows)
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
