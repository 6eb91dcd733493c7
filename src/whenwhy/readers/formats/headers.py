"""Finds the header among the first rows of a CSV file or a sheet."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ... import limits
from ...errors import LogError
from ..cells.numerals import NUMBER_LIKE
from ..naming import Choices
from ..roles.action_names import has_action, names_the_action

Rows = Sequence[tuple[int, list[str]]]  # those that are not blank, each with the line on which it ends
_TITLE_ROWS = 8
_NO_HEADER = "If the file has no header, name its columns with --names"


class Header(NamedTuple):
    regularity: float  # the share of rows that have the table's width
    line: int  # 0 if the file has none
    names: list[str]
    width: int  # of most rows


def find(rows: Rows, choices: Choices) -> Header | None:
    widths = Counter(len(row) for _, row in rows if len(row) > 1)
    if not widths:
        return None
    width, times = widths.most_common(1)[0]
    if choices.names:
        return Header(widths[len(choices.names)] / len(rows), 0, list(choices.names), width)
    full = [(line, row) for line, row in rows if len(row) == width]
    # A spreadsheet pads a title to the table's width, so the header is the first row that is filled in.
    filled = [sum(map(bool, map(str.strip, row[1:]))) for _, row in full]
    top = filled.index(max(filled))
    named = [pair for pair in full[: top + _TITLE_ROWS] if _is_header(pair[1], full, top, choices)]
    # A title may mention the action, as in "Final decision", above the row that plainly names it.
    plain = [pair for pair in named if any(map(names_the_action, pair[1]))]
    is_titled = plain and any(" " in cell.strip() for cell in named[0][1])
    line, header = plain[0] if is_titled else [*named, full[top]][0]
    above = [(number, row) for number, row in rows if number < line]
    if not _names_action(header, choices):
        for number, row in above:
            if _names_action(row, choices):  # it disagrees with its rows, which may only end with a separator
                is_trailing = len(row) == width - 1 and not any(cells[-1].strip() for _, cells in full)
                return Header(times / len(rows) if is_trailing else 0, number, row, width)
    return Header(times / max(1, len(rows) - len(above)), line, header, width)


def checked(header: Header, first_row: Sequence[str]) -> list[str]:
    """The columns' names."""
    limits.check("columns", len(header.names), limits.FLUENTS)
    line, names = header.line, [" ".join(name.split()) or f"unnamed {index}" for index, name in enumerate(header.names)]
    if not line and len(names) != header.width:
        raise LogError(f"--names has {len(names)} names for {header.width} columns")
    if not line and any(map(names_the_action, first_row)):
        raise LogError("--names is for a file with no header, and this one already has a header")
    is_index = names in ([str(n) for n in range(len(names))], ["unnamed 0", *map(str, range(len(names) - 1))])
    are_numbers = 2 * sum(bool(NUMBER_LIKE.fullmatch(name)) for name in names) >= len(names)
    if line and are_numbers and not is_index and not any(map(names_the_action, names)):
        raise LogError(f"line {line} holds numbers where a header should be. {_NO_HEADER}")
    if repeated := [name for name, times in Counter(names).items() if times > 1]:
        raise LogError(f"line {line}: two columns are named {repeated[0]!r}. {_NO_HEADER}")
    return names


def uncommented(lines: list[str]) -> list[str]:
    """NumPy's `savetxt` writes its header as the last of the comments at the top."""
    comments = next((index for index, line in enumerate(lines) if not line.startswith("#")), 0)
    if not comments or not re.match(r"#\s+\w", lines[comments - 1]):
        return lines
    if any(map(names_the_action, re.split(r"[\s,;|]+", lines[comments]))):
        return lines
    return [*[""] * (comments - 1), lines[comments - 1][1:].lstrip(), *lines[comments:]]


def is_comment(row: Sequence[str]) -> bool:
    """For a row of the wrong width. A row such as `#2,0` is data."""
    return row[0] == "#" or row[0].startswith("# ") or (row[0].startswith("#") and len(row) == 1)


def is_unnamed(name: str) -> bool:
    return name.startswith("unnamed ")


def _is_header(row: list[str], rows: Rows, top: int, choices: Choices) -> bool:
    """Further down, data may have a word such as `action` too, but its cells are numbers or come again below."""
    if not _names_action(row, choices):
        return False
    if row is rows[0][1] or row is rows[top][1]:
        return True
    others = [other for _, other in rows if other != row]
    comes_again = any(cell.strip() and cell == other[at] for other in others for at, cell in enumerate(row))
    return not comes_again and 2 * sum(bool(NUMBER_LIKE.fullmatch(cell)) for cell in row) < len(row)


def _names_action(row: Sequence[str], choices: Choices) -> bool:
    cells = sum(bool(cell.strip()) for cell in row)
    is_named = any(map(names_the_action, row)) if 2 * cells <= len(row) else has_action(row, choices)
    return cells > 1 and is_named
