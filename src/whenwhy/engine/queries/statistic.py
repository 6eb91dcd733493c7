"""Means, medians, totals and extremes."""

from typing import NamedTuple

import numpy as np

from ...bits import Array
from ...circuit.compiled import Compiled
from ...errors import QuestionError
from ...log import groups
from ...log.columns import Labels, Numbers, as_written
from ...log.evaluation import countable, values
from ...log.steps import Role, Steps
from ...logic.formulas import TRUE
from ...logic.queries import Statistic
from ...logic.terms import Column, Term
from .. import breakdown
from ..breakdown import Breakdown
from ..counting import weights_at
from ..extent import Extent
from ..inquiry import Inquiry
from ..witnesses import Place, places


class Measured(NamedTuple):
    extent: Extent
    value: float | None  # None for a breakdown, or if no value is known in the scope
    groups: Breakdown | None
    size: int = 0  # the steps or episodes that have a value
    bounds: tuple[float, float] = (0, 0)
    extreme: Place | None = None  # where the lowest or the highest first occurs


def evaluate(compiled: Compiled, query: Statistic, in_full: bool, in_ranges: bool = True) -> Measured:
    inquiry = Inquiry(compiled, TRUE, query.scope, query.unit)
    cells, among = breakdown.observations(inquiry, query.term)
    numbers = Numbers(countable(cells, query.function)) if not isinstance(cells, Numbers) else cells
    if isinstance(cells, Labels) and np.isnan(numbers.values[cells.codes >= 0]).any():
        raise QuestionError(f"That is a category, not a number, so it has no {query.function}.")
    rows = breakdown.present(among, numbers)
    known = numbers.values[rows]
    if not len(known):
        return Measured(inquiry.extent, None, None)
    if query.by is not None:
        return Measured(inquiry.extent, None, _groups(inquiry, query, query.by, numbers, among, in_ranges))
    weights = _weights(inquiry.steps, query.term, rows)
    value = as_written(groups.overall(query.function, known, weights))
    if np.isnan(value):
        return Measured(inquiry.extent, None, None)
    size = len(known) if weights is None else int(weights.sum())
    extreme = None
    if query.function in ("lowest", "highest"):
        at = np.arange(len(numbers.values))[rows][[known.argmin() if query.function == "lowest" else known.argmax()]]
        at = at if query.unit == "steps" else breakdown.representatives(inquiry)[at]
        extreme = next(iter(places(inquiry.steps, at)), None)
    bounds = as_written(known.min()), as_written(known.max())
    return Measured(inquiry.extent, value, None, size, bounds, extreme)


def _weights(steps: Steps, term: Term, rows: Array | slice) -> Array | None:
    """A row's count says how often its other cells recur, but is not itself repeated."""
    is_the_count = isinstance(term, Column) and steps.roles[term.name] is Role.COUNT
    return None if is_the_count else weights_at(steps, rows)


def _groups(
    inquiry: Inquiry, query: Statistic, by: Term, numbers: Numbers, among: Array | None, in_ranges: bool
) -> Breakdown:
    labels = breakdown.labels_of(inquiry.steps, by, in_ranges)
    if query.unit == "episodes":
        firsts = breakdown.representatives_in_groups(inquiry, labels)
        numbers = Numbers(countable(values(inquiry.steps, query.term).take(firsts), query.function))
        labels, among = labels.take(firsts), None
    rows = breakdown.present(among, numbers, labels)
    kept = Labels(labels.codes[rows], labels.names)
    weights = _weights(inquiry.steps, query.term, rows)
    sizes = groups.sums(kept, weights).astype(np.int64)
    results = groups.aggregate(query.function, numbers.values[rows], kept, weights, sizes)
    return breakdown.occurring(labels.names, results, sizes * ~np.isnan(results))
