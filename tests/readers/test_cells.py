"""Cells become flags, numbers and categories without two values running together."""

import tracemalloc
from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import pandas
import pyarrow as pa
import pytest
from helpers import as_document
from log_views import actions, lines, state, values, view

from whenwhy import LogError
from whenwhy.readers.sources import read_steps


@pytest.fixture
def column(write):
    def read(cells):
        return read_steps(write("log.csv", "x;action\n" + "".join(f"{cell};go\n" for cell in cells.split("|"))))

    return read


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("true|FALSE||NA", [True, False, None, None]),
        ("1.5|n/a|-|7", [1.5, None, None, 7]),
        ("1.5|1.50|2.25", [1.5, 1.5, 2.25]),
        ("2|1.125|3.375|4.5", [2, 1.125, 3.375, 4.5]),
        ("2|1.125|3.375", [2, 1.125, 3.375]),
        ("1.200|2.500", [1.2, 2.5]),
        ("850|1.179|0.125", [850, 1.179, 0.125]),
        ("1.200,5|900", [1200.5, 900]),
        ("$1,126|$35,968|$40", [1126, 35968, 40]),
        ("(2.5)|3|4-", [-2.5, 3, -4]),
        ("\x1b[31mred\x1b[0m|red", ["red", "red"]),
        ("1.2.11|1.3.10", ["1.2.11", "1.3.10"]),
        ("5%|12.5%|40%", [5, 12.5, 40]),
        ("1.1|1.9|1.10", ["1.1", "1.9", "1.10"]),
        ("01|001", ["01", "001"]),
        (f"{2**53}|{2**53 + 1}", [str(2**53), str(2**53 + 1)]),
        ("6|7|8|9|10|J|Q", ["6", "7", "8", "9", "10", "J", "Q"]),
        ("1|2|3|1|2|3|4+|4+", ["1", "2", "3", "1", "2", "3", "4+", "4+"]),
        ("Aa|aa", ["Aa", "aa"]),
        ("Red|red|red", ["red"] * 3),
        ("n|s", ["n", "s"]),
        ("on|off|none", ["on", "off", "none"]),
        ("(0, 5]|(5, 10]", ["(0, 5]", "(5, 10]"]),
    ],
)
def test_cells(cells, expected, column):
    assert state(column(cells)) == {"x": expected}


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("1.5|2|oops", "data row 3: 'x' holds numbers, but this cell is 'oops'"),
        ("1|2|3|1|2|3|l", "data row 7: 'x' holds numbers"),
        ("1,234|2,500", "decimal comma or a thousands separator"),
        ("700|1.300", "decimal points or thousands separators"),
        ("850|1.179|11.279", "decimal points or thousands separators"),
        ("1.5|2,5", "mixes ways of writing numbers"),
        ("True|False|" * 20 + "Ture", "data row 41"),
        ("[1 2]|[3 4]|[5 6 7]", "data row 3: 'x' has 3 numbers here and 2 elsewhere"),
        ("[1 2 ... 8 9]|[2 3 ... 9 10]", "data row 1: NumPy cut the vectors in 'x' short"),
        ("{'y': 1}", "records written as text"),
    ],
)
def test_what_would_be_misread_is_refused(cells, message, column):
    with pytest.raises(LogError, match=message):
        column(cells)


def test_a_neighbour_with_decimal_commas_casts_doubt_on_points(write):
    with pytest.raises(LogError, match="decimal points or thousands separators"):
        read_steps(write("log.csv", "x;y;action\n0,5;1.234;a\n"))
    assert view(write("log.csv", "x;y;action\n0,5;1,234;a\n"))[0] == {"x": [0.5], "y": [1.234]}


@pytest.mark.parametrize(
    ("cells", "spelling"), [("Yes|No", ("No", "Yes")), ("1.0|0.0", ("0", "1")), ("True", ("False", "True"))]
)
def test_flags_keep_their_spelling(cells, spelling, column):
    assert column(cells).columns["x"].spelling == spelling


def test_the_quick_way_with_many_numbers_agrees(column):
    numbers = np.random.default_rng(0).normal(size=500).round(4).tolist()
    assert state(column("|".join(map(str, [*numbers, "", "?"]))))["x"] == [*numbers, None, None]
    for codes in ([*map(str, range(0, 3000, 3)), "003"], [f"s{number}" for number in range(300)] * 2):
        assert state(column("|".join(codes)))["x"] == codes
    with pytest.raises(LogError, match="data row 501"):
        column("|".join(map(str, [*numbers, "oops"])))


@pytest.mark.parametrize(
    "cells",
    [
        "2024-03-13 10:00:00|2024-03-14T22:30:00Z",
        "2024-03-13T11:00:00+01:00|2024-03-14 17:30:00.000-0500",
        "13/03/2024 10:00|14/03/2024 22:30",
        "3/13/2024 10:00 AM|3/14/2024 10:30 PM",
        "13 Mar 2024 10:00:00|March 14, 2024 22:30",
        "13.03.2024 10:00|14.03.2024 22:30",
    ],
)
def test_timestamps_are_seconds(cells, column):
    moments = [datetime(2024, 3, 13, 10, tzinfo=UTC), datetime(2024, 3, 14, 22, 30, tzinfo=UTC)]
    assert values(column(cells).columns["x"]) == [moment.timestamp() for moment in moments]


@pytest.mark.parametrize("per_second", [1, 10**3, 10**6, 10**9])
def test_a_count_since_1970_is_seconds_too(per_second):
    steps = read_steps([{"timestamp": (1_700_000_000 + second) * per_second, "action": second} for second in (9, 2)])
    assert (actions(steps), values(steps.columns["timestamp"])) == (["2", "9"], [1_700_000_002, 1_700_000_009])


def test_a_date_that_reads_two_ways_gives_no_order(column):
    steps = column("02/01/2024|01/02/2024")
    assert (values(steps.columns["x"]), steps.state) == (["02/01/2024", "01/02/2024"], [])
    assert "day or the month first" in steps.origin.notes[0]


@pytest.mark.parametrize(
    ("array", "expected"),
    [
        (pa.array([True, None, False] * 3).slice(1), [None, False, *[True, None, False] * 2]),
        (pa.array(np.float32([0.7, 2])), [0.7, 2]),
        (pa.array(np.float16([0.1, 2])), [0.1, 2]),
        (pa.array([Decimal("0.30"), None]), [0.3, None]),
        (pa.array([2**63 + 1, 2**63], pa.uint64()), [str(2**63 + 1), str(2**63)]),
        (pa.array([5, None, 7]).dictionary_encode(), [5, None, 7]),
        (pa.array(["a", "b"], pa.string_view()), ["a", "b"]),
        (pa.array([date(1970, 1, 2), None]), [86400, None]),
        (pa.array([1500, None], pa.duration("ms")), [1.5, None]),
    ],
    ids=lambda value: str(getattr(value, "type", "")),
)
def test_arrow_types(array, expected):
    assert values(read_steps(pa.table({"x": array, "action": ["go"] * len(array)})).columns["x"]) == expected


def test_whole_numbers_past_a_float_stay_apart_in_json(write):
    for base in (2**53, 2**64):
        rows = [{"board": base + offset, "action": base + offset} for offset in range(2)]
        names = [str(base), str(base + 1)]
        assert view(write("log.jsonl", lines(rows)))[:2] == view(rows)[:2] == ({"board": names}, names)


def test_vectors_in_text(write):
    text = 'a,b,action\n[ 0.1  -2e-3],"[[0 1] [1 1]]",x\n"array([0.7, 4.], dtype=float32)",,y\n'
    found = view(write("log.csv", text))[0]
    assert (found["a[0]"], found["a[1]"], found["b[0]"]) == ([0.1, 0.7], [-0.002, 4], [False, None])


def test_a_list_is_a_set_unless_its_order_tells_something():
    def names(*rows):
        return read_steps([{"state": list(items), "action": action} for items, action in rows * 3]).state

    assert names(("ab", 1), ("ba", 2)) == ["state[0]", "state[1]"]
    assert names(("ab", 1), ("ba", 2), ("a", 1)) == ["state[0]", "state[1]"]
    assert names(("xx", 1), ("xo", 2)) == ["state[0]", "state[1]"]
    assert names(("ab", 1), ("ba", 1), ("a", 2)) == ["a", "b"]
    assert names(("ab", 1), ("cb", 2)) == ["a", "b", "c"]


def test_many_categories_cost_no_more_than_their_rows(write):
    path = write("log.csv", "shop,action\n" + "".join(f"s{row % 20_000},a\n" for row in range(40_000)))
    read_steps(path)
    tracemalloc.start()
    steps = read_steps(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(steps.columns["shop"].names), peak < 30e6) == (20_000, True)


@pytest.mark.parametrize(
    ("source", "expected", "chosen"),
    [
        ([({"x": 2.5, "in": {"wet": 1}}, "L")], {"x": [2.5], "in.wet": [True]}, ["L"]),
        ([((1, "N"), "L"), ((0, "S"), "R")], {"state[0]": [True, False], "state[1]": ["N", "S"]}, ["L", "R"]),
        ([(["wet"], 0), ([], 1)], {"wet": [True, False]}, ["0", "1"]),
        ([(2**62 + n, n) for n in range(2)], {"state": [str(2**62), str(2**62 + 1)]}, ["0", "1"]),
        ([(np.array(n + 4), np.array([n])) for n in range(2)], {"state": ["4", "5"]}, ["0", "1"]),
        (
            [(np.float32([0.7, n + 2]), np.int64(n)) for n in (0, 1)],
            {"state[0]": [0.7] * 2, "state[1]": [2, 3]},
            ["0", "1"],
        ),
        ([({"action": 2, "time": 1}, True)], {"action": [2], "time": [True]}, ["True"]),
        (
            pandas.DataFrame({"x": pandas.cut([1, 9], [0, 5, 10]), "action": [1, "a"]}),
            {"x": ["(0, 5]", "(5, 10]"]},
            ["1", "a"],
        ),
    ],
)
def test_python_values(source, expected, chosen):
    assert view(source)[:2] == (expected, chosen)


def test_a_generator_may_reuse_its_state():
    def pairs():
        facts = set()
        for fluent in "ab":
            facts.add(fluent)
            yield facts, "go"

    assert view(pairs())[0] == {"a": [True, True], "b": [False, True]}


def test_predicates_replace_the_state_or_join_it(write):
    odd = {"odd": lambda number: number % 2 == 1}
    for source in ([(2, "x"), (3, "y")], write("log.csv", "state,action\n2,x\n3,y\n")):
        assert view(source, predicates=odd)[0] == {"odd": [False, True]}
        assert view(source, predicates=odd, keep_columns=True)[0] == {"state": [2, 3], "odd": [False, True]}
    rows = [{"at": [1, 2], "facts": ["wet"], "reward": 5, "action": "x"}]
    assert view(rows, predicates={"sum": lambda row: sum(row["at"]) + len(row["facts"]) + len(row)})[0] == {"sum": [6]}
    document = as_document([({"wet"}, "x"), ({"dark"}, "y")], ["wet", "dark"])
    assert view(document, predicates={"damp": lambda facts: "wet" in facts})[0] == {"damp": [True, False]}
    with pytest.raises(LogError, match="the predicate 'odd' failed"):
        read_steps(rows, predicates=odd)


def test_a_row_with_no_action_is_counted(write):
    steps = read_steps(write("log.csv", "x,action\n1,a\n2,\n3,b\n"))
    assert (actions(steps), steps.numbers.tolist(), steps.origin.dropped) == (["a", "b"], [0, 2], ((1, "no action"),))
