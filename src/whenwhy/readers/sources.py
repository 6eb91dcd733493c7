"""Reads a log from wherever it is: files, a data frame or Python objects."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from .. import files, progress
from ..errors import LogError
from ..log.steps import Origin, Steps
from . import detection, paths, unpacking
from .assembly.steps import assemble
from .naming import Choices
from .predicates import Functions, Predicates
from .table import Table

Columns = str | Sequence[str] | None


def read_steps(
    source: Any,
    *,
    action: Columns = None,
    state: Columns = None,
    ignore: Columns = None,
    episode: Columns = None,
    count: Columns = None,
    names: Columns = None,
    predicates: Functions | None = None,
    keep_columns: bool = False,
) -> Steps:
    """Read a path, a glob, a list of paths, a data frame, records, or an iterable of (state, action) pairs.

    The first keywords choose a table's columns, and `names` names those of a file with no header. `predicates` are
    functions of each raw state. Their values take its place, or join its columns with `keep_columns`.
    """
    options = {"action": action, "state": state, "ignore": ignore, "episode": episode, "count": count, "names": names}
    given = {option: _names(value) for option, value in options.items()}
    choices = Choices(*given.values())
    settings = tuple((option, ",".join(value)) for option, value in given.items() if value)
    derived = Predicates(predicates or {}, keep_columns)
    progress.report("reading")
    found = paths.find(source)
    if not found.paths:
        from . import objects

        table, derived = objects.read(source, derived)
        return assemble([("log", table)], choices, Origin(settings=settings), derived)
    name = Path(source if isinstance(source, str | os.PathLike) else found.paths[0])
    partitions = zip(found.paths, paths.partitions_of(found.paths, name), strict=True)
    tables = [(str(path), _read(path, keys, choices)) for path, keys in partitions]
    origin = Origin(name.name or str(name), tuple(map(str, found.paths)), notes=tuple(found.notes), settings=settings)
    with files.naming(name if len(tables) > 1 else found.paths[0]):
        if not any(table.columns for _, table in tables):
            raise LogError("the file is empty, or has no steps")
        return assemble(tables, choices, origin, derived)


def paths_of(source: Any) -> list[Path]:
    """The files that a source names; none if it is data."""
    return paths.find(source).paths


def saved_policy_in(source: Any) -> Path | None:
    found = paths_of(source)
    return found[0] if len(found) == 1 and is_saved_policy(found[0]) else None


def is_saved_policy(path: Path) -> bool:
    with files.naming(path):
        if not path.is_file() or unpacking.head_of(path, 4) != b"PK\3\4":
            return False
    from .archive import open_zip

    try:
        with open_zip(path) as packed:
            return "whenwhy.npy" in packed.namelist()
    except (LogError, OSError):  # reading it as a log will say what is wrong
        return False


def _names(columns: Any) -> list[str]:
    if isinstance(columns, str):
        return columns.split(",") if columns else []
    return [] if columns is None else list(map(str, columns if isinstance(columns, Iterable) else [columns]))


def _read(path: Path, partition: Mapping[str, str | None], choices: Choices) -> Table:
    with files.naming(path):
        table = detection.read(path, choices)
    if table.is_in_order or not partition or not table.size:
        return table
    from .cells import arrow

    columns = {key: arrow.repeated(value, table.size) for key, value in partition.items() if key not in table.columns}
    return table._replace(columns={**table.columns, **columns}, is_partition=True)
