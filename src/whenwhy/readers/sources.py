"""Reads a log from wherever it is: files, a data frame or Python pairs."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .. import files, progress
from ..errors import LogError
from . import formats, roles, traces
from .archive import open_archive
from .build import Draft, build
from .log import Log, Origin, natural_key
from .roles import Predicates

Columns = str | Sequence[str] | None


def read_log(
    source: Any,
    *,
    action: Columns = None,
    state: Columns = None,
    ignore: Columns = None,
    episode: Columns = None,
    count: Columns = None,
    predicates: Predicates | None = None,
) -> Log:
    """Read a path, a glob, a list of paths, a data frame, or an iterable of (state, action) pairs.

    The keywords name a table's columns. `predicates` replaces each raw state with the values of
    these functions of it.
    """
    named = (action, state, ignore, episode, count)
    reader = _Reader(roles.Choices(*map(_names, named)), predicates or {})
    progress.report("reading")
    if not (paths := paths_of(source)):
        return build(reader.draft([("log", reader.adopt(source))], Origin()))
    name = Path(source if isinstance(source, str | os.PathLike) else paths[0])
    notes = []
    if name.is_dir() and len(suffixes := Counter(path.suffix.lower() for path in paths).most_common(2)) > 1:
        (usual, most), (_, fewer) = suffixes  # a domain or a config file often lies beside the logs
        notes = [f"skipped {path.name}" for path in paths if most > fewer and path.suffix.lower() != usual]
        paths = [path for path in paths if most == fewer or path.suffix.lower() == usual]
    parts = [(str(path), reader.open(path)) for path in paths]
    with files.naming(name if len(paths) > 1 else paths[0]):
        return build(reader.draft(parts, Origin(name.name or str(name), tuple(map(str, paths)), notes=tuple(notes))))


def _names(columns: Any) -> list[str]:
    if isinstance(columns, str):
        return columns.split(",") if columns else []
    return [] if columns is None else list(map(str, columns if isinstance(columns, Iterable) else [columns]))


def paths_of(source: Any) -> list[Path]:
    """The files that a source names; none if it is data."""
    if isinstance(source, list | tuple) and source and all(isinstance(item, str | os.PathLike) for item in source):
        return list({path.absolute(): path for item in source for path in paths_of(item)}.values())
    if not isinstance(source, str | os.PathLike):
        return []
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path.expanduser raises on a name like ~draft.csv)
    with files.naming(path):
        if path.is_dir() and not formats.minari_folder(path):
            inside = (child for child in path.rglob("*") if child.is_file())
            found = [child for child in inside if all(part[0] not in "._" for part in child.relative_to(path).parts)]
        elif path.exists() or not set(str(path)) & set("*?["):
            return [path]
        else:
            found = list(Path(path.anchor).glob(str(path.relative_to(path.anchor))))
    if not found:
        raise LogError(f"{path}: no files there")
    return sorted(found, key=lambda match: natural_key(str(match)))


class _Reader:
    """Every source becomes either traces or Arrow batches."""

    def __init__(self, choices: roles.Choices, predicates: Predicates) -> None:
        self.choices, self.predicates = choices, predicates
        self.left_out: dict[str, str] = {}

    def open(self, path: Path) -> Any:
        with files.naming(path):
            if not formats.is_archive(path):
                return formats.open_file(path)
            from . import arrays

            with open_archive(path) as archive, formats.arrow_errors():
                if "whenwhy" in archive:
                    raise LogError("this is a saved policy: open it alone, with whenwhy.load")
                table, left_out = arrays.from_npz(archive, self.choices)
            self.left_out |= left_out
            return [table]

    def adopt(self, source: Any) -> Any:
        if isinstance(source, Mapping):
            if "traces" not in source:
                raise LogError("a dictionary is a log only in the paper's layout. Pass columns as a data frame")
            return traces.from_document(source)
        if hasattr(source, "collect"):
            raise LogError("this frame is lazy: pass frame.collect()")
        if _is_frame(source):
            return _batches(source)
        try:
            items = [item if isinstance(item, Mapping) or _is_frame(item) else _pair(*item) for item in source]
        except (TypeError, ValueError) as error:
            raise LogError(f"a log is a path, a data frame, or (state, action) pairs ({error})") from error
        if items and all(map(_is_frame, items)):
            return [batch for frame in items for batch in _batches(frame)]
        if not all(isinstance(item, tuple) for item in items):
            return [formats.table_of(items)]
        return traces.Traces([("0", [state for state, _ in items], [action for _, action in items])])

    def draft(self, parts: list[tuple[str, Any]], origin: Origin) -> Draft:
        sets = {name: content for name, content in parts if isinstance(content, traces.Traces)}
        if 0 < len(sets) < len(parts):
            raise LogError("these files are in different formats, so they cannot be one log")
        choices, predicates = self.choices, self.predicates
        if sets:
            if choices.action or choices.episode or choices.count:
                raise LogError("--action, --episode and --count name a table's columns, and this log is no table")
            merged = traces.merge(sets)
            if not predicates and (origin.files or _are_sets_of_fluents(merged.episodes[0][1])):
                return traces.draft(merged, choices, origin)
            from . import arrays

            table, choices = arrays.from_episodes(merged, choices, predicates)
            parts, predicates = [(origin.name, [table])], {}
        from . import tables

        choices = choices._replace(ignore=[name for name in choices.ignore if name not in self.left_out])
        with formats.arrow_errors():
            return tables.draft(parts, choices, predicates, origin._replace(left_out=tuple(self.left_out.items())))


def _is_frame(source: Any) -> bool:
    return hasattr(source, "__arrow_c_stream__")


def _batches(frame: Any) -> Any:
    import pyarrow

    if hasattr(frame, "reset_index"):  # pandas: a named index is data, and what Arrow cannot convert is read as text
        frame = frame.reset_index(drop=not any(frame.index.names))
        for position, kind in enumerate(frame.dtypes):
            column = frame.iloc[:, position]
            if kind.name == "category" or (kind.name == "object" and column.dropna().map(type).nunique() > 1):
                frame.isetitem(position, column.astype(str).where(column.notna()))
    with formats.arrow_errors():
        try:
            return pyarrow.table(frame).to_batches(1 << 18)
        except ValueError as error:
            raise LogError(f"cannot read this frame: {error}") from error


def _pair(*step: Any) -> tuple[Any, Any]:
    """A generator may hand over the same mutable state again and again, or a one-shot iterator."""
    state, action = (part.item() if isinstance(part, np.ndarray) and not part.ndim else part for part in step)
    if isinstance(state, set | list | dict | np.ndarray):
        state = state.copy()
    elif isinstance(state, Iterable) and not isinstance(state, str | tuple | frozenset | Mapping):
        state = list(state)
    return state, action.item() if isinstance(action, np.ndarray) and action.size == 1 else action


def _are_sets_of_fluents(states: Sequence[Any]) -> bool:
    """Lists of names are, unless they are all as long and repeat an item, like the rows of a board."""
    if all(isinstance(state, set | frozenset) for state in states):
        return True
    if not all(isinstance(state, set | frozenset | list | tuple | np.ndarray) for state in states):
        return False
    if not all(isinstance(item, str) for state in states for item in state):
        return False
    return len(set(map(len, states))) > 1 or all(len(set(state)) == len(state) for state in states)
