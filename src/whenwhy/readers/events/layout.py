"""Whether a table is an event log, and which of its columns are the case, the activity and the time."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..naming import matching, plain
from ..roles.keys import is_named
from . import attributes

XES_CASE, XES_ACTIVITY = "case:concept:name", "concept:name"

# In each list, an earlier pattern is preferred.
_CASES = ("case_concept_name", "case_?(id|key|name|number|no|nr)?", "(trace|process_instance|instance)_?id")
_ACTIVITIES = ("concept_name", "activity_?(name|en|label|type)?", "activity_?id")
_VAGUE_ACTIVITIES = ("event_?(name|type)?", "task_?(name)?")  # which count only beside a column named for cases
_ACTIONS = ("actions?|decision",)
_START = "start_?(timestamp|time|date)"
_TIMES = (
    "time_timestamp",
    "(complete|completion|end|finish)_?(timestamp|time|date)",
    "(event_|activity_)?(time_?stamp|date_?time|time|ts)",
    "(event_|activity_)?date",
    _START,
    ".*_(timestamp|time|at)",
)
_TRANSITIONS = ("lifecycle(_transition)?", "transition", "event_type")


class Layout(NamedTuple):
    """The names of an event log's own columns."""

    case: str
    activity: str
    time: str | None
    transition: str | None
    start: str | None  # where a row has both ends of its activity


def layout_of(names: Sequence[str], action: Sequence[str] = (), episode: Sequence[str] = ()) -> Layout | None:
    """None for an ordinary table, in which a row's values are what the agent saw before it acted.

    The user may choose any column as the case. The activity must be named as event logs name it.
    """
    chosen_activity = [name for pattern in action for name in matching(pattern, names)]
    chosen_case = [name for pattern in episode for name in matching(pattern, names)]
    case, activity = _named(names, _CASES), _named(names, _ACTIVITIES)
    if (case is None and activity is None) or len(chosen_activity) > 1 or len(chosen_case) > 1:
        return None
    time = _named(names, _TIMES)
    is_decision = not _named(chosen_activity, _ACTIVITIES + _VAGUE_ACTIVITIES) if action else _named(names, _ACTIONS)
    if case != XES_CASE and (time is None or is_decision):
        return None
    case = next(iter(chosen_case), case or _lone_identifier(names))
    activity = next(iter(chosen_activity), activity or _named(names, _VAGUE_ACTIVITIES))
    if case is None or activity is None or case == activity or plain(case).startswith("ep"):
        return None
    others = [name for name in names if name not in (activity, time)]
    return Layout(case, activity, time, _named(others, _TRANSITIONS), _named(others, (_START,)))


def _lone_identifier(names: Sequence[str]) -> str | None:
    """Such as `order_id` or `Invoice No`. Of several, only one that is the first column."""
    if _named(names, ("ep(isode)?s?(_.*)?",)):
        return None
    keys = [name for name in names if is_named(name) and not attributes.is_of_one_event(name)]
    found = [name for name in keys if plain(name).endswith("_id")]
    if names[0] in keys:
        return names[0]
    return found[0] if len(found) == 1 else None


def _named(names: Sequence[str], patterns: Sequence[str]) -> str | None:
    for pattern in map(re.compile, patterns):
        for name in names:
            if pattern.fullmatch(plain(name)):
                return name
    return None
