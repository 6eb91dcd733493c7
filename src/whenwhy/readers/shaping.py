"""Brings a table of raw columns to one row for each step, and one plain column for each field."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from .. import limits
from ..errors import LogError
from ..log.columns import Cells
from ..log.steps import Role
from . import roles
from .cells import arrow, lists
from .naming import Choices, matching, plain
from .table import EPISODE, Table


def from_arrow(table: pa.Table) -> Table:
    limits.check("columns", table.num_columns, limits.FLUENTS)
    return Table(by_name(list(zip(table.column_names, map(arrow.without_views, table.columns), strict=True))))


def shaped(table: Table, choices: Choices) -> Table:
    """Every column that is still to be parsed becomes an Arrow array."""
    table = flat(table)
    if table.is_in_order or (leader := _list_of_steps(table, choices)) is None:
        return table
    return flat(_one_row_a_step(table, leader, choices))


def by_name(columns: list[tuple[str, Any]]) -> dict[str, Any]:
    if repeated := [name for name, times in Counter(name for name, _ in columns).items() if times > 1]:
        raise LogError(f"two columns are named {repeated[0]!r}")
    return dict(columns)


def flat(table: Table) -> Table:
    fields = {name: list(_fields(name, column)) for name, column in table.columns.items()}
    settled = {field: role for name, role in table.roles.items() for field, _ in fields.get(name, ())}
    return table._replace(columns=by_name([field for parts in fields.values() for field in parts]), roles=settled)


def _fields(name: str, column: Any) -> Iterator[tuple[str, Any]]:
    """A record spreads into columns such as `state.x`."""
    if isinstance(column, list | tuple | np.ndarray):
        if all(value is None or isinstance(value, Mapping) for value in column):
            keys = dict.fromkeys(key for record in column if record for key in record)
            for key in keys:
                yield from _fields(f"{name}.{key}", [record.get(key) if record else None for record in column])
            if keys:
                return
            column = [None] * len(column)
        column = arrow.array_of(column)
    if isinstance(column, Cells) or not pa.types.is_struct(column.type):
        yield name, column
        return
    for field, part in zip(column.type, column.flatten(), strict=True):
        yield from _fields(f"{name}.{field.name}", part)


def _is_list(column: Any) -> bool:
    return not isinstance(column, Cells) and arrow.is_list(column.type)


def _list_of_steps(table: Table, choices: Choices) -> str | None:
    """If each row holds an episode, a column whose lists have one entry for each step."""
    for name, column in table.columns.items():
        if _is_list(column) and _is_record(column):
            fields = [field.name for field in column.type.value_type]
            if any(matching(choices.action[0], [f]) if choices.action else roles.names_the_action(f) for f in fields):
                return name
    actions = roles.action_columns(list(table.columns), table.roles, choices)
    return actions[0] if actions and _holds_episodes(table.columns, actions) else None


def _holds_episodes(columns: Mapping[str, Any], actions: list[str]) -> bool:
    """Whether each row's list of actions is an episode's, and no vector."""
    if not _is_list(action := columns[actions[0]]) or pa.types.is_fixed_size_list(action.type):
        return False
    steps = lists.sizes_of(action)
    others = [name for name in columns if name not in actions and _is_list(columns[name])]
    alongside = [name for name in others if np.isin(lists.sizes_of(columns[name]) - steps, (0, 1)).all()]
    if any(roles.suggests(name, Role.REWARD, Role.EPISODE, *roles.END_FLAGS) for name in alongside):
        return True
    scalars = [name for name in columns if not _is_list(columns[name])]
    if not alongside or any(roles.suggests(name, Role.STEP, *roles.END_FLAGS) for name in scalars):
        return False
    if any(arrow.is_list(columns[name].type.value_type) or _is_record(columns[name]) for name in alongside):
        return True
    if not plain(actions[0]).endswith("s"):
        return False
    return bool(steps.min() != steps.max()) or not _are_vectors(arrow.whole(action).flatten(), len(steps))


def _is_record(column: Any) -> bool:
    return bool(pa.types.is_struct(column.type.value_type))


def _are_vectors(items: pa.Array, rows: int) -> bool:
    """Lists of one length are, if they are continuous or one-hot."""
    if not arrow.is_numeric(items.type):
        return False
    values = arrow.floats(items).reshape(rows, -1)
    is_one_hot = np.isin(values, (0, 1)).all() and (values.sum(axis=1) == 1).all()
    return bool(is_one_hot or (np.floor(values) != values).any())


def _one_row_a_step(table: Table, leader: str, choices: Choices) -> Table:
    """A list with one entry more than the actions ends with the final state. Other cells hold for every step."""
    steps = lists.sizes_of(table.columns[leader])
    row = np.repeat(np.arange(len(steps)), steps)
    position = np.arange(len(row)) - (np.cumsum(steps) - steps)[row]
    columns, settled = {}, dict(table.roles)
    for name, column in table.columns.items():
        if isinstance(column, Cells):
            columns[name] = column.take(row)
        elif _is_list(column) and np.isin((sizes := lists.sizes_of(column)) - steps, (0, 1)).all():
            columns[name] = arrow.take(arrow.whole(column).flatten(), (np.cumsum(sizes) - sizes)[row] + position)
        elif roles.is_whole_state(name) and arrow.is_text(column.type):
            raise LogError(f"the observations in {name!r} are compressed or packed into text: save them as numbers")
        elif roles.is_whole_state(name):
            raise LogError(f"each row holds an episode, but {name!r} does not have an entry for each of its actions")
        else:
            columns[name] = arrow.take(column, row)
            if roles.suggests(name, Role.REWARD):
                settled[name] = Role.EPISODE_FIELD
                table = table._replace(returns=arrow.floats(columns[name]) if arrow.is_numeric(column.type) else None)
    if _is_record(table.columns[leader]) and not roles.names_the_action(leader):
        records = columns.pop(leader)
        columns |= {field.name: part for field, part in zip(records.type, records.flatten(), strict=True)}
    if not choices.episode and not any(roles.suggests(name, Role.EPISODE) for name in columns):
        columns[EPISODE], settled[EPISODE] = arrow.array_of(row), Role.EPISODE
    return table._replace(columns=columns, roles=settled, notes=(*table.notes, "read each row as an episode"))
