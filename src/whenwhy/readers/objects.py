"""Logs that are Python objects: data frames, records, and (state, action) pairs."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ..errors import LogError
from ..log.steps import Role
from . import predicates
from .formats import documents, records, traces
from .predicates import Predicates
from .table import ACTION, EPISODE, Table
from .tables.joining import join


def read(source: Any, derived: Predicates) -> tuple[Table, Predicates]:
    """The table, and the predicates that are still to be applied: pairs give them the very states that they hold."""
    if isinstance(source, Mapping):
        return documents.read({key: _as_list(value) for key, value in source.items()}, "log"), derived
    if hasattr(source, "collect"):
        raise LogError("this frame is lazy: pass frame.collect()")
    if _is_frame(source):
        return _from_frame(source), derived
    try:
        items = list(map(_item, source))
    except (TypeError, ValueError) as error:
        raise LogError(f"a log is a path, a data frame, or (state, action) pairs ({error})") from error
    if not items:
        raise LogError("there are no steps in this log")
    if all(map(_is_frame, items)):
        return join(list(map(_from_frame, items))), derived
    if not all(isinstance(item, tuple) for item in items):
        return documents.read(items, "log"), derived
    table = _from_pairs([state for state, _ in items], [action for _, action in items], derived)
    return table._replace(columns={**table.columns, **getattr(source, "columns", {})}), Predicates({})


def _as_list(column: Any) -> Any:
    """A dictionary may hold its columns as tuples, arrays or series."""
    if hasattr(column, "__array__") and np.ndim(column) > 0:
        return list(np.asarray(column))
    return list(column) if isinstance(column, tuple) else column


def _is_frame(source: Any) -> bool:
    return hasattr(source, "__arrow_c_stream__")


def _from_frame(frame: Any) -> Table:
    import pyarrow as pa

    from .cells import arrow
    from .tables import shaping

    if hasattr(frame, "reset_index"):
        return _from_pandas(frame)
    with arrow.errors():
        table = frame if isinstance(frame, pa.Table) else pa.RecordBatchReader.from_stream(frame).read_all()
        return shaping.from_arrow(table)


def _from_pandas(frame: Any) -> Table:
    """A named index is data, and Python objects are read as records are."""
    import pyarrow as pa

    from .cells import arrow
    from .tables import shaping

    frame = frame.reset_index(drop=not any(frame.index.names) or any(name in frame for name in frame.index.names))
    columns: list[tuple[str, Any]] = []
    for position, (name, kind) in enumerate(zip(frame.columns, frame.dtypes, strict=True)):
        column = frame.iloc[:, position]
        if kind.name == "category":
            values = arrow.take(arrow.texts(list(map(str, kind.categories))), column.cat.codes.to_numpy())
        elif kind.name == "object":
            values = [None if gap else _copied(value) for value, gap in zip(column, column.isna(), strict=True)]
        else:
            with arrow.errors():
                values = pa.array(column)
        columns.append((".".join(filter(None, map(str, name))) if isinstance(name, tuple) else str(name), values))
    return shaping.flat(Table(shaping.by_name(columns)))


def _item(item: Any) -> Any:
    is_transcript = isinstance(item, list) and all(isinstance(part, Mapping) and "role" in part for part in item)
    if isinstance(item, Mapping) or _is_frame(item) or is_transcript:
        return item
    state, action = map(_copied, item)
    if isinstance(state, Iterable) and not isinstance(state, Sequence | set | frozenset | Mapping | np.ndarray):
        state = list(state)  # a one-shot iterator
    return state, action.item() if isinstance(action, np.ndarray) and action.size == 1 else action


def _copied(value: Any) -> Any:
    """A generator may hand over the same mutable state again and again."""
    if isinstance(value, np.ndarray) and not value.ndim:
        return value[()]
    if isinstance(value, dict):
        return {key: _copied(part) for key, part in value.items()}
    return value.copy() if isinstance(value, set | list | np.ndarray) else value


def _from_pairs(states: list[Any], actions: list[Any], derived: Predicates) -> Table:
    # A tuple such as ("stack", "a") is one name, where one of numbers is a vector.
    is_worded = isinstance(actions[0], tuple) and any(isinstance(part, str) for part in actions[0])
    if is_worded or isinstance(actions[0], bool | np.bool_):
        actions = [None if action is None else str(action) for action in actions]
    columns: dict[str, Any] = {}
    if not derived.functions or derived.keep_columns:
        if all(isinstance(state, set | frozenset) for state in states) and not derived.functions:
            table = traces.as_table(traces.Traces([traces.Trace("0", states, actions)]))
            return Table({name: column for name, column in table.columns.items() if name != EPISODE}, table.roles)
        columns = _state_columns(states)
    columns |= predicates.evaluate(derived.functions, states)
    name = ACTION if "action" in columns else "action"
    return Table({**columns, name: actions}, {**dict.fromkeys(columns, Role.STATE), name: Role.ACTION})


def _state_columns(states: list[Any]) -> dict[str, Any]:
    if all(isinstance(state, Mapping) for state in states):
        return dict(records.from_records(states).columns)
    if any(isinstance(state, Mapping) for state in states):
        raise LogError("the states must all be sets of names, numbers, vectors or dictionaries")
    return {"state": states}
