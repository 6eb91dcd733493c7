"""What every reader gives: named columns, and what the format itself says they are."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ..bits import Array
from ..log.columns import Flags, Labels, Numbers
from ..log.steps import Role

# A reader gives these names to columns that the log itself has no name for. They serve their role and are not kept.
ACTION, EPISODE, STREAM = "(action)", "(episode)", "(environment)"


class Table(NamedTuple):
    """One row for each step.

    A column is `Cells` if the reader knows its kind, or else an Arrow array, a NumPy array or a list, to be parsed.
    """

    columns: Mapping[str, Any]
    roles: Mapping[str, Role] = {}  # those that the format settles. The rest are found from names and content.
    unused_actions: Sequence[str] = ()
    is_in_order: bool = False  # whether the reader has already put each episode's rows together and in order
    batch_starts: Array | None = None  # as in `Steps`; only with `is_in_order`
    returns: Array | None = None  # for each row, its episode's return, where that is no sum over steps
    left_out: Mapping[str, str] = {}  # what could not be read at all, and why
    dropped: Mapping[str, int] = {}  # rows that are no step, by the reason
    notes: Sequence[str] = ()
    has_history: bool = False  # whether what was done earlier in the episode is part of the state
    dialogues: Sequence[Any] = ()  # the conversations that the rows stand for
    # For a format whose columns depend on the whole log. It keeps the rows as they are.
    join: "Callable[[Sequence[Table]], Table] | None" = None
    is_partition: bool = False  # whether its folder has the log's rows with some value, such as `wet=1`
    has_fixed_columns: bool = False  # whether a header lists them, so that the log's other files must have the same
    lists_fluents: bool = False  # whether states are sets of true fluents, so that one it never names is false

    @property
    def size(self) -> int:
        return next(map(size_of, self.columns.values()), 0)


def size_of(column: Any) -> int:
    match column:
        case Flags():
            return column.size
        case Numbers():
            return len(column.values)
        case Labels():
            return len(column.codes)
    return len(column)
