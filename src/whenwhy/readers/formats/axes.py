"""Arrays with an axis for episodes or environments, laid out as one row a step."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from ...bits import Array
from ...log.steps import Role
from ..roles.content import are_one_hot
from ..roles.names import END_FLAGS, suggests
from ..table import EPISODE, STREAM, Table

_SMOOTHER = 0.7  # times the change along the other axis


def unrolled(arrays: Mapping[str, Array], action: str, state: Sequence[str]) -> Table | None:
    """None if the action's second axis, if it has one, is that of a vector."""
    grid = arrays[action].shape[:2]
    if len(grid) < 2 or 0 in grid or not _has_two_axes(arrays, action, state):
        return None
    alike = {name: values for name, values in arrays.items() if _fits(values, grid)}
    steps_axis = _axis_of_steps(alike, action, state)
    steps, lanes = grid[steps_axis], grid[1 - steps_axis]
    columns, left_out = {}, {}
    for name, values in arrays.items():
        if name in alike:
            values = np.moveaxis(values, steps_axis, 1)[:lanes, :steps]
            columns[name] = values.reshape(lanes * steps, *values.shape[2:])
        elif values.shape == (lanes,):
            columns[name] = np.repeat(values, steps)
        else:
            left_out[name] = "not one per step"
    lane, position = np.divmod(np.arange(lanes * steps), steps)
    is_step = ~_padding(columns, state, steps)
    for name in arrays:
        if re.fullmatch("(episode_|ep_)?(lengths?|lens?)", name) and arrays[name].shape == (lanes,):
            is_step &= position < columns.pop(name)
        elif re.fullmatch("masks?|valid|filled", name) and name in alike and _is_prefix(columns[name], steps):
            is_step &= columns.pop(name).ravel() == 1
    are_episodes = steps_axis == 1 and not _ends_early(columns, is_step, steps)
    key, role = (EPISODE, Role.EPISODE) if are_episodes else (STREAM, Role.STREAM)
    has_own = any(suggests(name, Role.EPISODE) for name in columns) and are_episodes
    if not has_own:
        columns[key] = lane
    others = "episodes" if are_episodes else "environments"
    return Table(
        {name: values[is_step] for name, values in columns.items()},
        {} if has_own else {key: role},
        left_out=left_out,
        dropped={"padding": int(np.count_nonzero(~is_step))},
        notes=[f"read axis {steps_axis} of the arrays as steps, and axis {1 - steps_axis} as {others}"],
    )


def _fits(values: Array, grid: tuple[int, ...]) -> bool:
    """It has the action's two axes, one of which may have a final observation more."""
    return values.ndim >= 2 and (values.shape[0] - grid[0], values.shape[1] - grid[1]) in ((0, 0), (0, 1), (1, 0))


def _has_two_axes(arrays: Mapping[str, Array], action: str, state: Sequence[str]) -> bool:
    grid = arrays[action].shape[:2]
    if grid[1] == 1:
        return False
    for name, values in arrays.items():
        if suggests(name, Role.REWARD, *END_FLAGS) and len(values) == grid[0]:
            return _fits(values, grid)
    actions = arrays[action]
    if actions.ndim == 2 and are_one_hot(actions):
        return False
    # Beside states of one number each, rows of whole numbers are episodes if they seldom recur, as a vector's would.
    are_varied = actions.dtype.kind in "iu" and grid[1] > 2 and 2 * len(np.unique(actions, axis=0)) > grid[0]
    return any(_fits(arrays[name], grid) and (arrays[name].ndim > 2 or are_varied) for name in state)


def _axis_of_steps(arrays: Mapping[str, Array], action: str, state: Sequence[str]) -> int:
    """That with a final observation, or one end in each row, or the least change in the state, or the longer."""
    grid = arrays[action].shape[:2]
    for name, values in arrays.items():
        for axis in (0, 1):
            if values.shape[axis] > grid[axis]:
                return axis
            if suggests(name, *END_FLAGS) and _ends_once(values, axis):
                return axis
    for values in (arrays[name] for name in state if name in arrays and arrays[name].dtype.kind in "fiu"):
        corner = values[:200, :200].astype(np.float64)
        if min(grid) > 1:
            down, across = (np.abs(np.diff(corner, axis=axis)).mean() for axis in (0, 1))
            if 0 < min(down, across) < _SMOOTHER * max(down, across):
                return int(across < down)
    return int(grid[1] > grid[0])


def _ends_once(flags: Array, axis: int) -> bool:
    """Whether each row along the axis ends with a flag, or has one run of them that padding follows."""
    is_set = np.moveaxis(flags, axis, 1) == 1
    runs = (np.diff(is_set.astype(np.int8), axis=1, prepend=0) == 1).sum(axis=1)
    return not is_set.all() and bool(is_set[:, -1].all() or (runs == 1).all())


def _padding(columns: Mapping[str, Array], state: Sequence[str], steps: int) -> Array:
    """The rows after an end, if they are all flagged too or their states are all zeros or NaN."""
    size = len(next(iter(columns.values())))
    is_end, is_blank = np.zeros(size, bool), np.ones(size, bool)
    for name, values in columns.items():
        if suggests(name, *END_FLAGS):
            is_end |= (values.reshape(size, -1) == 1).any(axis=1)
        elif name in state:
            is_blank &= ((values == 0) | (values != values)).reshape(size, -1).all(axis=1)
    is_after: Array = is_end.reshape(-1, steps).cumsum(axis=1).ravel() > is_end
    is_padding = is_blank[is_after].all() or (is_end[is_after].all() and steps > 2)
    return is_after if is_padding else np.zeros(size, bool)


def _is_prefix(mask: Array, steps: int) -> bool:
    """Whether it is set for each episode's first steps only."""
    if mask.dtype.kind not in "biuf" or mask.size != len(mask) or not np.isin(mask, (0, 1)).all():
        return False
    return bool((np.diff(mask.reshape(-1, steps).astype(np.int8)) <= 0).all())


def _ends_early(columns: Mapping[str, Array], is_step: Array, steps: int) -> bool:
    """Whether more steps follow some end flag along the axis."""
    has_next = np.roll(is_step, -1) & (np.arange(len(is_step)) % steps < steps - 1)
    flags = [values for name, values in columns.items() if suggests(name, *END_FLAGS)]
    return any((values.reshape(len(values), -1)[has_next] == 1).any() for values in flags)
