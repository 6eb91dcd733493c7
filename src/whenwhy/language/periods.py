"""The days, months, quarters and years that a question names."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from ..log import dates
from ..logic import formulas as f
from ..logic import terms as t
from .words import ENGLISH

_MONTHS = ENGLISH["months"].lower()
_NUMBER_OF = {month[:3]: number for number, month in enumerate(_MONTHS.split(), 1)}
_MONTH = f"(?P<month>{'|'.join([*_MONTHS.split(), *_NUMBER_OF, 'sept'])})"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>(?:19|2\d)\d\d)"
_OF_YEAR = f"(?:(?:,| of)? {_YEAR})?"
_ORDINALS = ("first", "second", "third", "fourth")
_FORMS = [
    re.compile(rf"(?<![\w.-]){form}(?![\w-]|[.,]\d)", re.IGNORECASE)
    for form in (
        rf"{_YEAR}(?:-(?P<month>\d\d)(?:-(?P<day>\d\d))?)?",
        f"{_MONTH}(?: {_DAY})?{_OF_YEAR}",
        f"(?:the )?{_DAY} (?:of )?{_MONTH}{_OF_YEAR}",
        f"q(?P<quarter>[1-4]){_OF_YEAR}",
        f"{_YEAR}[- ]q(?P<quarter>[1-4])",
        f"the (?P<quarter>{'|'.join(_ORDINALS)}) quarter{_OF_YEAR}",
    )
]


class Period(NamedTuple):
    term: t.Builtin
    first: date
    end: date  # the day after its last

    @property
    def test(self) -> f.Is:
        return f.Is(self.term, dates.name_of(self.first, self.term.name))


def periods_in(text: str, first: date, last: date) -> Iterator[tuple[re.Match[str], Period]]:
    """In a log of these days, "March" is each March that it reaches, and a bare number is only one of its years."""
    for match in (match for form in _FORMS for match in form.finditer(text)):
        said = {part: words.lower() for part, words in match.groupdict().items() if words}
        years = [int(said["year"])] if "year" in said else range(first.year, last.year + 1)
        found = []
        for year in years:
            with suppress(ValueError):  # February 30
                found.append(_period(year, said))
        reached = [period for period in found if period.first <= last and period.end > first]
        yield from ((match, period) for period in (reached if said.keys() == {"year"} else reached or found))


def named(test: f.Is) -> Period:
    """The period that a test is of."""
    return next(period for _, period in periods_in(test.value, date.min, date.max) if period.test == test)


def _period(year: int, said: dict[str, str]) -> Period:
    if quarter := said.get("quarter"):
        earlier = int(quarter) - 1 if quarter.isdigit() else _ORDINALS.index(quarter)
        return _months(t.QUARTER, year, 3 * earlier + 1, 3)
    if "month" not in said:
        return _months(t.YEAR, year, 1, 12)
    month = _NUMBER_OF.get(said["month"][:3]) or int(said["month"])
    if "day" not in said:
        return _months(t.MONTH, year, month, 1)
    day = date(year, month, int(said["day"]))
    return Period(t.DATE, day, day + timedelta(days=1))


def _months(term: t.Builtin, year: int, month: int, count: int) -> Period:
    years, months = divmod(month - 1 + count, 12)
    return Period(term, date(year, month, 1), date(year + years, months + 1, 1))
