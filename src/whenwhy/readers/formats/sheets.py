"""Excel and OpenDocument workbooks, whose cells are then read as a CSV file's are."""

from pathlib import Path
from typing import Any

from ... import limits
from ...errors import LogError
from ...logic.phrasing import number_text
from ..cells import arrow
from ..naming import Choices, listing
from ..roles.action_names import has_action
from ..table import Table
from . import headers
from .delimited import without_filler

_HEAD_ROWS = 300


def read(path: Path, choices: Choices) -> Table:
    """The one sheet that has an action column, or else the first that has a table."""
    try:
        from python_calamine import CalamineError, CalamineWorkbook
    except ImportError as error:
        raise LogError("this is a workbook, which needs: pip install 'whenwhy[excel]'") from error

    tables = {}
    try:
        with path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
            for title in workbook.sheet_names:
                sheet = workbook.get_sheet_by_name(title, load_merged_cells=False)
                limits.check("cells in a sheet", sheet.total_height * sheet.total_width, limits.TEXT_BYTES // 8)
                rows = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
                filled = [(line, row) for line, row in enumerate(rows[:_HEAD_ROWS], 1) if any(row)]
                if header := headers.find(filled, choices):
                    tables[title] = header, rows[header.line :]
    except CalamineError as error:
        raise LogError(f"cannot read this workbook ({error})") from error
    if not tables:
        raise LogError("found no table in this workbook")
    logs = [title for title, (header, _) in tables.items() if has_action(header.names, choices)]
    if len(logs) > 1:
        raise LogError(f"the sheets {listing(logs)} each hold a log: save them as one sheet, or a file for each")
    title = next(iter(logs or tables))
    header, rows = tables[title]
    columns = enumerate(headers.checked(header, rows[0] if rows else []))
    table = without_filler({name: arrow.texts([row[index] or None for row in rows]) for index, name in columns})
    return table._replace(notes=[f"read the sheet {title}"] if len(tables) > 1 else [])


def _text(cell: Any) -> str:
    """A fraction keeps a fourth decimal, so that 1.125 is never taken for a number with a thousands separator."""
    if not isinstance(cell, float):
        return str(cell).strip()
    text = number_text(cell)
    return text + "0" if len(text.partition(".")[2]) == 3 and "e" not in text else text
