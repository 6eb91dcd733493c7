"""Rollouts held in arrays, as tables: `.npz` archives, Minari datasets and lists of raw states."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ..bits import Array
from ..errors import LogError
from . import roles
from .formats import array_of
from .predicates import evaluate
from .roles import Predicates
from .traces import Traces


def from_npz(archive: Mapping[str, Array], choices: roles.Choices) -> tuple[pa.Table, dict[str, str]]:
    """The arrays that have one entry per step, and the reason each other one is left out."""
    arrays, left_out = {}, {}
    for name in archive:
        try:
            arrays[name] = np.atleast_1d(archive[name])
        except ValueError as error:
            if "allow_pickle" not in str(error):
                raise
            left_out[name] = "pickled, so never opened"
    role = roles.assign(list(archive), choices)
    if not role.action:
        raise LogError(f"cannot tell which array is the action among {roles.listing(list(archive))}: use --action")
    if pickled := [name for name in role.action + role.state if name in left_out]:
        raise LogError(f"{pickled[0]!r} is a pickled array, which is never opened. Save it as numbers, or --ignore it")
    shape = arrays[role.action[0]].shape
    steps = shape[0]
    if shape[1:2] > (1,) and any(
        arrays[name].ndim > 2 and arrays[name].shape[1] - shape[1] in (0, 1) for name in role.state
    ):
        raise LogError("the arrays have an axis for episodes or environments: reshape them to one row per step")
    starts = _episode_starts(arrays, role, steps)
    final_observations = np.append(starts, steps) + np.arange(len(starts) + 1)
    columns = {}
    if arrays.pop("indices", None) is not None:
        columns["episode"] = pa.array(np.searchsorted(starts, np.arange(steps), side="right"))
        arrays.pop("terminal", None)
    for name, values in arrays.items():
        if len(values) == steps + len(final_observations):
            values = np.delete(values, final_observations, axis=0)
        if len(values) == steps:
            columns[name] = _column(values)
        elif name in role.state and (len(values) > steps / 2 or role.state == [name]):
            raise LogError(f"{name!r} has {len(values):,} entries for {steps:,} actions, and no episode marks say why")
        else:
            left_out[name] = "not one per step"
    return pa.table(columns), left_out


def _episode_starts(arrays: dict[str, Array], role: roles.Roles, steps: int) -> Array:
    """The step at which each episode but the first begins."""
    if (starts := arrays.get("indices")) is not None:  # imitation's layout
        if starts.ndim != 1 or starts.dtype.kind not in "iu" or (np.diff(starts, prepend=0, append=steps) < 0).any():
            raise LogError("'indices' does not split the actions into episodes")
        return starts.astype(np.int64)
    breaks = np.zeros(max(steps - 1, 0), bool)
    for name, values in arrays.items():
        if values.size == steps:
            flat = values.ravel()
            breaks |= (name in role.last) & (flat[:-1] == 1) | (name in role.first) & (flat[1:] == 1)
            breaks |= (name in role.episode) & (flat[1:] != flat[:-1])
    return np.flatnonzero(breaks) + 1


def from_minari(folder: Path) -> Iterator[pa.Table]:
    try:
        from minari import MinariDataset

        for episode in MinariDataset(folder).iterate_episodes():
            steps = len(episode.rewards)
            state = {name: _column(values[:steps]) for name, values in _leaves("observation", episode.observations)}
            action = np.column_stack([values for _, values in _leaves("action", episode.actions)])
            yield pa.table({"episode": np.full(steps, episode.id), **state, "action": _column(action)})
    except ImportError as error:
        raise LogError(f"this dataset needs Minari: pip install 'whenwhy[minari]' ({error})") from error
    except (AssertionError, KeyError, ValueError) as error:
        raise LogError(f"Minari cannot open this dataset: {error!r}") from error


def from_episodes(traces: Traces, choices: roles.Choices, predicates: Predicates) -> tuple[pa.Table, roles.Choices]:
    """Raw states (numbers, vectors or dictionaries) as a table, and the roles of its columns."""
    steps = [(name, *pair) for name, states, actions in traces.episodes for pair in zip(states, actions, strict=False)]
    if not steps:
        raise LogError("there are no steps in this log")
    episodes, states, actions = zip(*steps, strict=True)
    try:
        if predicates:
            columns = evaluate(predicates, states)
        elif isinstance(states[0], Mapping):
            names = dict.fromkeys(name for state in states for name in state)
            columns = {str(name): _cells([state.get(name) for state in states]) for name in names}
        elif isinstance(states[0], tuple | list) and any(isinstance(item, str) for item in states[0]):
            columns = {f"state[{index}]": _cells(items) for index, items in enumerate(zip(*states, strict=True))}
        else:
            columns = {"state": _cells(states)}
    except (TypeError, ValueError, AttributeError, OverflowError, pa.ArrowException) as error:
        raise LogError(f"the states must all be sets of names, numbers, vectors or dictionaries ({error})") from error
    labels = [None if action is None else str(action) for action in actions]
    choices = choices._replace(action=["(action)"], episode=["(episode)"], state=choices.state or list(columns))
    return pa.table({**columns, "(action)": labels, "(episode)": episodes}), choices


def _cells(values: Sequence[Any]) -> pa.Array:
    if isinstance(values[0], np.ndarray):
        return _column(np.array(values))
    return array_of(values)


def _leaves(name: str, space: Any) -> Iterator[tuple[str, Array]]:
    if isinstance(space, dict):
        for key, part in space.items():
            yield from _leaves(f"{name}.{key}", part)
    elif isinstance(space, tuple):
        for index, part in enumerate(space):
            yield from _leaves(f"{name}[{index}]", part)
    else:
        yield name, np.asarray(space)


def _column(values: Array) -> pa.Array:
    if names := values.dtype.names:
        return pa.StructArray.from_arrays([_column(values[name]) for name in names], names)
    if values.dtype == np.float16:
        values = _halves_as_singles()[values.view(np.uint16)]
    native = values.dtype.newbyteorder("=")
    flat = pa.array(values.ravel().astype(str if values.dtype.kind == "S" else native, copy=False))
    return flat if len(flat) == len(values) else pa.FixedSizeListArray.from_arrays(flat, len(flat) // len(values))


@cache
def _halves_as_singles() -> Array:
    """Every float16, through its shortest decimal, so that 0.1 stays 0.1."""
    return np.arange(2**16, dtype=np.uint16).view(np.float16).astype(str).astype(np.float32)
