"""CSV and its relatives: finds the separator and the header, then reads the cells as text.

Arrow reads a regular file by itself. Any other is first checked and rewritten line by line, so that no Python code
ever runs on Arrow's threads.
"""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ... import files, limits
from ...bits import Array
from ...errors import LogError
from .. import unpacking
from ..cells import arrow
from ..naming import Choices, listing
from ..table import Table
from . import headers

_SEPARATORS = "\t;,| "  # among equals the first wins: with semicolons, commas are decimal points
_HEAD_BYTES = 1 << 20
_HEAD_LINES = 300
_TOLERANCE = 0.3  # keeps a title or a ragged row from handing the choice to a weaker separator
_MOST_FAULTS = 5
_COMPACT, _COMPACT_ROWS = pa.dictionary(pa.int16(), pa.string()), 2**15 - 1


class _Layout(NamedTuple):
    separator: str
    skipped: int  # lines above the first row of data
    names: list[str]


def read(path: Path, choices: Choices) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
    head = _head(path)
    lines = io.StringIO(files.decode(head), newline=None).readlines()
    layout = _layout(lines[:_HEAD_LINES], choices)
    block = max(4 * _HEAD_BYTES, 2048 * len(layout.names), 4 * max(map(len, lines)))
    if layout.separator != " " and files.encoding_of(head) in ("ascii", "utf_8"):
        with suppress(pa.ArrowInvalid):
            columns = _columns(path, layout, block)
            if any(map(_spans_lines, columns.values())):
                _check_quotes(path, "utf-8", layout)
            return without_filler(columns)
    return _read_tidied(path, layout, block)


def _read_tidied(path: Path, layout: _Layout, block: int) -> Table:
    encoding = files.encoding_of(path.read_bytes() if path.stat().st_size <= limits.TEXT_BYTES else _head(path))
    _check_quotes(path, encoding, layout)
    comments: list[int] = []
    with unpacking.scratch() as tidy, arrow.errors():
        with tidy.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            for row in _rows(path, encoding, layout, comments):
                block = max(block, 4 * writer.writerow(row))
        if not tidy.stat().st_size:
            return Table({})
        table = without_filler(_columns(tidy, layout._replace(separator=",", skipped=0), block))
    return table._replace(dropped={**table.dropped, "a comment": len(comments)})


def without_filler(columns: dict[str, Any]) -> Table:
    """A table of text without its blank rows, or the headers that joining files leaves in it."""
    size = Table(columns).size
    blank, headings = (_rows_where(columns, size, is_header) for is_header in (False, True))
    if len(blank) or len(headings):
        kept = np.delete(np.arange(size), np.append(blank, headings))
        columns = {name: arrow.take(column, kept) for name, column in columns.items()}
    # A separator at the end of every line makes a column with neither a name nor a value.
    columns = {n: c for n, c in columns.items() if not (headers.is_unnamed(n) and c.null_count == len(c))}
    return Table(columns, dropped={"a repeated header": len(headings)}, has_fixed_columns=True)


def _rows_where(columns: dict[str, Any], size: int, is_header: bool) -> Array:
    """The rows in which every cell is its column's name, or else is blank."""
    rows = np.arange(size)
    for name, column in columns.items():
        if not len(rows):
            break
        cells = (column if len(rows) == size else arrow.take(column, rows)).cast(arrow.TEXT)
        wanted = name if is_header and not headers.is_unnamed(name) else ""
        trimmed = pc.utf8_trim(cells, " \t\ufeff#" if is_header else " \t")
        rows = rows[arrow.to_numpy(pc.is_in(trimmed, arrow.texts([wanted, wanted or None])))]
    return rows


def _head(path: Path) -> bytes:
    """The first lines, ending on a whole character."""
    head = unpacking.head_of(path, _HEAD_BYTES)
    if head.count(b"\n") < 3:  # a very wide table
        head = unpacking.head_of(path, _HEAD_BYTES + limits.LINE_CHARACTERS)
    if len(head) == path.stat().st_size:
        return head
    end = max(head.rfind(b"\n"), head.rfind(b"\r"), 0)
    return head[: end - end % 4 if b"\0" in head else end]


def _reader(lines: Any, separator: str, strict: bool = False) -> Any:
    if separator == " ":
        lines = map(str.strip, lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _layout(lines: list[str], choices: Choices) -> _Layout:
    found = {}
    for separator in _SEPARATORS:
        reader = _reader(headers.uncommented(lines), separator)
        with suppress(csv.Error):
            rows = [(reader.line_num, row) for row in reader if any(cell.strip() for cell in row)]
            if header := headers.find(rows, choices):
                found[separator] = header, rows[0][1]
    if not found:
        raise LogError("found no table: expected a header line with an action column and a state column")
    best = max(header.regularity for header, _ in found.values())
    separator = next(separator for separator in found if found[separator][0].regularity > best - _TOLERANCE)
    header, first_row = found[separator]
    return _Layout(separator, header.line, headers.checked(header, first_row))


def _columns(path: Path, layout: _Layout, block: int) -> dict[str, Any]:
    names = layout.names
    chunks: list[list[Any]] = [[] for _ in names]
    repeats: list[bool] = []
    with pa.OSFile(bytes(path)) as file:
        for batch in pyarrow.csv.open_csv(
            file,
            pyarrow.csv.ReadOptions(column_names=names, skip_rows=layout.skipped, block_size=block, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=layout.separator, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), strings_can_be_null=True, null_values=["", "NA"]
            ),
        ):
            repeats = repeats or [4 * len(cells.unique()) < len(batch) for cells in batch.columns]
            for column, cells, is_repetitive in zip(chunks, batch.columns, repeats, strict=True):
                column += _compact(cells) if is_repetitive else [cells]
    return {
        name: pa.chunked_array(column or [pa.nulls(0, pa.string())]) for name, column in zip(names, chunks, strict=True)
    }


def _compact(cells: pa.Array) -> list[pa.Array]:
    """Two bytes a cell, so that a large file takes far less memory than its text."""
    starts = range(0, len(cells), _COMPACT_ROWS)
    return [cells.slice(start, _COMPACT_ROWS).dictionary_encode().cast(_COMPACT) for start in starts]


def _spans_lines(column: Any) -> bool:
    """An unclosed quotation mark takes the lines after it into its cell."""
    chunks = (chunk.dictionary if chunk.type == _COMPACT else chunk for chunk in column.chunks)
    texts = (bytes(chunk.buffers()[2] or b"") for chunk in chunks)
    return any(b"\n" in text or b"\r" in text for text in texts)


def _lines(path: Path, encoding: str, layout: _Layout) -> Iterator[str]:
    with path.open(encoding=encoding) as file:
        for line in islice(iter(partial(file.readline, limits.LINE_CHARACTERS), ""), layout.skipped, None):
            limits.check("characters in one line", len(line), limits.LINE_CHARACTERS - 1)
            yield line


def _check_quotes(path: Path, encoding: str, layout: _Layout) -> None:
    reader = _reader(_lines(path, encoding, layout), layout.separator, strict=True)
    while True:
        first = reader.line_num + 1
        try:
            if next(reader, None) is None:
                return
        except csv.Error as error:
            if reader.line_num > first or "end of data" in str(error):
                raise LogError(f"line {layout.skipped + first}: a quotation mark is never closed") from error


def _rows(path: Path, encoding: str, layout: _Layout, comments: list[int]) -> Iterator[list[str]]:
    """The rows of data, all as wide as the header. The lines of comments are added to `comments`."""
    width = len(layout.names)
    least = max((index + 1 for index, name in enumerate(layout.names) if not headers.is_unnamed(name)), default=width)
    reader = _reader(_lines(path, encoding, layout), layout.separator)
    ragged: dict[int, list[str]] = {}
    for row in reader:
        line = layout.skipped + reader.line_num
        if len(row) >= least and not any(map(str.strip, row[width:])):
            yield [*row, *[""] * width][:width]
        elif row and headers.is_comment(row):
            comments.append(line)
        elif "".join(row).strip(" \t,;|`\x1a"):
            ragged[line] = row
            if len(ragged) == _MOST_FAULTS:
                break
    for line, row in ragged.items():
        others = f". Other such lines: {listing(map(str, list(ragged)[1:]))}" if len(ragged) > 1 else ""
        raise LogError(
            f"line {line}: {len(row)} cells under a header of {width}: {layout.separator.join(row)!r:.60}{others}"
        )
