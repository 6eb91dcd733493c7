"""By how much one measure exceeds another."""

from ...circuit.compiled import Compiled
from ...logic.queries import Comparison, Gap
from . import comparison


def evaluate(compiled: Compiled, query: Gap, in_full: bool) -> comparison.Compared:
    return comparison.evaluate(compiled, Comparison(query.measure, ">", query.other), in_full)
