"""Conditions on the date of a step's timestamp."""

from datetime import date

from ...log.dates import has_times_of_day
from ...logic import formulas as f
from ...logic import terms as t
from ...logic.formulas import Formula
from ..interpreter import Meaning, guessed, unlikely
from ..periods import Period, named
from .builder import Builder
from .shapes import substituted

_NAMED = -12


class Dates(Builder):
    def in_period(self, period: Period) -> Formula:
        return period.test

    def before_period(self, period: Period) -> Formula:
        return _before(period.first)

    def through_period(self, period: Period) -> Formula:
        return _before(period.end)

    def since_period(self, period: Period) -> Formula:
        return f.And((f.Not(_before(period.first)),))

    def after_period(self, period: Period) -> Formula:
        return f.And((f.Not(_before(period.end)),))

    def until_period(self, period: Period) -> list[Meaning]:
        return guessed("I cannot tell whether that is included.", _before(period.end), _before(period.first))

    def between_periods(self, first: Period, last: Period) -> Formula | None:
        return _between(first.first, last.end) if first.first < last.first else None

    def in_either_period(self, one: Period, other: Period) -> Formula | None:
        return f.Or((one.test, other.test)) if one != other else None

    def date_of(self, term: t.Term, test: Formula) -> list[Meaning]:
        """In "submitted in March", the verb is sooner a column of dates than a way to say that it happened."""
        if self._column_of(term) is None:
            return []
        if self._column_of(term) == self.log.date_columns[0]:
            return unlikely(test, _NAMED)
        for period in [part for part in f.descendants(test) if isinstance(part, f.Is)]:
            _, first, end = named(period)
            test = substituted(test, period, _between(first, end))
        return unlikely(substituted(test, t.DATE, term), _NAMED)

    def date_before(self, one: t.Term, other: t.Term) -> Formula | None:
        """ "Paid before the due date". A moment is neither before nor after its own day."""
        first, second = self._column_of(one), self._column_of(other)
        if first is None or second is None or first == second or self._has_times(first) != self._has_times(second):
            return None
        return f.Relate(t.Column(first), "<", t.Column(second))

    def date_after(self, one: t.Term, other: t.Term) -> Formula | None:
        return self.date_before(other, one)

    def _has_times(self, column: str) -> bool:
        return has_times_of_day(self.steps.columns[column].as_numbers().values)

    def _column_of(self, term: t.Term) -> str | None:
        name = self.log.date_columns[0] if term == t.DATE else getattr(term, "name", None)
        return name if name in self.log.date_columns else None


def _before(day: date) -> Formula:
    return f.DatedBefore(t.DATE, day.isoformat())


def _between(first: date, end: date) -> Formula:
    return f.And((f.And((f.Not(_before(first)), _before(end))),))
