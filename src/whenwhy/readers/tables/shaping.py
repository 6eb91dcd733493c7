"""Brings a table of raw columns to one row for each step, and one plain column for each field."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from ... import limits
from ...errors import LogError
from ...log.columns import Cells
from ..cells import arrow, lists
from ..naming import Choices
from ..table import Table
from . import episode_rows


def from_arrow(table: pa.Table) -> Table:
    limits.check("columns", table.num_columns, limits.FLUENTS)
    return Table(by_name(list(zip(table.column_names, map(arrow.without_views, table.columns), strict=True))))


def shaped(table: Table, choices: Choices) -> Table:
    """Every column that is still to be parsed becomes an Arrow array."""
    table = flat(table)
    if not table.is_in_order:
        table = episode_rows.with_lists_from_text(table, choices)
        if (leader := episode_rows.list_of_steps(table, choices)) is not None:
            table = episode_rows.one_row_a_step(table, leader, choices)
    return flat(table, spreads_lists=True) if table.size else table


def by_name(columns: list[tuple[str, Any]]) -> dict[str, Any]:
    if repeated := [name for name, times in Counter(name for name, _ in columns).items() if times > 1]:
        raise LogError(f"two columns are named {repeated[0]!r}")
    return dict(columns)


def flat(table: Table, spreads_lists: bool = False) -> Table:
    """Lists of records spread only once they are known to hold no episode's steps."""
    fields = {name: list(_fields(name, column, spreads_lists)) for name, column in table.columns.items()}
    settled = {field: role for name, role in table.roles.items() for field, _ in fields.get(name, ())}
    return table._replace(columns=by_name([field for parts in fields.values() for field in parts]), roles=settled)


def _fields(name: str, column: Any, spreads_lists: bool) -> Iterator[tuple[str, Any]]:
    """A record spreads into columns such as `state.x`, and a tuple of unlike things into `state[0]` and so on."""
    if isinstance(column, list | tuple | np.ndarray):
        parts = _python_parts(name, column)
        if parts is None:
            yield from _fields(name, arrow.array_of(column), spreads_lists)
            return
    elif not isinstance(column, Cells) and pa.types.is_struct(column.type):
        parts = {f"{name}.{field.name}": part for field, part in zip(column.type, column.flatten(), strict=True)}
    elif spreads_lists and episode_rows.holds_records(column) and np.ptp(sizes := lists.sizes_of(column)) == 0:
        items, width = arrow.whole(column).flatten(), int(sizes[0])
        parts = {f"{name}[{at}]": arrow.take(items, np.arange(at, len(items), width)) for at in range(width)}
    else:
        yield name, column
        return
    limits.check("columns", len(parts), limits.FLUENTS)
    for part_name, part in parts.items():
        yield from _fields(part_name, part, spreads_lists)


def _python_parts(name: str, values: Any) -> dict[str, list[Any]] | None:
    if isinstance(values, np.ndarray) and values.dtype != object:
        return None
    present = [value for value in values if value is not None]
    if present and all(isinstance(value, Mapping) for value in present):
        keys = dict.fromkeys(key for record in present for key in record)
        return {f"{name}.{key}": [record.get(key) if record else None for record in values] for key in keys}
    if not present or not all(isinstance(row, list | tuple) and len(row) == len(present[0]) for row in present):
        return None
    shapes = {_shape(item) for item in present[0] if item is not None}
    if len(shapes) < 2:
        return None
    return {f"{name}[{at}]": [row[at] if row else None for row in values] for at in range(len(present[0]))}


def _shape(item: Any) -> object:
    if isinstance(item, Mapping):
        return frozenset(item)
    return "list" if isinstance(item, list | tuple | np.ndarray) else isinstance(item, str)
