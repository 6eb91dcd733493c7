"""A table of case, activity and timestamp as steps: in order of time, and each activity once."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ...bits import Array
from ...errors import LogError
from ...log.columns import Cells, Labels, Numbers
from ...log.steps import Role
from ..cells import labels
from ..history import carried, take_or_miss
from ..naming import matching
from ..ordering import changes, latest_known
from ..table import Table
from ..tables import joining
from . import attributes, lifecycle
from .layout import Layout

DURATION = "duration in minutes"


class _Events(NamedTuple):
    case: Labels
    activity: Labels
    times: Array  # in seconds
    attributes: dict[str, Cells]

    def take(self, rows: Array) -> "_Events":
        taken = {name: cells.take(rows) for name, cells in self.attributes.items()}
        return _Events(self.case.take(rows), self.activity.take(rows), self.times[rows], taken)


def as_event_log(table: Table, layout: Layout, ignore: Sequence[str] = ()) -> Table:
    """The table's cells must be parsed. `ignore` has the patterns of --ignore."""
    dropped = dict(table.dropped)
    events = _events_of(table, layout)
    rows = _in_order(events)
    if (is_nameless := events.activity.missing) is not None:
        dropped["an event without an activity"] = int(is_nameless.sum())
        rows = rows[~is_nameless[rows]]
    events = events.take(rows)
    if layout.transition is not None and layout.transition in events.attributes:
        events, skipped = _each_once(events, events.attributes[layout.transition].as_labels())
        dropped |= skipped
    if not len(events.times):
        raise LogError(f"no {layout.activity} in this log is started or completed")

    columns: dict[str, Cells] = {layout.case: events.case, layout.activity: labels.in_use(events.activity)}
    roles = {layout.case: Role.EPISODE, layout.activity: Role.ACTION}
    if layout.time is not None:
        columns[layout.time], roles[layout.time] = Numbers(events.times), Role.TIME
    join = partial(_joined, layout=layout, ignore=ignore)
    columns |= events.attributes
    return table._replace(columns=columns, roles=roles, is_in_order=True, has_history=True, dropped=dropped, join=join)


def _joined(tables: Sequence[Table], layout: Layout, ignore: Sequence[str]) -> Table:
    """Attributes are judged on all the files, so that a name means one thing in the whole log."""
    if any(table.roles != tables[0].roles for table in tables):
        raise LogError("these event logs differ in their columns for the case, the activity or the time")
    table = joining.join(tables)
    columns, roles = {name: table.columns[name] for name in table.roles}, dict(table.roles)
    others = {name: cells for name, cells in table.columns.items() if name not in roles}
    ignored = {name for pattern in ignore for name in matching(pattern, list(others))}
    starts = np.cumsum([0, *(part.size for part in tables[:-1])])
    firsts = [start + _first_rows(part.columns[layout.case].codes) for start, part in zip(starts, tables, strict=True)]
    for name, role, cells in attributes.columns_of(others, columns[layout.activity], np.concatenate(firsts), ignored):
        columns[name], roles[name] = cells, role
    return table._replace(columns=columns, roles=roles)


def _events_of(table: Table, layout: Layout) -> _Events:
    columns = dict(table.columns)
    for name in (layout.case, layout.activity, layout.time):
        if name is not None and name not in columns:
            raise LogError(f"{name} must have one plain value for each event")
    case, activity = columns.pop(layout.case).as_labels(), columns.pop(layout.activity).as_labels()
    if case.missing is not None:
        raise LogError(f"event {np.argmax(case.missing) + 1:,} has no {layout.case}, so it belongs to no case")
    if layout.time is None:
        return _Events(case, activity, np.full(len(case.codes), np.nan), columns)
    times = columns.pop(layout.time)
    if isinstance(times, Labels) and times.names:
        raise LogError(f"the events cannot be put in order: {_why_no_time(layout.time, times, table.notes)}")
    seconds = times.as_numbers().values.astype(np.float64)
    if isinstance(starts := columns.get(layout.start or ""), Numbers):
        columns.setdefault(DURATION, Numbers((seconds - starts.values) / 60))
    return _Events(case, activity, seconds, columns)


def _why_no_time(name: str, times: Labels, notes: Sequence[str]) -> str:
    from ..cells.times import looks_like_time

    odd = next((text for text in times.names if not looks_like_time(text.lower())), times.names[0])
    usual = f"{name} has {odd!r:.40}, which is no time such as 2024-05-15 15:00:00"
    return next((note for note in notes if f"{name} as a time" in note), usual)


def _in_order(events: _Events) -> Array:
    """Cases as they first appear, each by time. Ties keep the file's order, and an untimed event its predecessor."""
    _, first_rows, cases = np.unique(events.case.codes, return_index=True, return_inverse=True)
    by_case = np.argsort(first_rows[cases], kind="stable")
    firsts = _first_rows(cases[by_case])
    times = carried(Numbers(events.times[by_case]), firsts, np.arange(len(cases)) + 1).as_numbers().values
    return by_case[np.lexsort((np.nan_to_num(times, nan=-np.inf), firsts))]


def _first_rows(cases: Array) -> Array:
    return latest_known(~changes(cases))


def _each_once(events: _Events, transitions: Labels) -> tuple[_Events, dict[str, int]]:
    keys = events.case.codes.astype(np.int64) * len(events.activity.names) + events.activity.codes
    step_of, start_of, dropped = lifecycle.instances(keys, events.times, transitions)
    gathered = {name: _gathered(cells, step_of) for name, cells in events.attributes.items()}
    seconds = np.where(start_of >= 0, events.times - events.times[start_of], np.nan)
    if not np.isnan(seconds).all():
        gathered.setdefault(DURATION, Numbers(seconds / 60))
    return events._replace(attributes=gathered).take(np.flatnonzero(step_of == np.arange(len(keys)))), dropped


def _gathered(cells: Cells, step_of: Array) -> Cells:
    """What was set when an activity was scheduled or started is that activity's own, as if set on completion."""
    if cells.missing is None:
        return cells
    source = np.full(len(step_of), -1)
    givers = np.flatnonzero(~cells.missing & (step_of >= 0))
    np.maximum.at(source, step_of[givers], givers)
    return take_or_miss(cells, source)
