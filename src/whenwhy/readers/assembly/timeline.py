"""The rows that are steps, in order, and the episodes that they make up."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from ...bits import Array
from ...log.columns import Cells, Flags, Labels, Numbers
from ...log.steps import Episodes, Role
from ..cells import labels
from ..ordering import in_order
from ..roles.names import END_FLAGS, names_an_agent
from . import endings, episodes
from .casting import Casting
from .outcomes import Outcomes
from .rows import Rows


class Timeline:
    """A row with no action is no step, but it may still end its episode, and hold its last reward or its outcome."""

    def __init__(self, source: Rows, casting: Casting, is_step: Array, has_order: bool) -> None:
        self._notes = source.notes
        self._every_row, self._returns = casting.cells, source.table.returns
        if has_order:
            signals = _signals(source, casting)
        else:
            signals = episodes.Signals(Labels(np.zeros(len(is_step), np.int8), ["log"]))
        found = episodes.arrange(signals)
        source.notes += found.notes
        self._order, self._all_starts = found.order, found.starts
        # A row that has no action, names no episode and ends none may be one of totals.
        self._belongs = is_step if signals.episode is None else np.ones(len(is_step), bool)
        if signals.is_last is not None:
            self._belongs = self._belongs | signals.is_last

        self.rows, numbers, starts = found.order, found.numbers, found.starts  # `rows` is None if nothing moves
        self._has_steps = np.ones(len(found.names), bool)
        self._is_step = is_kept = in_order(is_step, found.order)
        if not is_step.all():
            lengths = np.add.reduceat(is_kept, starts[:-1], dtype=np.int64)
            numbers = (_counted(starts) if numbers is None else numbers)[is_kept]
            self.rows = np.flatnonzero(is_step) if found.order is None else found.order[is_kept]
            self._has_steps = lengths > 0
            starts = np.cumsum([0, *lengths[self._has_steps]])
        self.numbers = None
        if has_order and numbers is not None and not np.array_equal(numbers, _counted(starts)):
            self.numbers = np.clip(numbers, -(2**53), 2**53).astype(np.int64)

        self._first_rows = starts[:-1] if self.rows is None else self.rows[starts[:-1]]
        names = [name for name, has_steps in zip(found.names, self._has_steps, strict=True) if has_steps]
        marks = (signals.episode, signals.is_last, signals.is_first)
        are_marked = len(names) > 1 or any(mark is not None for mark in marks)
        self.episodes = Episodes(starts, names, signals.file.take(self._first_rows), are_marked)

    def with_outcomes(self, casting: Casting) -> tuple[Episodes, list[str]]:
        """The episodes, once all roles are known, and the column that says which of them succeed, if any."""
        columns: dict[str, Cells] = {}
        for name in casting.having(Role.REWARD, Role.SUCCESS, Role.FAILURE, Role.OUTCOME, *END_FLAGS):
            column = self._every_row[name]
            if casting.roles[name] is Role.REWARD and not self._belongs.all():
                column = Numbers(np.where(self._belongs, column.as_numbers().values, np.nan))
            columns[name] = column if self._order is None else column.take(self._order)
        if not self._is_step.all():
            casting.cells |= dict(self._folded(columns, casting))
        outcomes = Outcomes(columns, casting.roles, self._all_starts)
        ending, success, returns = outcomes.ending(), outcomes.success(), outcomes.returns()
        found = self.episodes
        if ending is not None:
            found = replace(found, ending=labels.in_use(ending.take(np.flatnonzero(self._has_steps))))
        if self._returns is not None:
            found = replace(found, returns=self._returns[self._first_rows])
        elif returns is not None:
            found = replace(found, returns=returns[self._has_steps])
        if success is None:
            return found, []
        return replace(found, success=success[1][self._has_steps]), [success[0]]

    def _folded(self, columns: Mapping[str, Cells], casting: Casting) -> Iterator[tuple[str, Cells]]:
        for name, column in columns.items():
            if casting.roles[name] is Role.REWARD:
                rewards = column.as_numbers().values
                if endings.are_on_arrival(rewards, self._is_step, self._all_starts):
                    self._notes.append(f"read each row's {name} as that of the action before it")
                    rewards = endings.moved_back(rewards, self._all_starts)
                yield name, endings.folded(Numbers(rewards), self._is_step, self._all_starts)
            elif isinstance(column, Flags):
                yield name, endings.folded(column, self._is_step, self._all_starts)


def _signals(source: Rows, casting: Casting) -> episodes.Signals:
    cells = casting.cells

    def numbers(role: Role) -> Array | None:
        return next((cells[name].as_numbers().values for name in casting.having(role)), None)

    def any_of(*wanted: Role) -> Array | None:
        flags = [cells[name].as_numbers().values == 1 for name in casting.having(*wanted)]
        return np.logical_or.reduce(flags) if flags else None

    return episodes.Signals(
        source.file,
        next((cells[name].as_labels() for name in casting.having(Role.EPISODE)), None),
        [cells[name].as_labels() for name in casting.having(Role.STREAM)],
        numbers(Role.STEP),
        numbers(Role.TIME),
        any_of(*END_FLAGS),
        any_of(Role.FIRST),
        [cells[name].as_labels() for name in cells if names_an_agent(name) and name not in casting.roles],
        source.is_partitioned,
        source.table.is_in_order,
    )


def _counted(starts: Array) -> Array:
    numbers: Array = np.arange(starts[-1]) - np.repeat(starts[:-1], np.diff(starts))
    return numbers
