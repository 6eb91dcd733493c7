"""Timestamps and durations, as seconds."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import takewhile
from typing import Any

import numpy as np
import pyarrow as pa

from ...bits import Array
from ...errors import LogError
from ...log.columns import Cells
from . import arrow

_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = f"(?:{'|'.join(_MONTHS)})[a-z]*"
_DATES = (
    r"\d{4}([-/.])\d\d?\2\d\d?",
    r"\d\d?([-/.])\d\d?\3(?:\d{4}|\d\d(?= \d))",  # with no time of day, 1.2.11 is more likely a version
    r"\d\d?/\d\d?/\d\d",
    rf"\d\d?[ -]{_MONTH}[ -](?:\d{{4}}|\d\d)",
    rf"{_MONTH} \d\d?,? \d{{4}}",
)
_CLOCK = r"(?:[,:]? ?t?(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:[.,]\d+)?))? ?(?P<half>[ap]m)?)?"
_ZONE = r" ?(?:z|utc|gmt)?(?:(?P<sign>[-+])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d)?)?"
_MOMENT = re.compile(f"(?P<date>{'|'.join(_DATES)}){_CLOCK}{_ZONE}", re.ASCII)
_SHORT_DATE = re.compile(r"((?:19|20)\d\d)(?:-(\d\d)|(\d\d)(\d\d))")


def looks_like_time(word: str) -> bool:
    return bool(_MOMENT.fullmatch(word))


def from_arrow(column: Any) -> Array:
    if pa.types.is_date(column.type):
        column = column.cast(pa.timestamp("s"))
    seconds = arrow.to_numpy(column) / _PER_SECOND[column.type.unit]
    return np.where(arrow.nulls(column), np.nan, seconds)


def from_iso(column: Any) -> Array | None:
    """The quick way, for text that is all in ISO 8601."""
    for zone in (None, "UTC"):
        try:
            column.slice(0, 100).cast(pa.timestamp("ns", zone))
            return from_arrow(column.cast(pa.timestamp("ns", zone)))
        except pa.ArrowInvalid:
            continue
    return None


def from_short_dates(column: Cells) -> Array | None:
    """20240301 and 2024-03, which only a column's name tells from a number and a code."""
    dates = column.as_labels()
    matches = list(takewhile(bool, map(_SHORT_DATE.fullmatch, dates.names)))
    if not matches or len(matches) < len(dates.names):
        return None
    words = ["-".join(filter(None, match.groups())) + ("-01" if match[2] else "") for match in matches if match]
    midnights = _midnights(words, is_day_first=False)
    return None if midnights is None else np.array([*map(midnights.__getitem__, words), np.nan])[dates.codes]


def from_words(words: Sequence[str]) -> list[float]:
    """Lower-case words that all look like times. Whether the day or the month comes first must show in the dates."""
    moments = [moment for moment in map(_MOMENT.fullmatch, words) if moment]
    dates = sorted({moment["date"] for moment in moments})
    readings = [days for is_day_first in (True, False) if (days := _midnights(dates, is_day_first))]
    if not readings:
        raise LogError("its dates are on no calendar")
    if len(dates) > 1 and readings[0] != readings[-1] and not all("." in date for date in dates):
        raise LogError(f"{dates[-1]} could have the day or the month first. Write dates as 2024-03-01")
    return [readings[0][moment["date"]] + _time_of_day(moment) for moment in moments]


def _midnights(dates: Sequence[str], is_day_first: bool) -> dict[str, float] | None:
    midnights = {}
    for date in dates:
        numbers = list(map(int, re.findall(r"\d+", date)))
        if named := re.search("[a-z]{3}", date):
            (day, year), month = numbers, _MONTHS.index(named[0]) + 1
        elif date[:4].isdigit():
            year, month, day = numbers
        else:
            first, second, third = numbers
            year, month, day = (third, second, first) if is_day_first else (third, first, second)
        if year < 100:
            year += 1900 if year >= 69 else 2000  # as POSIX has it
        try:
            midnights[date] = datetime(year, month, day, tzinfo=UTC).timestamp()
        except ValueError:
            return None
    return midnights


def _time_of_day(moment: re.Match[str]) -> float:
    hour = int(moment["hour"] or 0)
    if moment["half"]:
        hour = hour % 12 + (12 if moment["half"] == "pm" else 0)
    minutes = 60 * hour + int(moment["minute"] or 0)
    if moment["sign"]:
        offset = 60 * int(moment["zone_hours"]) + int(moment["zone_minutes"] or 0)
        minutes -= offset if moment["sign"] == "+" else -offset
    return 60 * minutes + float((moment["second"] or "0").replace(",", "."))
