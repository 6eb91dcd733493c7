"""Tables that hold a whole episode in each row, as lists."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from ...errors import LogError
from ...log.columns import Cells
from ...log.steps import Role
from ..cells import arrow, lists
from ..naming import Choices, plain
from ..roles.action_names import action_columns, has_action, names_the_action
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
    is_one_hot = np.isin(values, (0, 1)).all() and (values.sum(axis=1) == 1).all()
    return bool(is_one_hot or (np.floor(values) != values).any())


def one_row_a_step(table: Table, leader: str, choices: Choices) -> Table:
    """A list with one entry more than the actions ends with the final state. Other cells hold for every step."""
    steps = lists.sizes_of(table.columns[leader])
    row = np.repeat(np.arange(len(steps)), steps)
    position = np.arange(len(row)) - (np.cumsum(steps) - steps)[row]
    columns, settled = dict[str, Any](), dict(table.roles)
    scalars = [name for name, column in table.columns.items() if not isinstance(column, Cells) and not _is_list(column)]
    for name, column in table.columns.items():
        if isinstance(column, Cells):
            columns[name] = column.take(row)
        elif _is_list(column) and np.isin((sizes := lists.sizes_of(column)) - steps, (0, 1)).all():
            columns[name] = arrow.take(arrow.whole(column).flatten(), (np.cumsum(sizes) - sizes)[row] + position)
        elif is_whole_state(name) and arrow.is_text(column.type):
            raise LogError(f"the observations in {name!r} are compressed or packed into text: save them as numbers")
        elif is_whole_state(name):
            raise LogError(f"each row holds an episode, but {name!r} does not have an entry for each of its actions")
        else:
            columns[name] = arrow.take(column, row)
            if suggests(name, Role.REWARD):
                settled[name] = Role.EPISODE_FIELD
                table = table._replace(returns=arrow.floats(columns[name]) if arrow.is_numeric(column.type) else None)
    if not np.ptp(steps) and any(suggests(name, Role.STEP) and _counts_up(table.columns[name]) for name in scalars):
        columns[STREAM], settled[STREAM] = arrow.array_of(position), Role.STREAM
        note = "read each row as a step of several environments"
    else:
        note = "read each row as an episode"
    key = next((columns[name] for name in scalars if name == "id" and _all_differ(table.columns[name])), None)
    if holds_records(table.columns[leader]) and not names_the_action(leader):
        records = columns.pop(leader)
        columns |= dict(zip(_fields_of(table.columns[leader]), records.flatten(), strict=True))
        settled = {name: role for name, role in settled.items() if name not in _fields_of(table.columns[leader])}
    if not choices.episode and STREAM not in columns and not any(suggests(name, Role.EPISODE) for name in columns):
        columns[EPISODE], settled[EPISODE] = arrow.array_of(row) if key is None else key, Role.EPISODE
    return table._replace(columns=columns, roles=settled, notes=(*table.notes, note))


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
