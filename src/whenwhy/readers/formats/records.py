"""Steps as JSON objects or Python dictionaries: JSON Lines, an array of records, or a frame that pandas saved."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ... import limits
from ...errors import LogError
from .. import roles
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


def from_frame(document: Mapping[str, Any]) -> Table | None:
    """Any of the layouts of pandas' `to_json`, a list for each column, or records under some key."""
    names, rows = document.get("columns"), document.get("data")
    if isinstance(rows, list) and isinstance(names, list) and all(isinstance(row, list) for row in rows):
        if any(len(row) != len(names) for row in rows):
            raise LogError('each row of "data" must have one value for each of the "columns"')
        return from_records([dict(zip(map(str, names), row, strict=True)) for row in rows])
    members = list(document.values())
    sequences = [member for member in members if isinstance(member, list)]
    if len(sequences) == 1 and sequences[0] and isinstance(sequences[0][0], dict | list):
        return from_records(sequences[0])
    if len(members) > 1 and all(isinstance(member, list) for member in members) and len(set(map(len, members))) == 1:
        return Table(document)
    if any(roles.names_the_action(str(key)) and isinstance(document[key], list) for key in document):
        return from_records([document])  # one episode
    if len(members) < 2 or not all(isinstance(member, dict) for member in members):
        return None
    if all(key.isdigit() for key in document) and not all(key.isdigit() for key in members[0]):
        return from_records(members)
    index = dict.fromkeys(key for member in members for key in member)
    return Table({name: [member.get(key) for key in index] for name, member in document.items()})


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
            table = shaping.from_arrow(pyarrow.json.read_json(pa.BufferReader(data), options))
        except pa.ArrowInvalid:  # Python's slower parser takes mixed types, or says which line is wrong
            table = from_records(parse_lines(block))
        tables.append(shaping.flat(table))
    with arrow.errors():
        return join(tables) if tables else Table({})
