"""A table of case, activity and timestamp as steps, whose state is only what was set before each event."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..bits import Array
from ..errors import LogError
from ..log.columns import Cells, Labels, Numbers
from ..log.steps import Role
from . import lifecycle
from .dates import seconds_of
from .history import carried, take_or_miss
from .table import Table

CASE_PREFIX = "case:"
XES_CASE, XES_ACTIVITY = "case:concept:name", "concept:name"
PRIOR = "prior "  # followed by an attribute's name
DURATION = "duration in minutes"

# Each is matched against a column's words. An earlier pattern is preferred.
_CASES = ("case concept name", "case ?(id|key|name|number|no|nr)?", "(trace|process instance|instance) ?id")
_ACTIVITIES = (
    "concept name",
    "activity ?(name|en|label|type)?",
    "activity ?id",
    "event ?(name|type)?",
    "task ?(name)?",
)
_TIMES = (
    "time timestamp",
    "(complete|completion|end|finish) ?(timestamp|time|date)",
    "(event |activity )?(time ?stamp|date ?time|time|ts)",
    "(event |activity )?date",
    "start ?(timestamp|time|date)",
    ".* (timestamp|time|at)",
)
_TRANSITIONS = ("lifecycle( transition)?", "transition", "event type")
# These say who did one event, and when or at what cost, so the next event does not inherit them.
_OF_ONE_EVENT = re.compile(
    r"(org|lifecycle|cost|identity|concept) .*|(.* )?(resource|timestamp|time|date|duration|index|costs?)"
    r"|user|role|performer|originator|transition|event ?(id|nr|number)|id|unnamed.*|"
)
# Exports repeat a case's final values on all its rows, so only a name can show that one was not known at the start.
_KNOWN_LATER = {"outcome", "result", "status", "label", "variant", "decision", "resolution", "end", "final", "last"}
_KNOWN_LATER |= {"accepted", "approved", "rejected", "cancelled", "canceled", "closed", "complete", "completed"}
_KNOWN_LATER |= {"resolved", "duration", "throughput", "length", "date", "time", "timestamp"}


class Layout(NamedTuple):
    """The names of an event log's own columns."""

    case: str
    activity: str
    time: str | None
    transition: str | None


def layout_of(names: Sequence[str], action: Sequence[str] = (), episode: Sequence[str] = ()) -> Layout | None:
    """None for an ordinary table, in which a row's values are what the agent saw before it acted.

    The user's choice may stand for the case or for the activity, but the other must be named as event logs name it.
    """
    if len(action) > 1 or len(episode) > 1 or not {*action, *episode} <= set(names):
        return None
    case, activity, time = _named(names, _CASES), _named(names, _ACTIVITIES), _named(names, _TIMES)
    if not action and activity != XES_ACTIVITY and _named(names, ("actions?|decision",)):
        return None
    if action and action[0] != activity and case != XES_CASE and _named(action, ("actions?|decision",)):
        return None
    if case is None and activity is not None and not _named(episode or names, ("episode.*",)):
        identifiers = [name for name in names if _words(name).endswith(" id") and not _is_of_one_event(name)]
        case = next(iter(episode or identifiers[:1]), None) if episode or len(identifiers) == 1 else None
    if case is None or (time is None and case != XES_CASE):
        return None
    case, activity = next(iter(episode), case), next(iter(action), activity)
    if activity is None or activity == case:
        return None
    return Layout(case, activity, time, _named([name for name in names if name != activity], _TRANSITIONS))


def as_event_log(table: Table, layout: Layout) -> Table:
    columns: dict[str, Cells] = dict(table.columns)
    case, activity = columns.pop(layout.case).as_labels(), columns.pop(layout.activity).as_labels()
    times = np.zeros(len(case.codes)) if layout.time is None else seconds_of(layout.time, columns.pop(layout.time))
    if case.missing is not None:
        raise LogError(f"event {np.argmax(case.missing) + 1:,} has no {layout.case}, so it belongs to no case")
    rows = _in_order(case, times)
    dropped = dict(table.dropped)
    if activity.missing is not None:
        dropped["an event without an activity"] = int(activity.missing.sum())
        rows = rows[~activity.missing[rows]]
    if not len(rows):
        raise LogError(f"no event has a {layout.activity}")
    case, activity, times = case.take(rows), activity.take(rows), times[rows]
    columns = {name: cells.take(rows) for name, cells in columns.items()}

    rows = np.arange(len(rows))
    own: dict[str, Cells] = {}
    if layout.transition is not None:
        keys = case.codes.astype(np.int64) * len(activity.names) + activity.codes
        found = lifecycle.instances(keys, times, columns[layout.transition].as_labels())
        rows = np.flatnonzero(found.step_of == rows)
        if not len(rows):
            raise LogError("no activity in this log is started or completed")
        dropped |= found.dropped
        columns = {name: _gathered(cells, found.step_of).take(rows) for name, cells in columns.items()}
        if layout.time is not None and (found.start_of >= 0).any():
            own[DURATION] = Numbers(np.where(found.start_of >= 0, times - times[found.start_of], np.nan)[rows] / 60)

    case, activity = case.take(rows), activity.take(rows)
    steps: dict[str, Cells] = {layout.case: case, layout.activity: _used(activity)}
    roles = {layout.case: Role.EPISODE, layout.activity: Role.ACTION}
    if layout.time is not None:
        steps[layout.time], roles[layout.time] = Numbers(times[rows]), Role.TIME
    for name, role, cells in [*_attributes(columns, case, activity), *((k, Role.OUTCOME, v) for k, v in own.items())]:
        steps[name] = cells
        if role is not None:
            roles[name] = role
    return table._replace(columns=steps, roles=roles, is_in_order=True, has_history=True, dropped=dropped)


def _in_order(case: Labels, times: Array) -> Array:
    """Cases as they first appear, each by time. Ties keep the file's order, and an untimed event its predecessor."""
    first_row = np.zeros(len(case.names), np.int64)
    codes, first_rows = np.unique(case.codes, return_index=True)
    first_row[codes] = first_rows
    by_case = np.argsort(first_row[case.codes], kind="stable")
    firsts = _first_rows(case.codes[by_case])
    known = carried(Numbers(times[by_case]), firsts, np.arange(len(times)) + 1).as_numbers().values
    return by_case[np.lexsort((np.nan_to_num(known, nan=-np.inf), firsts))]


def _first_rows(cases: Array) -> Array:
    begins = np.append(True, cases[1:] != cases[:-1])
    return np.maximum.accumulate(np.where(begins, np.arange(len(cases)), 0))


def _gathered(cells: Cells, step_of: Array) -> Cells:
    """What was set when an activity was scheduled or started is that activity's own, as if set on completion."""
    if cells.missing is None:
        return cells
    source = np.full(len(step_of), -1)
    givers = np.flatnonzero(~cells.missing & (step_of >= 0))
    np.maximum.at(source, step_of[givers], givers)
    return take_or_miss(cells, source)


def _attributes(
    columns: Mapping[str, Cells], case: Labels, activity: Labels
) -> Iterator[tuple[str, Role | None, Cells]]:
    """An attribute of the case that may be known from the start is left to find its role as any column does."""
    rows, firsts = np.arange(len(case.codes)), _first_rows(case.codes)
    has_one_opening = len(np.unique(activity.codes[firsts])) == 1
    for name, cells in columns.items():
        if _is_of_one_event(name):
            yield name, Role.DETAIL, cells
            continue
        latest = carried(cells, firsts, rows + 1)
        # Set by only some of the opening activities, it would tell them apart.
        is_given_to_all = name.startswith(CASE_PREFIX) or has_one_opening or latest.missing is None
        if is_given_to_all and _is_constant(latest, firsts):
            is_known_later = not _KNOWN_LATER.isdisjoint(_words(name).split())
            yield name, Role.EPISODE_FIELD if is_known_later else None, latest
        else:
            yield name, Role.DETAIL, latest
            if PRIOR + name not in columns:
                yield PRIOR + name, Role.STATE, carried(cells, firsts, rows)


def _is_constant(cells: Cells, firsts: Array) -> bool:
    values = cells.codes if isinstance(cells, Labels) else cells.as_numbers().values
    return np.array_equal(values, values[firsts], equal_nan=True)


def _used(labels: Labels) -> Labels:
    """Without the activities that were only ever scheduled."""
    used, codes = np.unique(labels.codes, return_inverse=True)
    return Labels(codes, [labels.names[code] for code in used])


def _is_of_one_event(name: str) -> bool:
    return not name.startswith(CASE_PREFIX) and _OF_ONE_EVENT.fullmatch(_words(name)) is not None


def _named(names: Sequence[str], patterns: Sequence[str]) -> str | None:
    return next((name for pattern in patterns for name in names if re.fullmatch(pattern, _words(name))), None)


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
