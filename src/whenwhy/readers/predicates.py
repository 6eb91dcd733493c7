"""Derives columns from raw states with a user's functions, as Hayes and Shah do."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from ..errors import LogError
from . import cells
from .build import Labels
from .roles import Predicates


def evaluate(predicates: Predicates, states: Sequence[Any]) -> dict[str, pa.Array]:
    derived = {}
    for name, predicate in predicates.items():
        try:
            derived[name] = pa.array([predicate(state) for state in states])
        except Exception as error:
            raise LogError(f"the predicate {name!r} failed: {error!r}") from error
    return derived


def raw_states(columns: Mapping[str, pa.Array], rows: cells.Rows) -> list[Any]:
    """The values of a lone state column, or else a dictionary of the columns for each row."""
    values = {name: _values(name, column, rows) for name, column in columns.items()}
    if len(values) == 1:
        return next(iter(values.values()))
    return [{name: column[row] for name, column in values.items()} for row in range(len(rows.steps))]


def _values(name: str, column: pa.Array, rows: cells.Rows) -> list[Any]:
    """Text is read first, so that a CSV gives what a data frame would."""
    if not pa.types.is_string(column.type):
        return list(column.to_pylist())
    parts: list[list[Any]] = []
    for _, part in cells.read(name, column, rows):
        if isinstance(part, cells.Flags):
            parts.append([None if gap else bool(true) for true, gap in zip(*part, strict=True)])
        elif isinstance(part, Labels):
            parts.append([part.names[code] if code >= 0 else None for code in part.codes.tolist()])
        elif isinstance(part, cells.Names):
            parts.append([set() for _ in range(len(column))])
            for fluent, records in part.records.items():
                for record in records.tolist():
                    parts[-1][record].add(fluent)
        else:
            parts.append([None if np.isnan(x) else int(x) if x.is_integer() else x for x in part.tolist()])
    return parts[0] if len(parts) == 1 else [list(vector) for vector in zip(*parts, strict=True)]
