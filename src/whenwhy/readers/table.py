"""What every reader gives: named columns, and what the format itself says they are."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..bits import Array
from ..log.steps import Role


class Table(NamedTuple):
    """One row for each step. A column is `Cells` if the reader knows its kind, or else an Arrow array to be parsed."""

    columns: Mapping[str, Any]
    roles: Mapping[str, Role] = {}  # those that the format settles. The rest are found from names and content.
    unused_actions: Sequence[str] = ()
    is_in_order: bool = False  # whether the reader has already put each episode's rows together and in order
    batch_starts: Array | None = None  # as in `Steps`; only with `is_in_order`
    returns: Array | None = None  # for each row, its episode's return, where that is no sum over steps
    left_out: Mapping[str, str] = {}  # what could not be read at all, and why
    dropped: Mapping[str, int] = {}  # rows that are no step, by the reason
    notes: Sequence[str] = ()
