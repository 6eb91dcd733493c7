"""Derives columns from raw states with a user's functions, as Hayes and Shah do."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..errors import LogError
from ..log.columns import Cells, Flags, Labels, Numbers

Functions = Mapping[str, Callable[[Any], Any]]


class Predicates(NamedTuple):
    functions: Functions
    keep_columns: bool = False  # whether they join the state's columns, or take their place


def evaluate(functions: Functions, states: Sequence[Any]) -> dict[str, list[Any]]:
    derived = {}
    for name, function in functions.items():
        try:
            values = [function(state) for state in states]
        except Exception as error:
            raise LogError(f"the predicate {name!r} failed: {error!r}") from error
        derived[name] = [value.item() if isinstance(value, np.generic) else value for value in values]
    return derived


def raw_states(columns: Mapping[str, Mapping[str, Cells]], sets: Sequence[str], size: int) -> list[Any]:
    """For each row, the value of a lone state column, or else a dictionary of them all.

    Each column is given by its parts. Those of a vector become a list, and those of one of the `sets` a set of names.
    """
    values: dict[str, list[Any]] = {}
    for name, parts in columns.items():
        lists = list(map(_as_python, parts.values()))
        if name in sets:
            rows = zip(*lists, strict=True)
            values[name] = [{fluent for fluent, true in zip(parts, row, strict=True) if true} for row in rows]
        else:
            values[name] = lists[0] if len(lists) == 1 else list(map(list, zip(*lists, strict=True)))
    if len(values) == 1:
        return next(iter(values.values()))
    return [{name: column[row] for name, column in values.items()} for row in range(size)]


def _as_python(column: Cells) -> list[Any]:
    match column:
        case Flags():
            values = (column.true.astype(int) if column.spelling == ("0", "1") else column.true).tolist()
        case Numbers():
            values = [int(value) if value.is_integer() else value for value in column.values.tolist()]
        case Labels():
            values = [column.names[code] if code >= 0 else None for code in column.codes.tolist()]
    if column.missing is None:
        return list(values)
    return [None if is_missing else value for value, is_missing in zip(values, column.missing, strict=True)]
