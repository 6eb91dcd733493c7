"""Where timestamps fall in the calendar, in UTC."""

import re
from datetime import date, datetime, timedelta

import numpy as np

from ..bits import Array
from ..logic.terms import Column
from .columns import Labels, LazyNames, Numbers
from .steps import Role, Steps

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_EPOCH, _SECONDS_A_DAY = date(1970, 1, 1), 86_400
EARLIEST_DATE = 1e8  # in seconds since 1970. A smaller time may be that since the episode began.
LATEST_DATE = 1e10  # a larger time is not in seconds
_NAMED_AS_A_DATE = re.compile(r"date|time|[_ ](at|on)$", re.IGNORECASE)


def name_of(day: date, period: str) -> str:
    """Of the weekday, date, month, quarter or year that a day is in."""
    return {
        "weekday": WEEKDAYS[day.weekday()],
        "date": day.isoformat(),
        "month": day.isoformat()[:7],
        "quarter": f"{day.year}-Q{(day.month + 2) // 3}",
        "year": str(day.year),
    }[period]


def day_of(seconds: float) -> date:
    return _EPOCH + timedelta(days=seconds // _SECONDS_A_DAY)


def holds_dates(steps: Steps, term: object) -> bool:
    """Whether it is a column of timestamps, which are kept as seconds but are no numbers to a reader."""
    if not isinstance(term, Column):
        return False
    cells, role = steps.columns[term.name], steps.roles[term.name]
    is_a_time = role is Role.TIME or (role is Role.BOOKKEEPING and _NAMED_AS_A_DATE.search(term.name) is not None)
    return is_a_time and isinstance(cells, Numbers) and EARLIEST_DATE < np.fmin.reduce(cells.values) < LATEST_DATE


def moment(seconds: float) -> str:
    """As in "2025-03-01 14:05:00", or without the time at midnight."""
    return str(datetime(1970, 1, 1) + timedelta(seconds=min(float(seconds), LATEST_DATE))).removesuffix(" 00:00:00")


def as_moments(seconds: Labels) -> Labels:
    return Labels(seconds.codes, LazyNames(len(seconds.names), lambda at: moment(float(seconds.names[at]))))


def seconds_at(day: str) -> int:
    return (date.fromisoformat(day) - _EPOCH).days * _SECONDS_A_DAY


def has_times_of_day(seconds: Array) -> bool:
    return bool((seconds % _SECONDS_A_DAY > 0).any())


def periods(seconds: Array, period: str) -> Labels:
    days = Numbers(seconds // _SECONDS_A_DAY).as_labels()
    own = [name_of(day_of(float(day) * _SECONDS_A_DAY), period) for day in days.names]
    names = sorted(set(own), key=WEEKDAYS.index if period == "weekday" else None)
    codes = {name: code for code, name in enumerate(names)}
    return Labels(np.array([*map(codes.get, own), -1], np.int32)[days.codes], names)
