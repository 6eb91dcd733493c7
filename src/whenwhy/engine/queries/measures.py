"""A measure is a count or a statistic. Ranks and comparisons are built on either."""

from ...circuit.compiled import Compiled
from ...logic.queries import Count, Measure
from . import count, statistic
from .count import Counted
from .statistic import Measured


def measure(compiled: Compiled, query: Measure, in_ranges: bool = True) -> Counted | Measured:
    """`in_ranges` lets a breakdown by a number with many values use ranges of them."""
    if isinstance(query, Count):
        return count.evaluate(compiled, query, False, in_ranges)
    return statistic.evaluate(compiled, query, False, in_ranges)
