"""A table's columns once their cells are parsed. Arrow is imported only if some column needs it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...bits import Array
from ...errors import LogError
from ...log.columns import Cells, Numbers
from ..cells.context import Context, Parsed
from ..naming import Choices, plain
from ..roles.names import is_no_state
from ..table import Table


@dataclass
class Columns:
    cells: dict[str, Cells] = field(default_factory=dict)
    source: dict[str, str] = field(default_factory=dict)  # for each of those, the table's column that it came from
    times: list[str] = field(default_factory=list)
    sets: list[str] = field(default_factory=list)  # the table's columns that held sets of fluents
    failures: dict[str, LogError] = field(default_factory=dict)  # which matter only if they turn out to be state

    def with_members(self, names: Collection[str]) -> list[str]:
        """These names, with a set's own in place of its column's."""
        sets = set(self.sets).intersection(names)
        members = [name for name, source in self.source.items() if source in sets] if sets else []
        return [name for name in names if name not in sets] + members

    def complete(self) -> dict[str, Cells]:
        """The cells, where none can be done without."""
        for error in self.failures.values():
            raise error
        return self.cells


def shaped(table: Table, choices: Choices) -> Table:
    if all(isinstance(column, Cells) for column in table.columns.values()):
        return table
    from ..cells import arrow
    from . import shaping

    with arrow.errors():
        return shaping.shaped(table, choices)


def parse(
    raw: Mapping[str, Any], context: Context, as_names: Collection[str] = (), or_names: Collection[str] = ()
) -> Columns:
    """The cells of `as_names` are names even if they look like numbers, and those of `or_names` as a last resort."""
    columns = Columns()
    results = {}
    for name, column in raw.items():
        ways = [True] if name in as_names else [False, True] if name in or_names else [False]
        for is_names in ways:
            try:
                results[name] = _parse(name, column, context, is_names)
                columns.failures.pop(name, None)
                break
            except LogError as error:
                columns.failures[name] = error
    columns.sets = [name for name, result in results.items() if result.is_set]
    several = len([name for name in columns.sets if not is_no_state(name)]) > 1
    for source, result in results.items():
        if result.is_time:
            columns.times += result.parts
        for part, cells in result.parts.items():
            name = f"{source}({part})" if result.is_set and (several or is_no_state(source)) else part
            if name in columns.cells:
                raise LogError(f"two columns both give the fluent {name!r}: rename one")
            columns.cells[name], columns.source[name] = cells, source
    return columns


def blanked(raw: Mapping[str, Any], is_kept: Array) -> dict[str, Any]:
    """With the other rows' cells emptied, in the columns that are still to be parsed."""
    if all(isinstance(column, Cells) for column in raw.values()):
        return dict(raw)
    from ..cells import arrow

    rows = np.where(is_kept, np.arange(len(is_kept)), -1)
    return {name: column if isinstance(column, Cells) else arrow.take(column, rows) for name, column in raw.items()}


def has_decimal_commas(raw: Mapping[str, Any]) -> bool:
    unparsed = [column for column in raw.values() if not isinstance(column, Cells)]
    if not unparsed:
        return False
    from ..cells import parsing

    return parsing.has_decimal_commas(unparsed)


def _parse(name: str, column: Any, context: Context, is_names: bool) -> Parsed:
    if isinstance(column, Cells):
        return Parsed({name: column})
    from ..cells import arrow, parsing, times

    with arrow.errors():
        if is_names:
            return Parsed({name: parsing.names(column)})
        result = parsing.parse(name, column, context)
    is_a_date = plain(name).split("_")[-1] == "date" and not result.is_time and name in result.parts
    seconds = times.from_short_dates(result.parts[name]) if is_a_date else None
    return result if seconds is None else Parsed({name: Numbers(seconds)}, is_time=True)
