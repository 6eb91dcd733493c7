"""What parsing is told about a table, and what it gives back. This module does without Arrow."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...bits import Array
from ...log.columns import Cells, Flags, Numbers


class Context(NamedTuple):
    locate: Callable[[int], str]  # says where a row stands in the source
    notes: list[str]  # for the user, about what was decided
    has_decimal_commas: bool = False  # whether some column has a comma that can only be one
    actions: Array | None = None  # each row's, once they are known


class Parsed(NamedTuple):
    """One column, or one for each component of a vector or each name in a set."""

    parts: dict[str, Cells]
    is_time: bool = False
    is_set: bool = False


def data_row(row: int) -> str:
    return f"data row {row + 1:,}"


def from_numbers(values: Array) -> Flags | Numbers:
    """A column of nothing but 0 and 1 is true or false."""
    for some in (values[:64], values):  # the first few settle most columns
        true, missing = some == 1, np.isnan(some)
        if not (true | missing | (some == 0)).all():
            return Numbers(values)
    return replace(Flags.of(true, missing), spelling=("0", "1"))
