"""An activity may be logged several times as it is scheduled, started and completed. It is one step."""

from collections import Counter, deque
from typing import NamedTuple

import numpy as np

from ...bits import Array
from ...log.columns import Labels

# The transitions of the XES lifecycle extension. A log's own, such as "In Progress", are steps like "complete".
_ENDINGS = {"ate_abort", "pi_abort", "withdraw", "autoskip", "manualskip"}
_PASSING = {"schedule", "assign", "reassign", "suspend", "resume"}


class Instances(NamedTuple):
    step_of: Array  # for each event, the event that stands for its activity as a step; -1 if that never began
    start_of: Array  # for each completion, its start; else -1
    dropped: dict[str, int]


def instances(keys: Array, times: Array, transitions: Labels) -> Instances:
    """A completion is a step, and so is a start that has none.

    The events are in order, and `keys` tell each activity of each case apart.
    """
    kinds = np.array([*(name.strip().lower() for name in transitions.names), "complete"], object)
    is_start = (kinds == "start")[transitions.codes]
    is_unfinished = np.isin(kinds, ["start", *_ENDINGS, *_PASSING])[transitions.codes]
    # Most activities of most cases are only ever completed, and need no pairing.
    events = np.flatnonzero(np.isin(keys, keys[is_unfinished]))
    # A completion may be listed before a start of the same moment. Untimed events stay as they are listed.
    moments = np.cumsum(np.append(True, times[1:] != times[:-1]))
    events = events[np.lexsort((~is_start[events], moments[events], keys[events]))]

    step_of, start_of = np.arange(len(keys)), np.full(len(keys), -1)
    running: deque[int] = deque()
    passed: list[int] = []
    current = None
    for event, key, kind in zip(events.tolist(), keys[events].tolist(), kinds[transitions.codes[events]], strict=True):
        if key != current:
            current, running, passed = key, deque(), []
        if kind == "start":
            running.append(event)
        elif kind in _PASSING:
            step_of[event] = -1
            passed.append(event)
        elif kind in _ENDINGS:
            step_of[event] = -1
            passed = []
            if running:
                running.popleft()
        else:
            if running:
                start_of[event] = running.popleft()
                passed.append(start_of[event])
            for earlier in passed:
                step_of[earlier] = event
            passed = []
    skipped = Counter(kinds[transitions.codes[step_of != np.arange(len(keys))]])
    return Instances(step_of, start_of, {_reason(kind): rows for kind, rows in sorted(skipped.items())})


def _reason(kind: str) -> str:
    if kind == "start":
        return "a start, counted once with its completion"
    return f"the transition '{kind}', which is no step of its own"
