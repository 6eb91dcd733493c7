"""JSON Lines, of steps or of conversations."""

from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from ... import limits
from ..conversations import layouts
from ..table import Table
from ..tables.joining import join
from .documents import parse
from .records import from_records

_BLOCK_CHARACTERS = 1 << 24
_FIRST_LINES = 20  # which show whether they are conversations


def read(path: Path, name: str, encoding: str) -> Table:
    first = next(_blocks(path, encoding), {})
    if not layouts.recognises(_parsed(dict(islice(first.items(), _FIRST_LINES)))):
        return _steps(path, encoding)
    limits.check("bytes of text", path.stat().st_size, limits.TEXT_BYTES)
    return layouts.read([line for block in _blocks(path, encoding) for line in _parsed(block)], name)


def _blocks(path: Path, encoding: str) -> Iterator[dict[int, str]]:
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


def _parsed(block: Mapping[int, str]) -> list[Any]:
    return [parse(line, number) for number, line in block.items()]


def _steps(path: Path, encoding: str) -> Table:
    """Each block finds its own types, so a key may come and go, or turn from whole numbers to fractions late on."""
    import pyarrow as pa
    import pyarrow.json

    from ..cells import arrow
    from ..tables import shaping

    tables = []
    for block in _blocks(path, encoding):
        data = "\n".join(block.values()).encode()
        try:
            options = pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1)
            table = shaping.flat(shaping.from_arrow(pyarrow.json.read_json(pa.BufferReader(data), options)))
            is_read = not any(map(arrow.may_be_rounded, table.columns.values()))
        except pa.ArrowInvalid:
            is_read = False
        # Python's slower parser takes mixed types and long numbers, or says which line is wrong.
        tables.append(table if is_read else shaping.flat(from_records(_parsed(block))))
    with arrow.errors():
        return join(tables) if tables else Table({})
