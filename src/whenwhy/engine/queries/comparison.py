"""Whether one measure is above or below another, or a number."""

import math
import operator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...circuit.compiled import Compiled
from ...log.evaluation import episode_values, episodes_where
from ...log.steps import Role
from ...logic.queries import Comparison, Count, Statistic
from ..extent import Extent
from .count import Counted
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
    holds_within_tasks: bool | None = None  # for two groups of episodes that share tasks, whether they still differ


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
    return Compared(one.extent, bool(_ORDERS[query.order](value, bound)), one, other, _within_tasks(compiled, query))


def _within_tasks(compiled: Compiled, query: Comparison) -> bool | None:
    """Easy tasks may draw one behaviour and hard ones another, so that a difference says nothing of the behaviour."""
    steps, one, other = compiled.log.steps, query.measure, query.other
    if not steps.having_role(Role.TASK) or one.unit != "episodes" or not isinstance(other, Count | Statistic):
        return None
    from ..statistics.chance import Chance, tasks_of
    from ..statistics.searches import compare_numbers

    if replace(other, scope=one.scope) != one or (tasks := tasks_of(steps)) is None:
        return None
    if isinstance(one, Count):
        numbers = episodes_where(steps, one.subject).astype(float)
    else:
        numbers = episode_values(steps, one.term).as_numbers().values
    in_one, in_other = episodes_where(steps, one.scope), episodes_where(steps, other.scope)
    return compare_numbers(Chance(), in_one, numbers, (in_one != in_other) & ~np.isnan(numbers), tasks).beats()
