"""Whether one measure is above or below another, or a number."""

import math
import operator
from typing import NamedTuple

from ..circuit.compiled import Compiled
from ..logic.queries import Comparison, Count, Statistic
from .count import Counted
from .inquiry import Extent
from .measures import measure
from .statistic import Measured

_ORDERS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


class Compared(NamedTuple):
    extent: Extent
    verdict: bool | None  # None if a side has no value
    one: Counted | Measured
    other: Counted | Measured | None  # None against a number


def evaluate(compiled: Compiled, query: Comparison, in_full: bool) -> Compared:
    one, other = measure(compiled, query.measure), None
    if isinstance(query.other, Count | Statistic):
        other = measure(compiled, query.other)
        bound = other.value
    else:
        bound = query.other
    if one.value is None or bound is None:
        return Compared(one.extent, None, one, other)
    value = bound if math.isclose(one.value, bound, rel_tol=1e-12) else one.value  # a sum's rounding decides nothing
    return Compared(one.extent, bool(_ORDERS[query.order](value, bound)), one, other)
