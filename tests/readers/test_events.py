import gzip
import random

import pytest
from agent_logs import XES, read
from log_views import actions, column

from whenwhy import limits
from whenwhy.errors import LogError
from whenwhy.log.steps import Role
from whenwhy.readers.events.layout import layout_of
from whenwhy.readers.sources import read_steps


def table(tmp_path, *lines, **options):
    return read(tmp_path, "\n".join(lines) + "\n", "log.csv", **options)


def own_state(steps):
    return {name for name in steps.state if not name.startswith(("already did", "previous action"))}


@pytest.mark.parametrize("seed", range(10))
def test_state_is_what_was_set_before_each_event_in_time(tmp_path, seed):
    rng = random.Random(seed)
    rows = [
        (f"c{rng.randrange(6)}", rng.choice("abc"), rng.randint(1, 9), rng.choice([None, None, rng.randint(2, 50)]))
        for _ in range(60)
    ]
    lines = [f"{case},{activity},2024-01-0{day},{amount or ''}" for case, activity, day, amount in rows]
    steps = table(tmp_path, "case,activity,timestamp,amount", *lines)
    expected = []
    for case in dict.fromkeys(row[0] for row in rows):
        known, done = None, ["none"]
        for _, activity, _, amount in sorted((row for row in rows if row[0] == case), key=lambda row: row[2]):
            expected.append((case, activity, known, amount or known, done[-1], "a" in done))
            known, done = amount or known, [*done, activity]
    names = ["case", "activity", "prior amount", "amount", "previous action", "already did a"]
    assert list(zip(*(column(steps, name) for name in names), strict=True)) == expected
    assert own_state(steps) == {"prior amount"}


def test_a_start_and_its_completion_are_one_step(tmp_path):
    lines = [
        "1,check,schedule,00:00,",
        "1,check,START,01:00,7",
        "1,note,complete,02:00,",
        "1,check,COMPLETE,03:00,",
        "1,check,start,04:00,",
        "1,check,ate_abort,05:00,",
        "1,check,complete,06:00,",
        "1,check,start,06:00,",
        "1,call,schedule,07:00,",
        "1,wait,In Progress,08:00,",
    ]
    lines = [line.replace(":00,", ":00:00,").replace(",0", ",2024-01-01 0") for line in lines]
    steps = table(tmp_path, "case,activity,lifecycle:transition,timestamp,grade", *lines)
    assert actions(steps) == ["note", "check", "check", "check", "wait"]
    assert "call" not in steps.action.names
    assert column(steps, "duration in minutes") == [None, 120, None, 0, None]
    assert column(steps, "prior grade") == [None, None, 7, 7, 7]
    assert sum(rows for rows, _ in steps.origin.dropped) == len(lines) - len(steps)


def test_only_case_attributes_known_from_the_start_are_state(tmp_path):
    steps = table(
        tmp_path,
        "Case ID,Activity,Complete Timestamp,Resource,Variant,case:endDate,region,kind,verdict,dropped,case:fee",
        "1,open,2024-01-01,ann,V1,2024-01-03,north,big,,no,",
        "1,close,2024-01-03,,V1,2024-01-03,north,,good,no,",
        "2,open,2024-01-02,bo,V2,2024-01-04,south,small,,yes,5",
        "2,drop,2024-01-04,cy,V2,2024-01-04,south,,bad,yes,5",
    )
    assert own_state(steps) == {"region", "kind"}
    assert column(steps, "kind") == ["big", "big", "small", "small"]
    assert column(steps, "Resource") == ["ann", None, "bo", "cy"]
    assert (steps.roles["Variant"], steps.roles["verdict"]) == (Role.EPISODE_FIELD, Role.DETAIL)


def test_an_attribute_is_judged_on_all_the_files(tmp_path):
    (tmp_path / "new.csv").write_text("case,activity,time,fee\n1,open,1,5\n1,end,2,\n")
    (tmp_path / "old.csv").write_text("case,activity,time,fee\n1,open,1,6\n1,end,2,9\n")
    steps = read_steps(tmp_path)
    assert (own_state(steps), column(steps, "prior fee")) == ({"prior fee"}, [None, 5, None, 6])
    assert (column(steps, "fee"), column(steps, "logged fee")) == ([5, 5, 6, 9], [5, None, 6, 9])
    assert own_state(read_steps(tmp_path, ignore="fee")) == set()


def test_an_attribute_of_one_opening_activity_does_not_explain_it(tmp_path):
    steps = table(tmp_path, "case,activity,time,fee", "1,pay,1,5", "1,end,2,", "2,ask,1,", "2,end,2,")
    assert own_state(steps) == {"prior fee"}


@pytest.mark.parametrize(
    ("names", "options", "expected"),
    [
        ("episode action timestamp speed", {}, None),
        ("case_id action timestamp speed", {}, None),
        ("case_id action timestamp event", {}, None),
        ("case_id action timestamp", {"action": ["action"]}, None),
        ("episode_id activity timestamp", {}, None),
        ("case_id steer timestamp", {"action": ["steer"]}, None),
        ("user_id activity timestamp x y z", {}, None),
        ("case activity amount", {}, None),
        ("run task time reward", {"episode": ["run"]}, None),
        ("CaseID ActivityID CompleteTimestamp", {}, ("CaseID", "ActivityID", "CompleteTimestamp")),
        ("order_id activity start_time end_time", {}, ("order_id", "activity", "end_time")),
        ("ticket activity date", {"episode": ["ticket"]}, ("ticket", "activity", "date")),
        ("case:concept:name concept:name Action", {}, ("case:concept:name", "concept:name", None)),
        ("case:concept:name concept:name team", {"action": ["team"]}, ("case:concept:name", "team", None)),
    ],
)
def test_which_tables_are_event_logs(names, options, expected):
    layout = layout_of(names.split(), **options)
    assert (layout and layout[:3]) == expected


@pytest.mark.parametrize(
    ("late", "early"),
    [
        ("2011/01/02 09:00:00.000", "2010/12/30 09:00:00.000"),
        ("02-01-2011:09.00", "30-12-2010:09.00"),
        ("1/2/11 12:00 AM", "12/30/10 0:00"),
        ("04.01.2011 09:00", "01.01.2011 09:00"),
        ("2011-01-02 10:00:00+01:00", "2010-12-30 07:00:00-02:00"),
    ],
)
def test_times_as_tools_write_them(tmp_path, late, early):
    steps = table(tmp_path, "case,activity,timestamp", f"1,b,{late}", f"1,a,{early}")
    first, second = column(steps, "timestamp")
    assert (actions(steps), second - first) == (["a", "b"], 3 * 86400)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("1,b,03/04/2011", "the day or the month first"),
        ("1,b,soon", "'soon', which is no time"),
        ("1,b,31/02/2011", "on no calendar"),
        (",b,01/02/2011", "event 2 has no case"),
    ],
)
def test_an_order_is_never_guessed(tmp_path, line, cause):
    with pytest.raises(LogError, match=cause):
        table(tmp_path, "case,activity,timestamp", "1,a,01/02/2011", line)


def test_an_untimed_event_follows_the_one_before_it(tmp_path):
    steps = table(tmp_path, "case,activity,timestamp", "1,b,2024-01-02", "1,c,", "1,a,2024-01-01")
    assert actions(steps) == ["a", "b", "c"]


def test_xes_plain_gzipped_and_in_utf_16(tmp_path):
    utf16 = XES.replace("UTF-8", "UTF-16").encode("utf-16")
    for name, data in [("a.xes", XES.encode()), ("b.xes.gz", gzip.compress(XES.encode())), ("c.xml", utf16)]:
        (tmp_path / name).write_bytes(data)
        steps = read_steps(tmp_path / name)
        assert actions(steps) == ["open", "pay & go", "open"]
        assert list(steps.episodes.names) == ["007", "007 (trace 3)"]
        assert (column(steps, "sum"), column(steps, "case:size")) == ([None, 2.5, None], [20, 20, 1.5])
        assert (1, "a trace without events") in steps.origin.dropped


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<!DOCTYPE log [<!ENTITY a "b">]><log>&a;</log>', "DOCTYPE"),
        ('<!DOCTYPE log SYSTEM "beside.dtd"><log></log>', "DOCTYPE"),
        (XES[:-20], "not well-formed XML"),
        ("<log>" + "<a>" * 200, "levels of nesting"),
        ("<log><trace/></log>", "no trace with an event"),
        ("<log><trace><event/></trace></log>", "no concept:name"),
    ],
)
def test_bad_xes_is_refused(tmp_path, text, cause):
    with pytest.raises(LogError, match=cause):
        read(tmp_path, text, "log.xes")


@pytest.mark.parametrize("limit", ["XML_BYTES", "EVENT_CELLS"])
def test_xes_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 10)
    with pytest.raises(LogError, match="the limit is 10"):
        read(tmp_path, XES, "log.xes")
