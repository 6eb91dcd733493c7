"""The rows of all a log's files as one table, and where each of them came from."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...errors import LogError
from ...log.columns import Labels
from .. import paths
from ..cells.context import Context, data_row
from ..naming import Choices, listing
from ..table import Table
from ..tables import joining, parsed


class Rows:
    def __init__(self, tables: Sequence[tuple[str, Table]], choices: Choices) -> None:
        tables = [(file, _prepared(table, choices) if table.size else table) for file, table in tables]
        shaped = [(file, table) for file, table in tables if table.size]
        if not shaped:
            raise LogError("there are no steps in this log")
        _check_columns(shaped)
        self._files = [file for file, _ in shaped]
        self._starts = np.cumsum([0, *(table.size for _, table in shaped)])
        self.table = (shaped[0][1].join or joining.join)([table for _, table in shaped])
        self.notes = list(self.table.notes)
        without_rows = (Counter(table.dropped) for _, table in tables if not table.size)
        self.dropped = sum(without_rows, Counter(self.table.dropped))
        self.context = Context(self._locate, self.notes, parsed.has_decimal_commas(self.table.columns))
        self.is_partitioned = any(table.is_partition for _, table in shaped)

    @property
    def file(self) -> Labels:
        codes = np.arange(len(self._files), dtype=np.min_scalar_type(-len(self._files)))
        return Labels(np.repeat(codes, np.diff(self._starts)), paths.labels_of(self._files))

    def _locate(self, row: int) -> str:
        file = int(np.searchsorted(self._starts, row, side="right")) - 1
        place = data_row(row - self._starts[file])
        return f"{self._files[file]}, {place}" if len(self._files) > 1 else place


def _prepared(table: Table, choices: Choices) -> Table:
    """With one row for each step, which in a table of events takes more than a change of shape."""
    table = parsed.shaped(table, choices)
    if table.is_in_order or choices.weight:
        return table
    from ..events.layout import layout_of

    layout = layout_of(list(table.columns), choices.action, choices.episode)
    if layout is None:
        return table
    from ..events.steps import as_event_log

    notes = list(table.notes)
    context = Context(data_row, notes, parsed.has_decimal_commas(table.columns))
    columns = parsed.parse(table.columns, context, as_names=(layout.case, layout.activity), or_names=table.columns)
    left_out = {**table.left_out, **dict.fromkeys(columns.failures, "unreadable")}
    return as_event_log(table._replace(columns=columns.cells, notes=notes, left_out=left_out), layout, choices.ignore)


def _check_columns(tables: Sequence[tuple[str, Table]]) -> None:
    """Where a format has a header, files that differ in it are seldom parts of one log."""
    if len({(table.lists_fluents, table.has_history, bool(table.dialogues)) for _, table in tables}) > 1:
        raise LogError("these files are in different formats, so they cannot be one log")
    headed = [(file, set(table.columns)) for file, table in tables if table.has_fixed_columns]
    for file, names in headed[1:]:
        if odd := sorted(names ^ headed[0][1]):
            raise LogError(f"{file} and {headed[0][0]} differ in their columns: {listing(odd)}")
