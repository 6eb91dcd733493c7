"""Whether one measure is above or below another, or a number."""

import operator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...bits import Array
from ...circuit.compiled import Compiled
from ...log.evaluation import episode_values, episodes_where, holds, values
from ...log.steps import Steps
from ...logic.queries import Comparison, Count, Measure, Order, Statistic
from ..extent import Extent
from ..statistics.chance import Chance, tasks_of
from ..statistics.searches import compare_numbers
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
    may_be_chance: bool = False  # one rate or mean differs between two groups, but by no more than chance allows


class Sides(NamedTuple):
    """For each step or episode."""

    in_one: Array
    numbers: Array
    among: Array  # in just one of the two groups, with a number


def evaluate(compiled: Compiled, query: Comparison, in_full: bool) -> Compared:
    one, other = measure(compiled, query.measure), None
    if isinstance(query.other, Count | Statistic):
        other = measure(compiled, query.other)
        bound = other.value
    else:
        bound = query.other
    if one.value is None or bound is None:
        return Compared(one.extent, None, one, other)
    compared = Compared(one.extent, bool(stands(one.value, query.order, bound)), one, other)
    steps = compiled.log.steps
    if (sides := _sides(steps, query)) is None:
        return compared
    may_be_chance = one.value != bound and _may_be_chance(steps, query.measure, sides)
    return compared._replace(holds_within_tasks=_within_tasks(steps, query.measure, sides), may_be_chance=may_be_chance)


def stands(numbers: Array | float, order: Order, bound: float) -> Array:
    """A sum's rounding decides nothing."""
    rounded = np.where(np.isclose(numbers, bound, rtol=1e-12, atol=0), bound, numbers)
    return np.asarray(_ORDERS[order](rounded, bound))


def _within_tasks(steps: Steps, asked: Measure, sides: Sides) -> bool | None:
    """Easy tasks may draw one behaviour and hard ones another, so that a difference says nothing of the behaviour."""
    tasks = tasks_of(steps) if asked.unit == "episodes" else None
    return None if tasks is None else compare_numbers(Chance(), *sides, tasks).beats()


def _may_be_chance(steps: Steps, asked: Measure, sides: Sides) -> bool:
    """Even for independent rows. Allowing for runs would overstate chance where the two sides come in pairs."""
    is_typical = asked.is_share if isinstance(asked, Count) else asked.function == "mean"
    if not is_typical or not sides.among.any():
        return False
    return not compare_numbers(Chance(weights=steps.weights), *sides).beats()


def _sides(steps: Steps, query: Comparison) -> Sides | None:
    """None unless the same thing is measured in two groups."""
    one, other = query.measure, query.other
    if not isinstance(other, Count | Statistic) or replace(other, scope=one.scope) != one:
        return None
    where, cells = (episodes_where, episode_values) if one.unit == "episodes" else (holds, values)
    numbers = where(steps, one.subject) * 1.0 if isinstance(one, Count) else cells(steps, one.term).as_numbers().values
    in_one = where(steps, one.scope)
    return Sides(in_one, numbers, (in_one != where(steps, other.scope)) & ~np.isnan(numbers))
