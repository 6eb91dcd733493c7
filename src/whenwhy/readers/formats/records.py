"""Steps as JSON objects or Python dictionaries: an array of records, or a frame that pandas saved."""

from collections.abc import Mapping, Sequence
from typing import Any

from ... import limits
from ...errors import LogError
from ...log.steps import Role
from ..naming import Choices
from ..roles.action_names import has_action, names_the_action
from ..roles.names import is_episode_fact, suggests
from ..table import Table


def from_records(rows: Sequence[Any]) -> Table:
    if rows and all(isinstance(row, list) and all(isinstance(step, Mapping) for step in row) for row in rows):
        return Table({"steps": list(rows)})  # a list for each episode
    for row in rows:
        if not isinstance(row, Mapping):
            raise LogError(f"each step must be a JSON object, and one is {row!r:.40}")
    names = dict.fromkeys(name for row in rows for name in row)
    limits.check("columns", len(names), limits.FLUENTS)
    return Table({str(name): [row.get(name) for row in rows] for name in names})


def from_object(document: Mapping[str, Any]) -> Table | None:
    """Records under some key, episodes by their names, a list for each column, or a frame that pandas saved."""
    names, rows = document.get("columns"), document.get("data")
    if isinstance(rows, list) and isinstance(names, list) and all(isinstance(row, list) for row in rows):
        if any(len(row) != len(names) for row in rows):
            raise LogError('each row of "data" must have one value for each of the "columns"')
        return from_records([dict(zip(map(str, names), row, strict=True)) for row in rows])
    lists = {key: member for key, member in document.items() if isinstance(member, list)}
    if len(lists) > 1 and len(lists) == len(document) and all(map(_are_steps, lists.values())):
        return from_records([{"episode": key, "steps": steps} for key, steps in lists.items()])
    if len(lists) == len(document) > 1 and len(set(map(len, lists.values()))) == 1:
        return Table(document)
    if _action_lists(document):
        return from_records([document])  # one episode
    if len(steps := [member for member in lists.values() if _are_steps(member)]) == 1:
        return _with_facts(steps[0], document)
    if len(nested := [member for member in lists.values() if member and isinstance(member[0], dict | list)]) == 1:
        return from_records(nested[0])
    if len(document) > 1 and all(isinstance(member, dict) for member in document.values()):
        return _from_objects(document)
    return None


def _from_objects(document: Mapping[str, dict[str, Any]]) -> Table:
    """One for each episode, or row, or column."""
    members = list(document.values())
    are_rows = all(key.isdigit() for key in document) and not all(key.isdigit() for key in members[0])
    # A row's action may be a vector, which is as long in every row.
    sizes = {len(value) for member in members for value in _action_lists(member)}
    if any(map(_are_steps, members[0].values())) or len(sizes) > 1 or (sizes and not are_rows):
        return from_records([{"episode": key, **member} for key, member in document.items()])
    if are_rows:
        return from_records(members)
    index = dict.fromkeys(key for member in members for key in member)
    return Table({name: [member.get(key) for key in index] for name, member in document.items()})


def _with_facts(steps: list[Any], document: Mapping[str, Any]) -> Table:
    """A file for each episode says beside the steps how that went."""
    facts = {
        key: value
        for key, value in document.items()
        if isinstance(value, str | int | float) and is_episode_fact(str(key)) and key not in steps[0]
    }
    is_one_episode = facts and not any(suggests(str(key), Role.EPISODE) for key in steps[0])
    return from_records([{**facts, "steps": steps}] if is_one_episode and not _action_lists(steps[0]) else steps)


def _are_steps(value: Any) -> bool:
    is_records = isinstance(value, list) and bool(value) and isinstance(value[0], Mapping)
    return is_records and has_action(list(map(str, value[0])), Choices())


def _action_lists(record: Mapping[str, Any]) -> list[list[Any]]:
    return [value for key, value in record.items() if names_the_action(str(key)) and isinstance(value, list)]
