"""Rollouts held as named arrays, as Stable-Baselines, imitation, D4RL and their like save them."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ...bits import Array
from ...errors import LogError
from ...log.steps import Role
from ..archive import open_archive
from ..naming import Choices, listing, matching
from ..roles.action_names import action_columns
from ..roles.names import END_FLAGS, is_no_state, suggests
from ..table import EPISODE, Table
from . import axes

_PICKLED = "pickled, so never opened"


def read_npz(path: Path, choices: Choices) -> Table:
    arrays, left_out = {}, {}
    with open_archive(path) as archive:
        if "whenwhy" in archive:
            raise LogError("this is a saved policy: open it alone, with whenwhy.load")
        for name in archive:
            try:
                arrays[name] = np.atleast_1d(archive[name])
            except ValueError as error:
                if "allow_pickle" not in str(error):
                    raise
                left_out[name] = _PICKLED
    for name in left_out:
        if action_columns([name], {}, Choices()) or _is_state(name, choices):
            raise LogError(f"{name!r} is a pickled array, which is never opened. Save it as numbers, or --ignore it")
    return as_table(arrays, choices, left_out)


def _is_state(name: str, choices: Choices) -> bool:
    if any(matching(pattern, [name]) for pattern in choices.ignore):
        return False
    if choices.state:
        return any(matching(pattern, [name]) for pattern in choices.state)
    return not is_no_state(name)


def as_table(arrays: dict[str, Array], choices: Choices, left_out: dict[str, str]) -> Table:
    """The arrays that have one entry for each step."""
    actions = action_columns(list(arrays), {}, choices)
    if not actions:
        raise LogError(f"cannot tell which array is the action among {listing(arrays)}: use --action")
    state = [name for name in arrays if name not in actions and _is_state(name, choices)]
    if unrolled := axes.unrolled(arrays, actions[0], state):
        return unrolled._replace(left_out={**unrolled.left_out, **left_out})
    steps = len(arrays[actions[0]])
    for name in list(arrays):
        if (ends := _episode_ends(name, arrays[name], steps)) is not None:
            del arrays[name]
            arrays.setdefault("indices", ends[:-1])
    starts = _episode_starts(arrays, steps, choices)
    columns: dict[str, Array] = {}
    if arrays.pop("indices", None) is not None:  # imitation's layout, where `terminal` has one entry an episode
        columns[EPISODE] = np.searchsorted(starts, np.arange(steps), side="right")
        is_terminal = arrays.pop("terminal", np.zeros(0))
        if is_terminal.shape == (len(starts) + 1,):
            is_last = np.append(np.diff(columns[EPISODE]) != 0, True)[:steps]
            columns["terminal"] = is_last & is_terminal.astype(bool)[columns[EPISODE]]
            columns["truncated"] = is_last & ~columns["terminal"]
    final_observations = np.append(starts, steps) + np.arange(len(starts) + 1)
    for name, values in arrays.items():
        if len(values) == steps + len(final_observations):
            columns[name] = np.delete(values, final_observations, axis=0)
        elif len(values) == steps or (len(values) == steps + 1 and name in state):
            columns[name] = values[:steps]
        elif name in state and (len(values) > steps / 2 or state == [name]):
            raise LogError(f"{name!r} has {len(values):,} entries for {steps:,} actions, and no episode marks say why")
        else:
            left_out[name] = "not one per step"
    return Table(columns, {EPISODE: Role.EPISODE} if EPISODE in columns else {}, left_out=left_out)


def _episode_ends(name: str, values: Array, steps: int) -> Array | None:
    """From an array with each episode's end or length, if it accounts for all the steps."""
    match = re.fullmatch("(?:episode|ep|traj)_(ends|lengths|lens)|lengths", name)
    if not match or values.ndim != 1 or values.dtype.kind not in "iu" or not 0 < len(values) < steps:
        return None
    ends = values.astype(np.int64) if match[1] == "ends" else np.cumsum(values, dtype=np.int64)
    return ends if ends[-1] == steps else None


def _episode_starts(arrays: Mapping[str, Array], steps: int, choices: Choices) -> Array:
    """The step at which each episode but the first begins."""
    if (starts := arrays.get("indices")) is not None:
        is_whole = starts.ndim == 1 and (starts.dtype.kind in "iu" or not len(starts))
        if not is_whole or (np.diff(starts, prepend=0, append=steps) < 0).any():
            raise LogError("'indices' does not split the actions into episodes")
        return starts.astype(np.int64)
    breaks = np.zeros(max(steps - 1, 0), bool)
    for name, values in arrays.items():
        if values.size != steps:
            continue
        flat = values.ravel()
        if suggests(name, *END_FLAGS):
            breaks |= flat[:-1] == 1
        elif suggests(name, Role.FIRST):
            breaks |= flat[1:] == 1
        elif suggests(name, Role.EPISODE) or name in choices.episode:
            breaks |= flat[1:] != flat[:-1]
    return np.flatnonzero(breaks) + 1
