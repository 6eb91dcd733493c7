"""Days, months, quarters and years, against the standard library's calendar."""

import random
from collections import Counter
from datetime import date, datetime, timedelta
from functools import cache

import pytest

import whenwhy


@cache
def rows():
    rng, start = random.Random(4), datetime(2024, 11, 20)
    moments = sorted(start + timedelta(minutes=rng.randrange(400 * 24 * 60)) for _ in range(600))
    return [{"timestamp": at, "is_urgent": rng.random() < 0.5, "action": rng.choice(["pay", "deny"])} for at in moments]


@cache
def claims():
    return whenwhy.load([row | {"timestamp": row["timestamp"].isoformat()} for row in rows()])


@cache
def invoices():
    """With a second column of dates, ten days either side of the first."""
    dated = [(row["timestamp"].date(), row) for row in rows()]
    return whenwhy.load(
        [
            {"date": str(day), "due_on": str(day + timedelta(10 if row["is_urgent"] else -10)), "action": row["action"]}
            for day, row in dated
        ]
    )


def denials():
    return [row["timestamp"].date() for row in rows() if row["action"] == "deny"]


CONDITIONS = {
    "in March": lambda day: day.month == 3,
    "in May": lambda day: day.month == 5,
    "in Dec 2024": lambda day: (day.year, day.month) == (2024, 12),
    "in 2025-02": lambda day: day.month == 2,
    "in March or April": lambda day: day.month in (3, 4),
    "in Q2": lambda day: day.month in (4, 5, 6),
    "in the fourth quarter of 2024": lambda day: day.year == 2024,
    "in 2025": lambda day: day.year == 2025,
    "before March 5": lambda day: day < date(2025, 3, 5),
    "after June": lambda day: day >= date(2025, 7, 1),
    "since 1 July 2025": lambda day: day >= date(2025, 7, 1),
    "on or before 2025-01-31": lambda day: day <= date(2025, 1, 31),
    "between March 1 and March 15": lambda day: date(2025, 3, 1) <= day <= date(2025, 3, 15),
    "from March to May": lambda day: day.month in (3, 4, 5),
    "on Sundays": lambda day: day.weekday() == 6,
    "on a weekend": lambda day: day.weekday() >= 5,
    "on weekdays": lambda day: day.weekday() < 5,
}


@pytest.mark.parametrize("words", CONDITIONS)
def test_a_condition_on_the_date(words):
    answer = claims().ask(f"How many times do you deny {words}?")
    assert answer.value == sum(map(CONDITIONS[words], denials())) > 0
    assert claims().ask(answer.reading).value == answer.value


@pytest.mark.parametrize(("period", "pattern"), [("month", "%Y-%m"), ("year", "%Y"), ("weekday", "%A")])
def test_a_breakdown_by_period(period, pattern):
    groups = claims().ask(f"How many times do you deny, by {period}?").to_dict()["groups"]
    assert groups == Counter(day.strftime(pattern) for day in denials())


@pytest.mark.parametrize("words", ["in December", "until March", "on February 30", "last month", "this year"])
def test_a_date_that_is_unclear_gets_no_answer(words):
    with pytest.raises(whenwhy.QuestionError):
        claims().ask(f"How many times do you deny {words}?")


def test_another_column_of_dates():
    due = [row["timestamp"].date() + timedelta(10 if row["is_urgent"] else -10) for row in rows()]
    answer = invoices().ask("How many cases are due in March?")
    assert answer.value == invoices().ask(answer.reading).value == sum(day.month == 3 for day in due)
    assert invoices().ask("How many times is due_on after the date?").value == sum(row["is_urgent"] for row in rows())
    with pytest.raises(whenwhy.QuestionError, match="not by due_on"):
        invoices().ask("How many cases in March?")
