"""A table whose cells have been parsed."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..bits import Array
from ..errors import LogError
from ..log.columns import Cells, Numbers
from . import roles
from .cells.context import Context, Parsed


@dataclass
class Columns:
    cells: dict[str, Cells] = field(default_factory=dict)
    source: dict[str, str] = field(default_factory=dict)  # for each of those, the table's column that it came from
    times: list[str] = field(default_factory=list)
    sets: list[str] = field(default_factory=list)  # the table's columns that held sets of fluents
    failures: dict[str, LogError] = field(default_factory=dict)  # which matter only if they turn out to be state

    def parts_of(self, sources: Collection[str]) -> list[str]:
        return [name for name, source in self.source.items() if source in sources]

    def add(self, source: str, name: str, cells: Cells) -> None:
        if name in self.cells:
            raise LogError(f"two columns both give the fluent {name!r}: leave one out with --ignore")
        self.cells[name], self.source[name] = cells, source


def parse(raw: Mapping[str, Any], context: Context, as_names: Collection[str] = ()) -> Columns:
    """The columns in `as_names` are names, even where they look like numbers."""
    columns = Columns()
    results = {}
    for name, column in raw.items():
        try:
            results[name] = _parse(name, column, context, name in as_names)
        except LogError as error:
            columns.failures[name] = error
    columns.sets = [name for name, result in results.items() if result.is_set]
    for source, result in results.items():
        if result.is_time:
            columns.times += result.parts
        is_qualified = result.is_set and len(columns.sets) > 1 and not roles.is_whole_state(source)
        for name, cells in result.parts.items():
            columns.add(source, f"{source}({name})" if is_qualified else name, cells)
    return columns


def take(raw: Mapping[str, Any], rows: Array) -> dict[str, Any]:
    return {
        name: column.take(rows) if isinstance(column, Cells) else _take(column, rows) for name, column in raw.items()
    }


def as_code(column: Cells) -> Cells:
    """Whole numbers as categories."""
    if isinstance(column, Numbers) and (np.isnan(column.values) | (np.floor(column.values) == column.values)).all():
        labels = column.as_labels()
        return type(labels)(labels.codes, list(labels.names))
    return column


def short_names(state: Collection[str], others: Collection[str]) -> dict[str, str]:
    """The fields of a record such as `state.wet` go by their own names, where those are free."""
    short = {name: re.sub(r"^(state|obs|observations?)\.", "", name) for name in state}
    is_free = len({*short.values(), *others}) == len(short) + len(others)
    return short if is_free else {}


def _parse(name: str, column: Any, context: Context, is_name: bool) -> Parsed:
    if isinstance(column, Cells):
        return Parsed({name: column})
    from .cells import arrow, parsing

    with arrow.errors():
        return Parsed({name: parsing.names(column)}) if is_name else parsing.parse(name, column, context)


def _take(column: Any, rows: Array) -> Any:
    from .cells import arrow

    return arrow.take(column, rows)
