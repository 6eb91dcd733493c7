"""The times of events, which spreadsheets and process-mining tools write in the order of their own country."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np

from ..bits import Array
from ..errors import LogError
from ..log.columns import Cells, Labels

_TIME = re.compile(
    r"(?P<first>\d{1,4})[-/.](?P<second>\d\d?)[-/.](?P<third>\d{1,4})"
    r"([ T:,]+(?P<hour>\d\d?)[:.](?P<minute>\d\d)([:.](?P<seconds>\d\d([.,]\d+)?))? ?(?P<half>[AP]M)?)?"
    r" ?(Z|UTC|(?P<sign>[-+])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d)?)?",
    re.IGNORECASE,
)
_MONTHS = 12
_CENTURY_BREAK = 69  # as POSIX reads a year of two digits


def seconds_of(name: str, cells: Cells) -> Array:
    """NaN where there is no time. One without a zone is taken as UTC."""
    if not isinstance(cells, Labels):
        return cells.as_numbers().values.astype(np.float64)
    times = []
    for text in cells.names:
        if (time := _TIME.fullmatch(text.strip())) is None:
            raise LogError(f"{name} has {text!r:.40}, which is no time such as 2024-05-15 15:00:00")
        times.append(time)
    is_day_first = _is_day_first(name, [time for time in times if len(time["first"]) < 4])
    try:
        return np.array([*(_seconds(time, is_day_first) for time in times), np.nan])[cells.codes]
    except ValueError as error:
        raise LogError(f"{name} has an impossible time: {error}") from error


def _is_day_first(name: str, times: Sequence[re.Match[str]]) -> bool:
    if any(int(time["second"]) > _MONTHS for time in times):
        return False
    is_dotted = all(time.string[time.end("first")] == "." for time in times)
    if is_dotted or any(int(time["first"]) > _MONTHS for time in times):
        return True
    if len({(time["first"], time["second"], time["third"]) for time in times}) == 1:  # no order or gap depends on it
        return True
    raise LogError(f"{name} does not show whether {times[0].string!r} has the day or the month first: write 2024-05-15")


def _seconds(time: re.Match[str], is_day_first: bool) -> float:
    first, second, third = int(time["first"]), int(time["second"]), int(time["third"])
    if len(time["first"]) == 4:
        year, month, day = first, second, third
    else:
        year, month, day = (third, second, first) if is_day_first else (third, first, second)
    if year < 100:
        year += 2000 if year < _CENTURY_BREAK else 1900
    hour = int(time["hour"] or 0)
    if time["half"]:
        hour = hour % 12 + (12 if time["half"].upper() == "PM" else 0)
    zone = 3600 * int(time["zone_hours"] or 0) + 60 * int(time["zone_minutes"] or 0)
    minute = datetime(year, month, day, hour, int(time["minute"] or 0), tzinfo=UTC).timestamp()
    return minute + float((time["seconds"] or "0").replace(",", ".")) + (zone if time["sign"] == "-" else -zone)
