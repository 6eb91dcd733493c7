"""CSV and its relatives: finds the separator and the header, then streams the cells as text."""

import csv
import io
import tempfile
from collections import Counter
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

import pyarrow as pa
import pyarrow.csv

from .. import limits
from ..errors import LogError
from .roles import ACTION_NAMES, plain

_SEPARATORS = "\t;,| "  # among equals the first wins: with semicolons, commas are decimal points


class _Layout(NamedTuple):
    regularity: float
    separator: str
    skipped: int  # lines above the first row of data
    header: list[str]


def batches(file: BinaryIO, head: str, encoding: str) -> Iterator[pa.RecordBatch]:
    """`head` is the first part of `file`, decoded."""
    layouts = [layout for separator in _SEPARATORS if (layout := _layout(head, separator))]
    if not layouts:
        raise LogError("found no table: expected a header line with an action column and a state column")
    # A tolerance keeps a title or a ragged row from handing the choice to a weaker separator.
    best = max(layout.regularity for layout in layouts)
    _, separator, skipped, header = next(layout for layout in layouts if layout.regularity > best - 0.3)
    limits.check("columns", len(header), limits.FLUENTS)
    names = [" ".join(name.split()) or f"unnamed {index}" for index, name in enumerate(header)]
    if repeated := [name for name, times in Counter(names).items() if times > 1]:
        raise LogError(f"line {skipped}: two columns are named {repeated[0]!r}. Is the header line missing?")
    if separator == " ":  # aligned columns have runs of spaces, which Arrow cannot take as one separator
        file, encoding = _single_spaced(file, encoding), "utf8"

    ragged = []

    def on_ragged(row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.strip(" \t,;|`\x1a") or row.text.startswith("#"):
            return "skip"
        ragged.append(row)
        return "error"

    try:
        yield from pyarrow.csv.open_csv(
            file,
            pyarrow.csv.ReadOptions(
                column_names=names,
                skip_rows=skipped,
                encoding="utf8" if encoding in ("ascii", "utf_8") else encoding,
                block_size=max(1 << 20, 2048 * len(names), 4 * max(map(len, head.splitlines()))),
                use_threads=False,  # so that a ragged row's number is known
            ),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True, invalid_row_handler=on_ragged),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid as error:
        if ragged:
            row = ragged[0]
            cause = f"{row.actual_columns} cells under a header of {row.expected_columns}: {row.text!r:.60}"
            raise LogError(f"line {row.number}: {cause}") from error
        if "Empty CSV" not in str(error):
            raise


def _single_spaced(file: BinaryIO, encoding: str) -> BinaryIO:
    rewritten = io.TextIOWrapper(tempfile.TemporaryFile(), "utf8", newline="")  # noqa: SIM115 (Arrow closes it)
    with io.TextIOWrapper(file, encoding) as lines:
        rows = csv.reader(map(str.strip, lines), delimiter=" ", skipinitialspace=True)
        csv.writer(rewritten, delimiter=" ").writerows(rows)
    rewritten.seek(0)
    return rewritten.detach()


def _layout(head: str, separator: str) -> _Layout | None:
    """The table that this separator gives, scored by the share of lines that have its width."""
    lines = io.StringIO(head, newline=None).readlines()[:300]
    reader = csv.reader(
        [line.strip() if separator == " " else line for line in lines], delimiter=separator, skipinitialspace=True
    )
    try:
        rows = [(reader.line_num, row) for row in reader if any(cell.strip() for cell in row)]
    except csv.Error:
        return None
    widths = Counter(len(row) for _, row in rows if len(row) > 1)
    if not widths:
        return None
    width, times = widths.most_common(1)[0]
    full = [(line, row) for line, row in rows if len(row) == width]
    # A spreadsheet pads a title to the table's width, so the header is the first row that is filled in.
    filled = [sum(bool(cell.strip()) for cell in row[1:]) for _, row in full]
    top = next((i for i, cells in enumerate(filled) if cells >= max(filled) or _names_action(full[i][1])), 0)
    top = next((i for i in range(top, min(top + 8, len(full))) if _names_action(full[i][1])), top)
    line, header = full[top]
    above = [row for number, row in rows if number < line]
    if any(len(row) > 1 and _names_action(row) for row in above) and not _names_action(header):
        line, header = next((number, row) for number, row in rows if len(row) > 1 and _names_action(row))
        times = 0  # the header disagrees with the rows: let the reader say where
    return _Layout(times / max(1, len(rows) - len(above)), separator, line, header)


def _names_action(row: list[str]) -> bool:
    return any(plain(cell) in ACTION_NAMES for cell in row) and sum(bool(cell.strip()) for cell in row) > 1
