"""HDF5 files: flat arrays as in D4RL, arrays for each episode as in d3rlpy, or a group for each episode."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ... import limits
from ...bits import Array
from ...errors import LogError
from ...log.columns import natural_key
from ..naming import Choices
from ..roles.action_names import has_action
from ..roles.names import END_FLAGS, suggests
from ..table import Table
from .arrays import as_table

Arrays = dict[str, Array]
_METADATA = "metadata/"  # where D4RL keeps the policy's weights


def read(path: Path, choices: Choices) -> Table:
    arrays = _datasets(path)
    if "num_episodes" in arrays:
        arrays = {re.sub(r"(.+)_(\d+)$", r"\2/\1", name): values for name, values in arrays.items()}
    groups = _groups_with_actions(arrays, choices)
    if len(groups) > 1 or any(name[-1].isdigit() for name in groups):
        inside = {f"{group}/{name}" for group, members in groups.items() for name in members}
        others = [name for name in arrays if name not in inside]
        arrays = _end_to_end(groups, choices)
    else:
        others = [name for name in arrays if name.startswith(_METADATA)]
        prefix = "".join(f"{group}/" for group in groups)
        arrays = {name.removeprefix(prefix): values for name, values in arrays.items() if name not in others}
    arrays = {name.replace("/", "."): np.atleast_1d(values) for name, values in arrays.items()}
    return as_table(arrays, choices, {name.partition("/")[0]: "not one per step" for name in others})


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    try:
        import h5py
    except ImportError as error:
        raise LogError("an HDF5 file needs h5py: pip install 'whenwhy[hdf5]'") from error
    try:
        with h5py.File(path, "r") as file:
            yield file
    except (OSError, KeyError, ValueError, TypeError, AttributeError, RuntimeError) as error:
        raise LogError(f"this HDF5 file is damaged ({error})") from error


def values_of(dataset: Any) -> Array:
    import h5py

    if dataset.external or dataset.is_virtual:
        raise LogError(f"{dataset.name} refers to data elsewhere, which is never opened")
    return np.asarray((dataset.asstr() if h5py.check_string_dtype(dataset.dtype) else dataset)[()])


def _datasets(path: Path) -> Arrays:
    """By their paths. Each field of a dataset of records is one."""
    nodes: dict[str, Any] = {}
    arrays: Arrays = {}
    with opened(path) as file:
        file.visititems(nodes.__setitem__)
        if any("pandas_type" in node.attrs for name, node in nodes.items() if "/" not in name):
            raise LogError("pandas wrote this HDF5 file in a layout of its own: save the frame as Parquet")
        datasets = {name: node for name, node in nodes.items() if getattr(node, "shape", None) is not None}
        limits.check("bytes once decompressed", sum(node.nbytes for node in datasets.values()), limits.ARRAY_BYTES)
        for name, dataset in datasets.items():
            values = values_of(dataset)
            arrays |= {f"{name}/{field}": values[field] for field in values.dtype.names or ()} or {name: values}
    return arrays


def _groups_with_actions(arrays: Arrays, choices: Choices) -> dict[str, Arrays]:
    """The outermost groups that hold an action, each with all that lies in it. None if the file itself holds one."""
    owners = {name.rpartition("/")[0] for name in arrays if has_action([name.rpartition("/")[2]], choices)}
    if "" in owners:
        return {}
    groups: dict[str, Arrays] = {}
    for name in sorted(arrays, key=natural_key):
        slashes = (slash.start() for slash in re.finditer("/", name))
        if (end := next((end for end in slashes if name[:end] in owners), None)) is not None:
            groups.setdefault(name[:end], {})[name[end + 1 :]] = arrays[name]
    return groups


def _end_to_end(episodes: dict[str, Arrays], choices: Choices) -> Arrays:
    """An episode goes by the number that ends its group's name, unless two have the same."""
    numbers = [re.sub(r".*?(\d+)$", lambda match: str(int(match[1])), name) for name in episodes]
    names = numbers if len(set(numbers)) == len(numbers) else [name.replace("/", "-") for name in episodes]
    pieces: dict[str, list[Array]] = {}
    for episode, arrays in zip(names, episodes.values(), strict=True):
        action = next(name for name in arrays if "/" not in name and has_action([name], choices))
        steps = len(np.atleast_1d(arrays[action]))
        for name, values in {"episode": np.asarray(episode), **arrays}.items():
            if not values.ndim:  # a fact about the episode, which is set at its last step if it says how that ended
                is_end = suggests(name, *END_FLAGS)
                values = (np.arange(steps) == steps - 1) & bool(values) if is_end else np.full(steps, values)
            if len(values) in (steps, steps + 1):
                pieces.setdefault(name, []).append(values[:steps])
    try:
        return {name: np.concatenate(parts) for name, parts in pieces.items()}
    except ValueError as error:
        raise LogError("the episodes' arrays differ in their shapes") from error
