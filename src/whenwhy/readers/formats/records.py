"""Steps as JSON objects or Python dictionaries: JSON Lines, an array of records, or a frame that pandas saved."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ... import limits
from ...errors import LogError
from ...log.steps import Role
from ..naming import Choices
from ..roles.action_names import has_action, names_the_action
from ..roles.names import is_episode_fact, suggests
from ..table import Table
from ..tables.joining import join

_BLOCK_CHARACTERS = 1 << 24


def parse_json(data: bytes | str, first_line: int = 1) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(members := dict(pairs)) < len(pairs):
            ((repeated, _),) = Counter(key for key, _ in pairs).most_common(1)
            raise LogError(f"the key {repeated!r} appears twice in one object")
        return members

    try:
        return json.loads(data, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        place = f"line {first_line + error.lineno - 1}, column {error.colno}"
        raise LogError(f"{place}: not valid JSON ({error.msg})") from error
    except (RecursionError, ValueError) as error:
        raise LogError(f"not valid JSON ({error})") from error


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


def blocks_of_lines(path: Path, encoding: str) -> Iterator[dict[int, str]]:
    """The lines that hold something, by their numbers."""
    with path.open(encoding=encoding) as text:
        first = 1
        while chunk := text.read(_BLOCK_CHARACTERS):
            lines = (chunk + text.readline(limits.LINE_CHARACTERS)).removesuffix("\n").split("\n")
            limits.check("characters in one line", len(lines[-1]), limits.LINE_CHARACTERS - 1)
            rows = enumerate((line.strip().removeprefix("\ufeff") for line in lines), first)
            if block := {number: row for number, row in rows if row and not row.startswith("```")}:
                yield block
            first += len(lines)


def parse_lines(block: Mapping[int, str]) -> list[Any]:
    return [parse_json(line, number) for number, line in block.items()]


def read_lines(path: Path, encoding: str) -> Table:
    """Each block finds its own types, so a key may come and go, or turn from whole numbers to fractions late on."""
    import pyarrow as pa
    import pyarrow.json

    from ..cells import arrow
    from ..tables import shaping

    tables = []
    for block in blocks_of_lines(path, encoding):
        data = "\n".join(block.values()).encode()
        try:
            options = pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1)
            table = shaping.flat(shaping.from_arrow(pyarrow.json.read_json(pa.BufferReader(data), options)))
            is_read = not any(map(arrow.may_be_rounded, table.columns.values()))
        except pa.ArrowInvalid:
            is_read = False
        # Python's slower parser takes mixed types and long numbers, or says which line is wrong.
        tables.append(table if is_read else shaping.flat(from_records(parse_lines(block))))
    with arrow.errors():
        return join(tables) if tables else Table({})
