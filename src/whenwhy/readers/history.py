"""What an agent or a process has done so far, as state, and the names of the columns that only such logs have."""

from dataclasses import replace

import numpy as np

from .. import limits
from ..bits import Array
from ..log import order
from ..log.columns import Cells, Flags, Labels, Numbers
from ..log.steps import Steps

PREVIOUS_ACTION = "previous action"
ALREADY_DID = "already did "  # followed by an action's name

# In conversations
REPLY = "reply"
USER_MESSAGE = "user message"
LAST_CALL_FAILED = "last call failed"
CALL_FAILED = "call failed"
CALL_REPEATED = "call repeated"
RESULT = "result "  # followed by a field of this call's own result

# In event logs, followed by an attribute's name
PRIOR = "prior "  # its value before the event
LOGGED = "logged "  # its value only at the events that set it


def columns(steps: Steps) -> dict[str, Cells]:
    action = steps.action
    no_action = "none" if "none" not in action.index else "(no action)"
    previous = order.previous(steps, action.codes.astype(np.int32), len(action.names))
    history: dict[str, Cells] = {PREVIOUS_ACTION: Labels(previous, [*action.names, no_action])}
    commonest = np.argsort(-np.bincount(action.codes), kind="stable")[: limits.REMEMBERED_ACTIONS]
    for code in np.sort(commonest):
        is_done = order.earlier(steps, action.codes == code)
        if is_done.any():
            history[ALREADY_DID + action.names[code]] = Flags.of(is_done)
    return history


def carried(cells: Cells, since: Array, until: Array) -> Cells:
    """For each row, the latest value in the rows from `since` up to, but not including, `until`."""
    rows = np.arange(len(since))
    with_value = rows if cells.missing is None else np.where(cells.missing, -1, rows)
    latest = np.append(-1, np.maximum.accumulate(with_value))[until]
    return take_or_miss(cells, np.where(latest >= since, latest, -1))


def take_or_miss(cells: Cells, rows: Array) -> Cells:
    """The values at these rows, where -1 gives a missing one."""
    match cells:
        case Numbers(values):
            return Numbers(np.where(rows < 0, np.nan, values[rows]))
        case Labels(codes, names):
            return Labels(np.where(rows < 0, -1, codes[rows]), names)
        case Flags():
            codes = np.where(rows < 0, -1, cells.as_labels().codes[rows])
            return replace(Flags.of(codes == 1, codes < 0), spelling=cells.spelling)
