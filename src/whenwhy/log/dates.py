"""Where timestamps fall in the calendar, in UTC."""

from datetime import date, timedelta

import numpy as np

from ..bits import Array
from .columns import Labels, Numbers

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_EPOCH, _SECONDS_A_DAY = date(1970, 1, 1), 86_400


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
