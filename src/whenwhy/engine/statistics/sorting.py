"""Whether a log is a sorted table of cases. Its long runs then say nothing of how the agent behaves in time."""

import numpy as np

from ...bits import Array
from ...log import groups
from ...log.columns import Cells, Numbers
from ...log.steps import Role, Steps

_RESTARTS = 2  # a table may go through its first column a few times over
_LEAST_VALUES = 3
_SAMPLED_ROWS = 2_000


def is_sorted_table(steps: Steps) -> bool:
    if len(steps.episodes) > 1 or steps.having_role(Role.STEP, Role.TIME):
        return False
    columns = [steps.columns[name] for name in steps.state]
    changes = steps.action.codes[1:] != steps.action.codes[:-1]
    if np.count_nonzero(changes) + 1 == np.count_nonzero(groups.sums(steps.action)):
        runs = np.flatnonzero(np.concatenate([[True], changes, [True]]))
        longest = int(np.diff(runs).argmax())
        return not any(_wanders(column, runs[longest], runs[longest + 1]) for column in columns)
    if steps.episodes.are_marked:
        return False
    with np.errstate(invalid="ignore", over="ignore"):
        moves = [np.diff(column.values) for column in columns if isinstance(column, Numbers)]
    for own in moves:
        if _is_sorted(own):
            is_tied = own == 0
            is_grid = is_tied.mean() > 0.5 and any(_is_one_way(other[is_tied]) for other in moves)
            return is_grid or not any(_wanders(column, 0, len(steps)) for column in columns)
    return False


def _is_sorted(moves: Array) -> bool:
    """A clock is in order too, but it ticks evenly."""
    back, forth = sorted((np.count_nonzero(moves < 0), np.count_nonzero(moves > 0)))
    if back > _RESTARTS or forth < _LEAST_VALUES * (back + 1):
        return False
    ticks = np.isclose(moves, np.median(moves), rtol=0.01, atol=0) & (moves != 0)
    return bool(np.count_nonzero(ticks) < len(moves) - back)


def _is_one_way(moves: Array) -> bool:
    return bool((moves > 0).all() or (moves < 0).all())


def _wanders(column: Cells, start: int, end: int) -> bool:
    """Whether it goes both ways, and neighbouring rows are much closer than rows far apart, as along a trajectory."""
    ranks = column.take(np.arange(start, min(end, start + _SAMPLED_ROWS))).as_labels().codes.astype(float)
    moves = np.diff(ranks)
    if min(np.count_nonzero(moves < 0), np.count_nonzero(moves > 0)) <= _RESTARTS:
        return False
    return bool(np.abs(moves).mean() < 0.5 * np.abs(ranks - np.roll(ranks, len(ranks) // 2)).mean())
