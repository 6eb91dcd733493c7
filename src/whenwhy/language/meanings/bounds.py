"""Numbers with their units, and the bounds that they set, before it is known on what."""

import math
from typing import Any, NamedTuple

from ...logic import formulas as f
from ...logic import terms as t
from ...logic.queries import Order
from ..interpreter import Meaning, either, unlikely
from ..scales import Scale
from ..units import Unit
from .builder import Builder


class Quantity(NamedTuple):
    number: float
    unit: Unit | None = None


class Multiple(NamedTuple):
    factor: float
    term: t.Term


class Offset(NamedTuple):
    margin: Quantity
    term: t.Term


class Bound(NamedTuple):
    order: Order
    operand: Any  # a Quantity, a Multiple, an Offset, a term, an Is, a Do, or a word such as "mean" or "missing"


class Reaching(Bound):
    """Which way it points depends on whether the term rises or falls."""


class Crossing(Bound):
    """ "Drops below": the times that it does so are not all the steps that follow."""


class Within(Bound):
    """It holds on both sides of zero, if the term has two."""


class Bounds(NamedTuple):
    join: str  # "and", "or" or "nor"
    parts: tuple["Bound | Bounds", ...]


Test = Bound | Bounds


class Numerals(Builder):
    def quantity(self, number: float, unit: Unit | None) -> Quantity | None:
        return Quantity(number, unit) if math.isfinite(number) else None

    def money(self, unit: Unit, number: float) -> Quantity | None:
        return self.quantity(number, unit) if unit.dimension == "money" else None

    def negative_money(self, unit: Unit, number: float) -> Quantity | None:
        return self.money(unit, -number)

    def one_unit(self, unit: Unit) -> Quantity | None:
        return Quantity(1.0, unit) if unit.dimension in ("time", "length", "mass", "volume") else None

    def half_unit(self, unit: Unit) -> Quantity | None:
        return self.one_unit(unit) and Quantity(0.5, unit)

    def further_than(self, scale: Scale, quantity: Quantity) -> list[Meaning]:
        """ "Waited longer than 5 minutes". The unit says that it is a time, whatever the column."""
        is_time = isinstance(scale.term, t.Length) and quantity.unit and quantity.unit.dimension == "time"
        return unlikely(Bound(">" if scale.is_high else "<", quantity), 1) if is_time else []

    def minus(self, number: float) -> float:
        return -number

    def thousands(self, number: float) -> float:
        return round(number * 1e3, 9)

    def millions(self, number: float) -> float:
        return round(number * 1e6, 6)

    def percentage(self, number: float) -> Quantity:
        return Quantity(number / 100)

    def bound(self, order: Order, operand: object) -> Bound:
        return Bound(order, operand)

    def against_previous(self, order: Order) -> list[Meaning]:
        """ "The step before" is not the step's number."""
        return unlikely(Bound(order, "previous"), -8)

    def multiple_bound(self, order: Order, factor: float, term: t.Term) -> Bound:
        return Bound(order, Multiple(factor, term))

    def near(self, margin: Quantity, term: t.Term) -> Bounds:
        below = margin._replace(number=-margin.number)
        return Bounds("and", (Bound(">=", Offset(below, term)), Bound("<=", Offset(margin, term))))

    def crossing(self, bound: Bound) -> Bound:
        return Crossing(*bound)

    def within_of_zero(self, margin: Quantity) -> list[Meaning]:
        return unlikely(Within("<=", margin), -1)

    def strictly_between(self, low: Quantity, high: Quantity) -> list[Meaning]:
        inside = [meaning.value.parts for meaning in self.between(low, high) if meaning.value.join == "and"]
        return either(*(Bounds("and", (Bound(">", one.operand), Bound("<", other.operand))) for one, other in inside))

    def equal_to(self, operand: object) -> Bound:
        return Bound("=", operand)

    def reaches(self, quantity: Quantity) -> Bound:
        """A level reaches zero from above, and any other from below."""
        return Reaching(">=" if quantity.number > 0 else "<=", quantity)

    def moves_to(self, quantity: Quantity) -> list[Meaning]:
        """ "Goes up to 700" is not "up to 700"."""
        return unlikely(Bound("=", quantity), -1)

    def not_equal_to(self, operand: object) -> Bound:
        return Bound("!=", operand)

    def at_least(self, quantity: Quantity) -> Bound:
        return Bound(">=", quantity)

    def at_most(self, quantity: Quantity) -> Bound:
        return Bound("<=", quantity)

    def closer_than(self, quantity: Quantity) -> list[Meaning]:
        return self.so_far_away(Bound("<", quantity))

    def farther_than(self, quantity: Quantity) -> list[Meaning]:
        return self.so_far_away(Bound(">", quantity))

    def so_far_away(self, bound: Bound) -> list[Meaning]:
        """Only a length is a distance, whatever its column is called."""
        unit = bound.operand.unit
        return unlikely(bound, 4) if unit and unit.dimension == "length" else []

    def between(self, first: Quantity, second: Quantity) -> list[Meaning]:
        """ "From 22 to 4" may go round the clock."""
        start, end = (Quantity(one.number, one.unit or first.unit or second.unit) for one in (first, second))
        low, high = sorted((start, end), key=_size)
        inside = Bounds("and", (Bound(">=", low), Bound("<=", high)))
        if low == start or not self.log.calendar or not 0 <= low.number <= high.number <= 24:
            return either(inside)
        return either(Bounds("or", (Bound(">=", start), Bound("<=", end))), inside)

    def both_bounds(self, one: Test, other: Test) -> Bounds:
        return Bounds("and", (one, other))

    def either_bound(self, one: Test, other: Test) -> Bounds:
        return Bounds("or", (*one.parts, other) if isinstance(one, Bounds) else (one, other))

    def either_label(self, one: Test, other: Bound) -> Bounds | None:
        first = first_bound(one)
        if isinstance(first.operand, f.Is) and isinstance(other.operand, f.Is):
            return self.either_bound(one, other) if first.operand.term == other.operand.term else None
        return self.either_bound(one, other)

    def unequal(self, test: Test) -> Bounds:
        return Bounds("nor", test.parts if isinstance(test, Bounds) and test.join == "or" else (test,))

    def neither_label(self, one: Bound, other: Bound) -> Bounds:
        return Bounds("nor", (one, other))


def first_bound(test: Test) -> Bound:
    return test if isinstance(test, Bound) else first_bound(test.parts[0])


def _size(quantity: Quantity) -> float:
    return quantity.number * (quantity.unit.size if quantity.unit else 1)
