"""Tables that hold a whole episode in each row, as lists."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from ...bits import Array
from ...errors import LogError
from ...log.columns import Cells
from ...log.steps import Role
from ..cells import arrow, lists
from ..naming import Choices, plain
from ..roles.action_names import action_columns, has_action, names_the_action
from ..roles.content import are_one_hot
from ..roles.names import END_FLAGS, is_whole_state, suggests
from ..table import EPISODE, STREAM, Table

_AS_JSON = str.maketrans("'", '"')


def with_lists_from_text(table: Table, choices: Choices) -> Table:
    """A CSV file holds each episode's lists as text."""
    actions = action_columns(list(table.columns), table.roles, choices)
    if not actions or not _begins_with_a_list(table.columns[actions[0]]):
        return table
    columns = dict(table.columns)
    for name in [name for name, column in columns.items() if _begins_with_a_list(column)]:
        with suppress(ValueError, RecursionError):
            texts = (text or "null" for text in columns[name].to_pylist())
            columns[name] = arrow.array_of([json.loads(text.translate(_AS_JSON)) for text in texts])
    return table._replace(columns=columns) if _holds_episodes(columns, actions) else table


def _begins_with_a_list(column: Any) -> bool:
    is_text = not isinstance(column, Cells) and arrow.is_text(column.type)
    return is_text and (column[0].as_py() or "").startswith("[") and "," in column[0].as_py()


def list_of_steps(table: Table, choices: Choices) -> str | None:
    """If each row holds an episode, a column whose lists have one entry for each step."""
    for name, column in table.columns.items():
        if holds_records(column) and has_action(_fields_of(column), choices):
            return name
    actions = action_columns(list(table.columns), table.roles, choices)
    return actions[0] if actions and _holds_episodes(table.columns, actions) else None


def _holds_episodes(columns: Mapping[str, Any], actions: list[str]) -> bool:
    """Whether each row's list of actions is an episode's, and no vector."""
    if not _is_list(action := columns[actions[0]]) or pa.types.is_fixed_size_list(action.type):
        return False
    steps = lists.sizes_of(action)
    others = [name for name in columns if name not in actions and _is_list(columns[name])]
    alongside = [name for name in others if np.isin(lists.sizes_of(columns[name]) - steps, (0, 1)).all()]
    if any(suggests(name, Role.REWARD, Role.EPISODE, *END_FLAGS) for name in alongside):
        return True
    scalars = [name for name in columns if not _is_list(columns[name])]
    if not alongside or any(suggests(name, Role.STEP, *END_FLAGS) for name in scalars):
        return False
    if len(steps) == 1:  # a log of one step would be no log
        return True
    if any(arrow.is_list(columns[name].type.value_type) or holds_records(columns[name]) for name in alongside):
        return True
    if not plain(actions[0]).endswith("s"):
        return bool(np.ptp(steps) and all(np.ptp(lists.sizes_of(columns[name]) - steps) == 0 for name in alongside))
    return bool(steps.min() != steps.max()) or not _are_vectors(arrow.whole(action).flatten(), len(steps))


def _are_vectors(items: pa.Array, rows: int) -> bool:
    """Lists of one length are, if they are continuous or one-hot."""
    if not arrow.is_numeric(items.type):
        return False
    values = arrow.floats(items).reshape(rows, -1)
    return are_one_hot(values) or bool((np.floor(values) != values).any())


def one_row_a_step(table: Table, leader: str, choices: Choices) -> Table:
    """`leader` is a column whose lists have one entry for each step."""
    steps = lists.sizes_of(table.columns[leader])
    row = np.repeat(np.arange(len(steps)), steps)
    position = np.arange(len(row)) - (np.cumsum(steps) - steps)[row]
    columns = {name: _spread(name, column, steps, row, position) for name, column in table.columns.items()}
    scalars = {name: c for name, c in table.columns.items() if not isinstance(c, Cells) and not _is_list(c)}
    totals = [name for name in scalars if suggests(name, Role.REWARD)]
    if totals and arrow.is_numeric(scalars[totals[0]].type):
        table = table._replace(returns=arrow.floats(columns[totals[0]]))
    settled = dict.fromkeys(totals, Role.EPISODE_FIELD)
    episode = arrow.array_of(row)
    if "id" in scalars and _all_differ(scalars["id"]):
        episode, settled["id"] = columns["id"], Role.BOOKKEEPING
    if holds_records(table.columns[leader]) and not names_the_action(leader):
        fields = dict(zip(_fields_of(table.columns[leader]), columns.pop(leader).flatten(), strict=True))
        columns |= fields
        settled = {name: role for name, role in settled.items() if name not in fields}

    note = "read each row as an episode"
    if not np.ptp(steps) and any(suggests(name, Role.STEP) and _counts_up(scalars[name]) for name in scalars):
        columns[STREAM], settled[STREAM] = arrow.array_of(position), Role.STREAM
        note = "read each row as a step of several environments"
    elif not choices.episode and not any(suggests(name, Role.EPISODE) for name in columns):
        columns[EPISODE], settled[EPISODE] = episode, Role.EPISODE
    return table._replace(columns=columns, roles={**table.roles, **settled}, notes=(*table.notes, note))


def _spread(name: str, column: Any, steps: Array, row: Array, position: Array) -> Any:
    """A list with one entry more than the actions ends with the final state. Other cells hold for every step."""
    if isinstance(column, Cells):
        return column.take(row)
    if _is_list(column) and np.isin((sizes := lists.sizes_of(column)) - steps, (0, 1)).all():
        return arrow.take(arrow.whole(column).flatten(), (np.cumsum(sizes) - sizes)[row] + position)
    if is_whole_state(name) and arrow.is_text(column.type):
        raise LogError(f"the observations in {name!r} are compressed or packed into text: save them as numbers")
    if is_whole_state(name):
        raise LogError(f"each row holds an episode, but {name!r} does not have an entry for each of its actions")
    return arrow.take(column, row)


def _counts_up(column: Any) -> bool:
    return bool(pa.types.is_integer(column.type) and len(column) > 1 and (np.diff(arrow.floats(column)) == 1).all())


def _all_differ(column: Any) -> bool:
    return not column.null_count and len(column.unique()) == len(column)


def holds_records(column: Any) -> bool:
    return _is_list(column) and bool(pa.types.is_struct(column.type.value_type))


def _fields_of(records: Any) -> list[str]:
    return [field.name for field in records.type.value_type]


def _is_list(column: Any) -> bool:
    return not isinstance(column, Cells) and arrow.is_list(column.type)
