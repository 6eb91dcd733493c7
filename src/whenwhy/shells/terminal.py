"""Documents and progress on a terminal, where Rich sees to widths and colour.

Everything reaches Rich as `Text`, which it never takes for markup.
"""

import threading
from collections.abc import Callable, Iterable

from rich.console import Console, RenderableType
from rich.live import Live
from rich.padding import Padding
from rich.spinner import Spinner
from rich.table import Table as Grid
from rich.text import Text

from ..render.blocks import Block, Heading, Items, Lines, Paragraph, Table, printable, spans, width_of
from ..render.text import columns, spaced

_WIDEST = 120
_ROOM_FOR_WORDS = 44  # in a table's last column, or else its bars go
_STYLES = {"lead": "bold", "note": "dim", "error": "red"}
_INDENT = (0, 0, 0, 2)


def to_terminal(blocks: Iterable[Block]) -> str:
    console = Console(highlight=False)
    console.width = min(_WIDEST, console.width)
    if console.no_color:  # Rich would keep bold and dim
        console = Console(width=console.width, color_system=None)
    with console.capture() as captured:
        for block in spaced(blocks):
            console.print(_renderable(block, console.width) if block else "")
    return "\n".join(line.rstrip() for line in captured.get().splitlines())


def show_progress(activity: Callable[[], str], finished: threading.Event) -> None:
    spinner, console = Spinner("dots"), Console(stderr=True)
    with Live(
        spinner, console=console, transient=True, auto_refresh=False, redirect_stdout=False, redirect_stderr=False
    ) as live:
        while not finished.is_set():
            spinner.update(text=Text(printable(activity()), no_wrap=True, overflow="ellipsis"))
            live.refresh()
            finished.wait(0.1)


def _renderable(block: Block, width: int) -> RenderableType:
    match block:
        case Heading(text):
            return _text(text, "bold")
        case Paragraph(text, role):
            return _text(text, _STYLES.get(role, ""))
        case Lines(lines) | Items(lines):
            return Padding(Text("\n").join(map(_text, lines)), _INDENT, expand=False)
        case Table():
            return Padding(_grid(block, width), _INDENT, expand=False)
        case _:
            return ""


def _text(text: str, style: str = "") -> Text:
    return Text.assemble(*((part, "cyan" if is_name else "") for part, is_name in spans(text)), style=style)


def _grid(table: Table, width: int) -> Grid:
    cells = columns(table, with_bars=True)
    *fixed, last = (max(map(width_of, column)) + 2 for column in cells)
    if sum(fixed) + min(_ROOM_FOR_WORDS, last) > width:
        cells = columns(table, with_bars=False)
    grid = Grid(box=None, padding=(0, 2, 0, 0), pad_edge=False, show_header=any(table.header), header_style="dim")
    for (title, *_), first in zip(cells, table.rows[0] if table.rows else table.header, strict=True):
        grid.add_column(_text(title), overflow="fold", no_wrap=not isinstance(first, str))
    for row in list(zip(*cells, strict=True))[1:]:
        grid.add_row(*map(_text, row))
    return grid
