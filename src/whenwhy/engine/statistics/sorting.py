"""Whether a log is a sorted table of cases. Its long runs then say nothing of how the agent behaves in time."""

import numpy as np

from ...bits import Array
from ...log.columns import Numbers
from ...log.steps import Role, Steps

_RESTARTS = 2  # a table may go through its first column a few times over
_LEAST_VALUES = 3
_SAMPLED_ROWS = 2_000


def is_sorted_table(steps: Steps) -> bool:
    if len(steps.episodes) > 1 or steps.having_role(Role.STEP, Role.TIME):
        return False
    codes = steps.action.codes
    if np.count_nonzero(codes[1:] != codes[:-1]) < np.count_nonzero(np.bincount(codes)):
        return True
    if steps.episodes.are_marked:
        return False
    columns = {name: steps.columns[name] for name in steps.state}
    with np.errstate(invalid="ignore", over="ignore"):
        moves = {name: np.diff(column.values) for name, column in columns.items() if isinstance(column, Numbers)}
    for name, own in moves.items():
        if _is_sorted(own):
            is_tied = own == 0
            is_grid = is_tied.mean() > 0.5 and any(_is_one_way(other[is_tied]) for other in moves.values())
            others = (column.as_labels().codes for other, column in columns.items() if other != name)
            return is_grid or not any(map(_changes_slowly, others))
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


def _changes_slowly(codes: Array) -> bool:
    """Whether neighbouring rows are much closer than rows far apart, as along a trajectory."""
    near = codes[:_SAMPLED_ROWS].astype(float)
    return bool(np.abs(np.diff(near)).mean() < 0.5 * np.abs(near - np.roll(near, len(near) // 2)).mean())
