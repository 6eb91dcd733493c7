"""Raw states: all that the agent could see at a step, before any threshold."""

from collections.abc import Iterable

import numpy as np

from ..bits import Array
from ..logic.formulas import Compare, Flag, Formula, Is, Missing, Not, all_of
from ..logic.phrasing import name_of
from ..logic.terms import Column
from . import groups
from .columns import Cells, Flags, Labels, LazyNames, Numbers, as_written
from .steps import Steps


def fact_at(steps: Steps, name: str, row: int) -> Formula:
    """What one column says at one step."""
    column = steps.columns[name]
    if isinstance(column, Flags):
        value = column.at(row)
        return Missing(name) if value is None else Flag(name) if value else Not(Flag(name))
    if isinstance(column, Labels):
        return Missing(name) if column.codes[row] < 0 else Is(Column(name), column.names[column.codes[row]])
    number = column.values[row]
    return Missing(name) if np.isnan(number) else Compare(Column(name), "=", as_written(number))


def facts_at(steps: Steps, row: int, names: Iterable[str] | None = None) -> tuple[Formula, ...]:
    """The state at a step, or some columns of it. Just the steps with that state meet all of these."""
    return tuple(fact_at(steps, name, row) for name in (steps.state if names is None else names))


def raw_states(steps: Steps) -> Labels:
    if len(steps.state) == 1:
        return steps.columns[steps.state[0]].as_labels()
    codes = groups.distinct((steps.columns[name] for name in steps.state), len(steps))
    rows = np.empty(int(codes.max()) + 1, np.int64)
    rows[codes] = np.arange(len(steps))

    def name(state: int) -> str:
        true = [fact for fact in facts_at(steps, int(rows[state])) if not isinstance(fact, Not)]
        return name_of(all_of(true)) if true else "no fluent is true"

    return Labels(codes, LazyNames(len(rows), name))


def alike(column: Cells, rows: Array | None, row: int) -> Array:
    """Of these steps, or of all, those at which a column is as it is at one step, even if that is missing."""
    cells = column if rows is None else column.take(rows)
    own = column.take(np.array([row]))
    if isinstance(cells, Numbers):
        value = own.as_numbers().values[0]
        is_same = np.isnan(cells.values) if np.isnan(value) else cells.values == value
    else:
        is_same = cells.as_labels().codes == own.as_labels().codes[0]
    return np.flatnonzero(is_same) if rows is None else rows[is_same]
