"""Tests of a term: against numbers with their units, categories, or another term."""

from typing import Any

import numpy as np

from ...errors import QuestionError
from ...log import evaluation
from ...log.columns import Flags, Labels, Numbers
from ...log.dates import EARLIEST_DATE
from ...log.steps import Role
from ...logic import formulas as f
from ...logic import terms as t
from ...logic.formulas import Formula
from ...logic.phrasing import number_text
from ...logic.queries import Order
from ..interpreter import Meaning, doubted, either, guessed, unlikely
from ..name_parts import core_of, is_measure
from ..scales import Scale
from ..units import UNITS, Unit, unit_of
from ..words import roots_in, roots_of, subwords
from .bounds import Bound, Bounds, Multiple, Numerals, Offset, Quantity, Test, Within, first_bound
from .clause import Clause
from .merit import by_merit
from .shapes import apart, compare, elapsed, first_time, is_deed, is_impossible, one_step, sometime, tidy

_REVERSED: dict[Order, Order] = {"<": ">", "<=": ">=", "=": "=", "!=": "!=", ">=": "<=", ">": "<"}
_OLDEST = 120  # a bare number up to this may be an age that the log lacks
_UNLIKE_UNITS = 3_600  # as an hour is to a second
_UNNAMED = 8  # the cost of a number whose column is not said


class Tests(Numerals):
    def priced(self, unit: Unit, number: float) -> list[Meaning]:
        """ "A $500 claim"."""
        return self.bare_bound(Bound("=", Quantity(number, unit))) if unit.dimension == "money" else []

    def of_amount(self, number: float, column: t.Term) -> list[Meaning]:
        """ "A 3-night booking"."""
        is_number = isinstance(column, t.Column) and self.log.kind_of(column) is Numbers
        return unlikely(f.Compare(column, "=", number), 6) if is_number else []

    def of_number(self, column: t.Term, number: float) -> list[Meaning]:
        """ "A grade 7 pupil"."""
        return [] if self.log.is_an_amount(column) else unlikely(self.of_amount(number, column), 6)

    def topic_measured(self, root: str, test: Test, scale: Scale) -> Formula | None:
        """ "An obstacle 2 m away"."""
        return self.measured(test, scale) if root in roots_in(getattr(scale.term, "name", "")) else None

    def test(self, term: t.Term, test: Test) -> Formula | list[Meaning] | None:
        formula = self.apply(term, test)
        if isinstance(test, Bound) and test.operand == "vague":
            return guessed("The log does not say what is high or low, so I tried its median.", formula)
        return formula

    def bound_first(self, test: Test, term: t.Term) -> Formula | list[Meaning] | None:
        if self.tells_time(term) and test == Bound("=", Quantity(1.0)):
            return None  # "one hour after" is not at hour 1
        return self.test(term, test) if self.log.kind_of(term) is Numbers and term != t.STEP else None

    def both_are(self, one: t.Term, other: t.Term, test: Test) -> Formula | None:
        first, second = self.apply(one, test), self.apply(other, test)
        return f.And((f.And((first, second)),)) if first and second and one != other else None

    def exceeds(self, higher: Clause, one: t.Term, other: t.Term) -> Formula | None:
        """ "More guests than seats"."""
        are_columns = isinstance(one, t.Column) and isinstance(other, t.Column) and not higher.has("merit")
        return self.apply(one, Bound(">" if higher.has("more") else "<", other)) if are_columns else None

    def as_many(self, order: Order, factor: float | None, one: t.Term, other: t.Term) -> Formula | None:
        """ "More than twice as many guests as seats"."""
        return self.apply(one, Bound(order, other if factor is None else Multiple(factor, other)))

    def are_equal(self, one: t.Term, other: t.Term) -> Formula | None:
        return self.apply(one, Bound("=", other))

    def other_value(self, value: Formula) -> Formula:
        return f.And((f.Not(value),))

    def is_late(self, test: Test) -> list[Meaning]:
        """ "More than 5 minutes late"."""
        return either(*(self.apply(t.Column(name), test) for name in self.log.about("delay", self.log.numeric)))

    def owned_by(self, owner: Formula) -> list[Meaning]:
        """In "are Ann's", the "'s" is no verb."""
        return unlikely(owner, -8)

    def flag_of(self, flag: Formula, number: float) -> list[Meaning]:
        """ "A reward of 1", where the rewards are 0 and 1, and so may the actions be."""
        return unlikely(flag if number else f.And((f.Not(flag),)), -12) if number in (0, 1) else []

    def either_trait(self, one: Formula, other: Formula) -> list[Meaning]:
        return [] if is_deed(one) or is_deed(other) else unlikely(f.Or((one, other)), 3)

    def still_some(self, root: str, term: t.Term) -> list[Meaning]:
        """ "With tests still failing", where the column is `failing_tests`."""
        return self.has_some(term) if root in roots_in(getattr(term, "name", "")) else []

    def in_magnitude(self, term: t.Term, test: Bound) -> Formula | None:
        number, unit = test.operand
        mirrored = Bound(_REVERSED[test.order], Quantity(-number, unit))
        return self.apply(term, Bounds("and" if test.order[0] == "<" else "or", (test, mirrored)))

    def bound_around(self, order: Order, term: t.Term, quantity: Quantity) -> Formula | None:
        return self.apply(term, Bound(order, quantity))

    def bound_before(self, order: Order, quantity: Quantity, term: t.Term) -> Formula | None:
        """ "Below a 2.5 GPA"."""
        return self.bound_around(order, term, quantity)

    def first_few(self, number: float, term: t.Term) -> Formula | None:
        """ "The first three waves", of a column that numbers them in each episode."""
        is_one_word = isinstance(term, t.Column) and len(core_of(subwords(term.name))) == 1
        if not is_one_word or self.log.is_an_amount(term) or not self.log.is_running_total(term):
            return None
        return compare(term, "<=", number) if self.log.range_of(term)[0] == 1 else None

    def from_on(self, term: t.Term, quantity: Quantity) -> list[Meaning]:
        """ "From age 60" is 60 or more, and "from state 3" is that state."""
        if self.log.kind_of(term) is Labels or self.log.has_episodes:
            return []
        return unlikely(self.apply(term, Bound(">=", quantity)), -8)

    def onwards(self, term: t.Term, quantity: Quantity) -> list[Meaning]:
        return unlikely(self.apply(term, Bound(">=", quantity)), -4)

    def reversed_test(self, quantity: Quantity, order: Order, term: t.Term) -> Formula | None:
        return self.apply(term, Bound(_REVERSED[order], quantity))

    def between_bounds(self, low: Quantity, first: Order, term: t.Term, second: Order, high: Quantity) -> Any:
        return self.apply(term, Bounds("and", (Bound(_REVERSED[first], low), Bound(second, high))))

    def stretch_of(self, term: t.Term, low: Quantity, again: t.Term | None, high: Quantity) -> list[Meaning]:
        """ "From state 0 to state 4" is sooner a move than a range."""
        tests = [self.apply(term, one.value) for one in self.between(low, high)]
        start, end = (self.apply(term, Bound("=", quantity)) for quantity in (low, high))
        if again and start and end and self.log.is_stepwise(term) and not self.tells_time(term):
            is_a_code = self.log.kind_of(term) is Labels
            tests = [one_step(start, self.next_step(end)), *([] if is_a_code else tests)]
        return unlikely(either(*tests), -8) if again in (None, term) else []

    def or_better(self, term: t.Term, quantity: Quantity, better: Clause) -> list[Meaning]:
        return by_merit(
            term, better.has("more"), lambda is_up: self.apply(term, Bound(">=" if is_up else "<=", quantity))
        )

    def or_later(self, term: t.Term, quantity: Quantity) -> Formula | None:
        only_rises = self.tells_time(term) or self.log.is_running_total(term)
        return self.apply(term, Bound(">=", quantity)) if only_rises else None

    def or_further(self, term: t.Term, quantity: Quantity, scale: Scale) -> Formula | None:
        """ "Depth 5 or deeper"."""
        return self.apply(term, Bound(">=" if scale.is_high else "<=", quantity)) if scale.term == term else None

    def amount_or_more(self, quantity: Quantity, term: t.Term, higher: Clause) -> Formula | list[Meaning] | None:
        bound = Bound(">=" if higher.has("more") else "<=", quantity)
        return None if higher.has("merit") else self.bound_first(bound, term)

    def away_from(self, test: Test, root: str) -> list[Meaning]:
        """ "Over 50 km from the station"."""
        distances = [name for name in self.log.about("distance", self.log.numeric) if root in roots_in(name)]
        return either(*(self.apply(t.Column(name), test) for name in distances))

    def both_traits(self, one: Formula, other: Formula) -> list[Meaning]:
        if is_deed(one) and is_deed(other) and self.log.has_episodes:
            return either(f.And((sometime(one), sometime(other))))
        is_plain = not is_deed(one) and not is_deed(other) and not is_impossible([one, other])
        return unlikely(f.And((one, other)), 1) if is_plain else []

    def two_events(self, one: Formula, other: Formula) -> list[Meaning]:
        """An episode with "a slip and a collision" may have them at different steps."""
        return unlikely(f.And((apart(one), apart(other))), -3)

    def out_of(self, flag: Formula) -> Formula | None:
        """ "Out of stock", where the flag is `in_stock`."""
        return _without_its("in", flag)

    def off(self, flag: Formula) -> Formula | None:
        return _without_its("on", flag)

    def has_any(self, term: t.Term) -> Formula | None:
        """ "Calls that collected anything"."""
        return compare(term, ">", 0.0) if self.log.adds_up(term) and self.log.range_of(term)[0] == 0 else None

    def has_zero(self, term: t.Term) -> Formula | None:
        return self.has_any(term) and f.Compare(term, "=", 0.0)

    def so_far_or_further(self, quantity: Quantity, scale: Scale) -> Formula | None:
        """ "50 m or deeper"."""
        return self.or_further(scale.term, quantity, scale) if isinstance(scale.term, t.Column) else None

    def counted_test(self, term: t.Term, test: Test) -> list[Meaning]:
        """ "Reported at least 3 times"."""
        return unlikely(self.apply(term, test), 1) if self.log.is_count(term) else []

    def lasts(self, test: Test, clock: t.Clock) -> Formula | None:
        is_single = (
            isinstance(test, Bound) and test.operand == Quantity(1.0) and test.order == ">="
        )  # "at least one row"
        return self.apply(t.Length(clock), test) if self.log.has_episodes and not is_single else None

    def lasts_until(self, test: Test, clock: t.Clock, event: Formula) -> list[Meaning]:
        """To "take over a day to assign" is not to last so long in all."""
        is_late = self.apply(elapsed(clock), test) if self.log.is_stepwise(event) else None
        return unlikely(is_late and one_step(first_time(event), is_late), -8)

    def lasts_at_least(self, quantity: Quantity, clock: t.Clock) -> Formula | None:
        return self.lasts(Bound(">=", quantity), clock)

    def lasts_at_most(self, quantity: Quantity, clock: t.Clock) -> Formula | None:
        return self.lasts(Bound("<=", quantity), clock)

    def so_many_steps(self, test: Test, restriction: Formula) -> list[Meaning]:
        """ "More than five steps with a warning"."""
        is_stepwise = self.log.is_stepwise(restriction)
        return unlikely(self.apply(t.Times(restriction), test), -12) if is_stepwise else []

    def occurs_times(self, test: Test, quality: Formula) -> Formula | None:
        """ "More than three refunds" are in one episode."""
        is_countable = is_deed(quality) or isinstance(quality, f.Flag)
        if not is_countable or not self.log.has_episodes or self.log.is_about_episodes(quality):
            return None
        is_reward = isinstance(quality, f.Flag) and self.steps.roles.get(quality.column) is Role.REWARD
        if is_reward and test == Bound("=", Quantity(0.0)):  # "zero reward" is an amount, though rewards be 0 or 1
            return f.Not(quality)
        return self.apply(t.Times(quality), test)

    def more_than(self, scale: Scale, quantity: Quantity, clock: t.Clock | None) -> Formula | list[Meaning] | None:
        if not clock and (times := self.further_than(scale, quantity)):  # a call that "takes longer than 5 seconds"
            return self.bare_bound(times[0].value)
        if clock and not isinstance(scale.term, t.Length):
            return None
        return self.apply(t.Length(clock) if clock else scale.term, Bound(">" if scale.is_high else "<", quantity))

    def more_than_centre(self, scale: Scale, centre: str) -> Formula | None:
        return self.apply(scale.term, Bound(">" if scale.is_high else "<", centre))

    def against_centre(self, order: Order, centre: str, term: t.Term) -> Bound | None:
        """ "Above the average speed" is the log's average."""
        atom = f.unsigned(tidy(self.apply(term, Bound("=", centre)) or f.TRUE))
        return Bound(order, Quantity(atom.value)) if isinstance(atom, f.Compare) else None

    def against_kin(self, order: Order, limit: t.Term) -> list[Meaning]:
        """What is "over the speed limit" is the speed."""
        kin = self._kin(limit)
        tests = either(*(self.apply(t.Column(name), Bound(order, limit)) for name in kin or self._alike(limit)))
        return unlikely(tests, _UNNAMED) if kin else guessed("I cannot tell which column is held to that.", tests)

    def over_by(self, test: Test, limit: t.Term) -> list[Meaning]:
        """ "More than 3 km/h over the limit"."""
        if not isinstance(test, Bound):
            return []
        bound = Bound(test.order, Offset(test.operand, limit))
        return either(*(self.apply(t.Column(name), bound) for name in self._kin(limit)))

    def near_to(self, margin: Quantity, target: t.Term) -> list[Meaning]:
        """ "Within 2 degrees of the setpoint" does not say what is."""
        names = self._kin(target) or self._alike(target) or self.log.numeric[:3]
        tests = (self.apply(t.Column(name), self.near(margin, target)) for name in names if t.Column(name) != target)
        return doubted("I cannot tell which column is to be so near.", *tests)

    def _alike(self, term: t.Term) -> list[str]:
        """A few other columns in its unit."""
        unit = unit_of(term.name) if isinstance(term, t.Column) else None
        return [name for name in self.log.numeric if unit and unit_of(name) == unit and t.Column(name) != term][:3]

    def _kin(self, limit: t.Term) -> list[str]:
        """The columns that a limit's first words name, as `monthly_income` for `income_limit`."""
        if not isinstance(limit, t.Column):
            return []
        words, others = core_of(subwords(limit.name)), [name for name in self.log.numeric if name != limit.name]
        kin = [name for name in others if set(core_of(subwords(name))) < set(words)]
        return kin or [name for name in others if core_of(subwords(name))[-1] in words[:-1]]

    def off_centre(self, order: Order, centre: str, term: t.Term) -> Formula | None:
        return self.apply(term, Bound(order, centre))

    def measured(self, test: Test, scale: Scale) -> Formula | None:
        """ "30 years old", "2 m away"."""
        return self.apply(scale.term, test) if scale.is_high and isinstance(scale.term, t.Column) else None

    def bare_bound(self, test: Test) -> list[Meaning]:
        """ "Over $5,000" is about the one column of money, and "under 25" about an age. Anything else is a guess."""
        first = first_bound(test)
        number, unit = first.operand
        numeric = self.log.numeric
        if unit and unit.dimension == "time" and first.order == "=" and number == 1:
            return []  # "40,000 a year"
        if unit is None and first.order == "=" and not self.log.about("age", numeric):
            return []
        if unit is None:
            fitting = [name for name in numeric[:50] if _within(number, self.log.range_of(t.Column(name)))]
            ages = self.log.about("age", [name for name in fitting if unit_of(name) in (None, UNITS["years"])])
            columns = ages or self.log.about("amount", fitting) or fitting
            is_sure = first.order != "=" and bool(ages or (number > _OLDEST and self.log.about("amount", fitting)))
        else:
            columns = [name for name in numeric if (own := unit_of(name)) and own.dimension == unit.dimension]
            if unit.dimension == "length":  # `dist_to_goal` does not say that it is in metres
                columns += self.log.about("distance", numeric) if columns else []
            if unit.dimension == "time":  # "2 seconds" is not about `days_open`
                columns = [name for name in columns if _is_of_like_size(unit, unit_of(name))] or columns
            if unit.dimension == "money":
                columns = self.log.money
                amounts = [name for name in columns if core_of(subwords(name)) == roots_of(["amount"])]
                columns = amounts or columns
            if unit == UNITS["years"]:
                columns = [name for name in self.log.about("age", numeric) if not unit_of(name)] or columns
            is_sure = True
        tests = [self.apply(t.Column(name), test) for name in dict.fromkeys(columns[:3])]
        if is_sure and len(tests) == 1:
            return unlikely(tests[0], _UNNAMED)
        return guessed(f"I cannot tell which column {number_text(number)} is about.", *tests)

    def missing(self, term: t.Term) -> Formula | None:
        return self.apply(term, Bound("=", "missing"))

    def has_some(self, term: t.Term) -> list[Meaning]:
        if (none := self.absence(term)) and self.log.kind_of(term) is Labels:
            return unlikely(f.And((f.Not(none),)), 6)
        name = term.name if isinstance(term, t.Column) else ""
        is_a_sum = name in self.log.money and self.log.range_of(term)[0] == 0  # "a scholarship"
        return (
            unlikely(compare(term, ">", 0.0), 6)
            if is_a_sum or (self.log.is_count(term) and not is_measure(name))
            else []
        )

    def has_none(self, term: t.Term) -> list[Meaning]:
        """An episode with "no clicks" has none at any step. One with "no fuel" may only have run out."""
        is_a_presence = self.log.kind_of(term) is Labels or isinstance(self.absence(term), f.Missing)
        if is_a_presence and self.log.is_stepwise(term) and (none := self.absence(term)):
            return either(f.Not(f.And((f.Not(none),))))
        if not self.log.has_episodes or not self.log.is_count(term):
            return either(self.absence(term))
        return either(None if self.log.adds_up(term) else self.absence(term), f.Not(compare(term, ">", 0.0)))

    def absence(self, term: t.Term) -> Formula | None:
        cells = self.steps.columns[term.name] if isinstance(term, t.Column) else None
        for name in cells.names if isinstance(cells, Labels) else ():
            if name.lower() in ("none", "nothing"):
                return f.Is(term, name)
        if self.log.is_count(term):
            return f.Compare(term, "=", 0.0)
        return self.missing(term) if cells is not None and cells.missing is not None else None

    def apply(self, term: t.Term, test: Test) -> Formula | None:
        if isinstance(test, Bounds):
            parts = tuple(formula for part in test.parts if (formula := self.apply(term, part)) is not None)
            if len(parts) < len(test.parts):
                return None
            joined = f.And((f.And(parts),)) if test.join == "and" else f.Or(parts)
            return f.And((f.Not(joined),)) if test.join == "nor" else joined
        if isinstance(test, Within) and self.log.kind_of(term) is Numbers and self.log.range_of(term)[0] < 0:
            return self.in_magnitude(term, Bound(*test))
        order, operand = test
        kind = self.log.kind_of(term)
        match operand:
            case Quantity():
                return self._against_number(term, order, operand)
            case "mean" | "median" | "vague" if kind is Numbers:
                values = (
                    evaluation.episode_values if evaluation.is_about_episodes(self.steps, term) else evaluation.values
                )
                numbers = values(self.steps, term).as_numbers().values
                centre = np.nanmean(numbers) if operand == "mean" else np.nanmedian(numbers)
                return compare(term, order, float(f"{centre:.3g}" if operand == "vague" else f"{centre:.7g}"))
            case "previous" if (kind is Numbers or order in ("=", "!=")) and self.log.has_episodes:
                return compare(term, order, t.Shifted(term, -1))
            case Multiple(factor, other):
                return self._against_column(term, order, factor, other, 0.0)
            case Offset(margin, other):
                return self._against_column(term, order, 1.0, other, self.in_own_unit(term, margin))
            case "missing" if isinstance(term, t.Column) and kind is not Flags:
                return f.Missing(term.name)
            case f.Is(own, value) if own == (term.term if isinstance(term, t.Shifted) else term):
                return f.Is(term, value)
            case f.Do() if term == t.ACTION or (isinstance(term, t.Shifted) and term.term == t.ACTION):
                if isinstance(term, t.Shifted):
                    operand = f.Timed("next" if term.offset > 0 else "previous", operand)
                return operand if order == "=" else f.Not(operand)
            case _ if isinstance(operand, t.Term) and operand != term and self.log.kind_of(operand) is kind:
                return compare(term, order, operand) if kind is not Labels or order in ("=", "!=") else None
        return None

    def _against_column(
        self, term: t.Term, order: Order, factor: float, other: t.Term, margin: float | None
    ) -> Formula | None:
        if margin is None or not isinstance(term, t.Column) or not isinstance(other, t.Column):
            return None
        difference = t.Linear(((1.0, term.name), (-factor, other.name)))
        return compare(difference, order, margin) if {term.name, other.name} <= {*self.log.numeric} else None

    def _against_number(self, term: t.Term, order: Order, quantity: Quantity) -> Formula | None:
        number = self.in_own_unit(term, quantity)
        if number is None or self.log.kind_of(term) is Flags:
            return None
        is_a_date = term in t.PERIODS or (number < EARLIEST_DATE and getattr(term, "name", "") in self.log.date_columns)
        if is_a_date:
            return None
        if term == t.STEP and order == "=":
            self.log.require_step(f.Compare(t.STEP, "=", number))
        if self.log.kind_of(term) is Labels:
            term = t.Column("state") if term == t.STATE and "state" in self.steps.columns else term
            labels, text = evaluation.values(self.steps, term), number_text(number)
            if term == t.STATE or (order == "=" and term in (t.ACTION, t.EPISODE, t.Shifted(t.ACTION, -1))):
                return None  # these are named, and so have rules of their own
            if isinstance(labels, Labels) and order in ("=", "!=") and text in labels.index:
                return f.Is(term, text) if order == "=" else f.And((f.Not(f.Is(term, text)),))
            is_shared = term == t.EPISODE and evaluation.shared_episode_numbers(self.steps)
            if isinstance(labels, Labels) and not labels.names[0].lstrip("-")[:1].isdigit() and not is_shared:
                return None
        return compare(term, order, number)

    def in_own_unit(self, term: t.Term, quantity: Quantity) -> float | None:
        number, unit = quantity
        if isinstance(term, t.Column) and subwords(term.name)[-1:] in (["k"], ["thousands"]) and abs(number) >= 1_000:
            return number / 1_000 if self.log.range_of(term)[1] < abs(number) else number
        if unit is None:
            return number
        if isinstance(term, t.Over | t.Shifted):
            return self.in_own_unit(term.term, quantity)
        if not isinstance(term, t.Column):
            is_timed = isinstance(term, t.Length | t.Since) and term.clock != "steps" and unit.dimension == "time"
            return number * unit.size / UNITS[term.clock].size if is_timed else None  # type: ignore[union-attr]
        if own := unit_of(term.name):
            return float(f"{number * unit.size / own.size:.12g}") if unit.converts_to(own) else None
        if unit.dimension != "share":
            is_an_age = "age" in subwords(term.name) and unit != UNITS["years"]
            return None if unit.dimension == "time" and (is_an_age or term.name in self.log.money) else number
        lowest, highest = self.log.range_of(term)
        if max(-lowest, highest) <= 1.5:
            return float(f"{number / 100:.12g}")
        if 10 < highest <= 100:
            return number
        raise QuestionError(f"{term.name} is no percentage: it runs from {lowest:g} to {highest:g}.")


def _without_its(preposition: str, flag: Formula) -> Formula | None:
    return f.And((f.Not(flag),)) if isinstance(flag, f.Flag) and subwords(flag.column)[0] == preposition else None


def _is_of_like_size(one: Unit, other: Unit | None) -> bool:
    return other is not None and max(one.size / other.size, other.size / one.size) <= _UNLIKE_UNITS


def _within(number: float, limits: tuple[float, float]) -> bool:
    return limits[0] <= number <= limits[1]
