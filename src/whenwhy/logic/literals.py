"""Literals as whole numbers, for the code that handles thousands of them. Only this module knows how they are coded.

Variable `v` has the literals `2 * v` and `2 * v + 1`, so a literal can index a list or a set of bits.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def of(variable: int, is_true: bool = True) -> int:
    return 2 * variable if is_true else 2 * variable + 1


def variable(literal: int) -> int:
    return literal >> 1


def is_positive(literal: int) -> bool:
    return not literal & 1


def opposite(literal: int) -> int:
    return literal ^ 1


def signed(literal: int) -> int:
    """As DIMACS writes it: variables count from 1, and a false one is negative."""
    number = variable(literal) + 1
    return number if is_positive(literal) else -number


def positive_first(literal: int) -> tuple[bool, int]:
    """The order in which a conjunction reads best."""
    return not is_positive(literal), literal


def interleaved(true: NDArray[Any], false: NDArray[Any]) -> NDArray[Any]:
    """An entry for each literal, from two arrays with an entry for each variable."""
    return np.stack([true, false], axis=1).reshape(2 * len(true), *true.shape[1:])
