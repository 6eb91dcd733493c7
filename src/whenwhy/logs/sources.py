"""Reads a log from wherever it is: files, a data frame or Python pairs."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .. import files, progress
from ..errors import LogError
from . import formats, roles, traces
from .archive import open_archive
from .build import Draft, build
from .log import Log, Origin, natural_key

Columns = str | Sequence[str] | None
Predicates = Mapping[str, Callable[[Any], Any]]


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
    choices = roles.Choices(*(value.split(",") if isinstance(value, str) else value or () for value in named))
    reader = _Reader(choices, predicates or {})
    progress.report("reading")
    if not (paths := paths_of(source)):
        return build(reader.draft([("log", reader.adopt(source))], Origin()))
    name = Path(source if isinstance(source, str | os.PathLike) else paths[0])
    parts = [(str(path), reader.open(path)) for path in paths]
    with files.naming(name if len(paths) > 1 else paths[0]):
        return build(reader.draft(parts, Origin(name.name or str(name), tuple(map(str, paths)))))


def paths_of(source: Any) -> list[Path]:
    """The files that a source names; none if it is data."""
    if isinstance(source, list | tuple) and source and all(isinstance(item, str | os.PathLike) for item in source):
        return [path for item in source for path in paths_of(item)]
    if not isinstance(source, str | os.PathLike):
        return []
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path.expanduser raises on a name like ~draft.csv)
    with files.naming(path):
        if path.is_dir() and not formats.minari_folder(path):
            found = [child for child in path.iterdir() if child.is_file() and child.name[0] not in "._"]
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
        if hasattr(source, "__arrow_c_stream__"):
            import pyarrow

            with formats.arrow_errors():
                return pyarrow.table(source).to_batches(1 << 18)
        if isinstance(source, Mapping):
            if "traces" not in source:
                raise LogError("a dictionary is a log only in the paper's layout. Pass columns as a data frame")
            return traces.from_document(source)
        try:
            pairs = [(_snapshot(state), action) for state, action in source]
        except (TypeError, ValueError) as error:
            raise LogError(f"a log is a path, a data frame, or (state, action) pairs ({error})") from error
        return traces.Traces([("0", [state for state, _ in pairs], [action for _, action in pairs])])

    def draft(self, parts: list[tuple[str, Any]], origin: Origin) -> Draft:
        sets = [content for _, content in parts if isinstance(content, traces.Traces)]
        if 0 < len(sets) < len(parts):
            raise LogError("these files are in different formats, so they cannot be one log")
        choices, predicates = self.choices, self.predicates
        if sets:
            if choices.action or choices.episode or choices.count:
                raise LogError("--action, --episode and --count name a table's columns, and this log is no table")
            merged = traces.merge(sets)
            states = (state for _, states, _ in merged.episodes for state in states)
            if not predicates and (origin.files or all(map(_lists_fluents, states))):
                return traces.draft(merged, choices, origin)
            from . import arrays

            table, choices = arrays.from_episodes(merged, choices, predicates)
            parts, predicates = [(origin.name, [table])], {}
        from . import tables

        choices = choices._replace(ignore=[name for name in choices.ignore if name not in self.left_out])
        with formats.arrow_errors():
            return tables.draft(parts, choices, predicates, origin._replace(left_out=tuple(self.left_out.items())))


def _snapshot(state: Any) -> Any:
    """A generator may hand over the same mutable state again and again, or a one-shot iterator."""
    if isinstance(state, set | list | dict | np.ndarray):
        return state.copy()
    return (
        list(state)
        if isinstance(state, Iterable) and not isinstance(state, str | tuple | frozenset | Mapping)
        else state
    )


def _lists_fluents(state: Any) -> bool:
    if isinstance(state, set | frozenset):
        return True
    return isinstance(state, list | tuple | np.ndarray) and (not len(state) or isinstance(state[0], str))
