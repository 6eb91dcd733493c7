"""Minari datasets, read from their HDF5, Arrow or Parquet files.

Minari's own loader may build the environment that a dataset names, which imports a module of the dataset's choosing.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ... import limits
from ...bits import Array
from ...errors import LogError
from ...log.steps import Role
from ..paths import MINARI_FILE
from ..table import Table
from . import hdf5

_PARTS = {
    "observations": ("observation", Role.STATE),
    "actions": ("action", Role.ACTION),
    "rewards": ("reward", Role.REWARD),
    "terminations": ("terminated", Role.TERMINATED),
    "truncations": ("truncated", Role.TRUNCATED),
    "infos": ("info", Role.OUTCOME),
}
_MASKS = ("observation.action_mask", "info.action_mask")
_JPEG = b"\xff\xd8\xff"

Leaves = Iterator[tuple[str, Array]]  # what follows a part's name in each column's, and the values
Episode = tuple[int, dict[str, dict[str, Array]]]


def read(folder: Path) -> Table:
    pieces: dict[str, list[Array]] = {"episode": []}
    roles = {"episode": Role.EPISODE}
    left_out = {}
    for number, parts in _hdf5_episodes(folder) if (folder / MINARI_FILE).is_file() else _arrow_episodes(folder):
        if "" not in parts.get("rewards", {}):
            raise LogError(f"episode {number} has no rewards, so this is not a Minari dataset")
        steps = len(parts["rewards"][""])
        pieces["episode"].append(np.full(steps, number))
        for part, leaves in parts.items():
            for suffix, values in leaves.items():
                name, role = _PARTS[part]
                name += suffix
                roles[name] = Role.MASK if name in _MASKS else role
                if _are_images(values):
                    left_out[name] = "compressed images"
                elif len(values) not in (steps, steps + 1):
                    left_out[name] = "not one for each step"
                else:  # an extra entry is from before the first step, or for an observation, after the last
                    is_outcome = roles[name] == Role.OUTCOME
                    pieces.setdefault(name, []).append(values[len(values) - steps :] if is_outcome else values[:steps])
    if not pieces["episode"]:
        raise LogError("this Minari dataset has no episodes")
    columns = {}
    for name, arrays in pieces.items():
        if len(arrays) == len(pieces["episode"]) and len({array.shape[1:] for array in arrays}) == 1:
            columns[name] = np.concatenate(arrays)
        else:
            left_out.setdefault(name, "not alike in every episode")
    if lost := next((name for name in left_out if roles[name] == Role.ACTION), None):
        raise LogError(f"{lost} cannot be read: {left_out[lost]}")
    return Table(columns, {name: roles[name] for name in columns}, is_in_order=True, left_out=left_out)


def _are_images(values: Array) -> bool:
    first = values[0] if len(values) else None
    if isinstance(first, np.ndarray) and first.dtype == np.uint8:
        first = first.tobytes()
    return isinstance(first, bytes) and first.startswith(_JPEG)


def _hdf5_episodes(folder: Path) -> Iterator[Episode]:
    size = 0

    def leaves(node: Any, suffix: str) -> Leaves:
        nonlocal size
        if isinstance(node, Mapping):
            for key in node:
                index = key.removeprefix("_index_")
                yield from leaves(_member(node, key), f"{suffix}.{key}" if index == key else f"{suffix}[{index}]")
        elif node.shape:
            size += node.nbytes
            limits.check("bytes once decompressed", size, limits.ARRAY_BYTES)
            yield suffix, hdf5.values_of(node)

    with hdf5.opened(folder / MINARI_FILE) as file:
        for number in sorted(int(key.removeprefix("episode_")) for key in file):
            group = _member(file, f"episode_{number}")
            yield number, {part: dict(leaves(_member(group, part), "")) for part in _PARTS if part in group}


def _member(group: Any, key: str) -> Any:
    import h5py

    if not isinstance(group.get(key, getlink=True), h5py.HardLink):
        raise LogError(f"{group.name}/{key} refers to data elsewhere, which is never opened")
    return group[key]


def _arrow_episodes(folder: Path) -> Iterator[Episode]:
    """A folder for each episode, whose last row holds the final observation and padding."""
    import pyarrow
    import pyarrow.feather
    import pyarrow.parquet

    for number in sorted(int(path.name) for path in folder.iterdir() if path.name.isdecimal()):
        paths = sorted((folder / str(number)).glob("part-*"))
        try:
            readers = {".parquet": pyarrow.parquet.read_table, ".arrow": pyarrow.feather.read_table}
            table = pyarrow.concat_tables(readers[path.suffix](path) for path in paths)
        except (pyarrow.ArrowException, KeyError) as error:
            raise LogError(f"episode {number} of this Minari dataset is damaged ({error})") from error
        parts = {}
        for part in _PARTS:
            if part in table.column_names:
                rows = table if part in ("observations", "infos") else table.slice(0, max(len(table) - 1, 0))
                parts[part] = dict(_arrow_leaves(rows[part].combine_chunks(), ""))
        yield number, parts


def _arrow_leaves(array: Any, suffix: str) -> Leaves:
    from pyarrow import types

    if types.is_struct(array.type):
        for field, values in zip(array.type, array.flatten(), strict=True):
            is_index = field.name.isdecimal()
            yield from _arrow_leaves(values, f"{suffix}[{field.name}]" if is_index else f"{suffix}.{field.name}")
    elif types.is_fixed_size_list(array.type) and not array.null_count:
        yield suffix, array.flatten().to_numpy(zero_copy_only=False).reshape(len(array), array.type.list_size)
    else:
        yield suffix, array.to_numpy(zero_copy_only=False)
