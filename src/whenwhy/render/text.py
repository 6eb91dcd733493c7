"""Documents as plain text, or for a terminal."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .blocks import (
    Block,
    Folded,
    Heading,
    Lines,
    Paragraph,
    Section,
    Share,
    Table,
    named,
    percent,
    plain,
    spans,
    width_of,
)

_BAR = 8
_STYLES = {"lead": "1", "note": "2", "error": "31", "heading": "1"}
_WORD = re.compile(r"(?:not (?=\x01))?(?:\x01[^\x02]{0,40}\x02|\S)+")


class Screen(NamedTuple):
    """With no width, lines are left whole and there are no bars."""

    width: int | None = None
    colour: bool = False


def to_text(blocks: Iterable[Block], screen: Screen | None = None) -> str:
    screen = screen or Screen()
    lines: list[str] = []
    previous: Block | None = None
    for block in _flat(blocks):
        is_note = isinstance(block, Paragraph) and block.role == "note"
        is_caption = isinstance(previous, Heading) or (isinstance(previous, Paragraph) and previous.text.endswith(":"))
        lines += [""] * (previous is not None and not is_note and not is_caption)
        if isinstance(block, Table):
            lines += _table(block, screen)
        elif isinstance(block, Lines):
            lines += [_styled("  " + line, "", screen) for line in block.lines]
        elif isinstance(block, Heading | Paragraph):
            role = block.role if isinstance(block, Paragraph) else "heading"
            lines += [_styled(line, role, screen) for line in _wrapped(block.text, screen.width)]
        previous = block
    return "\n".join(lines)


def bar(share: Share) -> str:
    eighths = round(8 * _BAR * share.part / share.whole) if share.whole else 0
    return "█" * (eighths // 8) + " ▏▎▍▌▋▊▉"[eighths % 8].strip()


def _flat(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, Folded | Section):
            yield from _flat(block.blocks)
        elif isinstance(block, Heading | Paragraph | Table | Lines):
            yield block


def _styled(text: str, role: str, screen: Screen) -> str:
    if not screen.colour:
        return plain(text)
    codes = ((part, ";".join(filter(None, (_STYLES.get(role), "36" * is_name)))) for part, is_name in spans(text))
    return "".join(f"\x1b[{code}m{part}\x1b[0m" if code else part for part, code in codes)


def _wrapped(text: str, width: int | None) -> list[str]:
    """Breaks between words, and inside a name only if it is long."""
    if width is None or width_of(text) <= width:
        return [text]
    pieces = "".join(
        (" ".join(map(named, p.split(" "))) if len(p) > 40 else named(p)) if is_name else p
        for p, is_name in spans(text)
    )
    lines = [""]
    for word in _WORD.findall(pieces):
        if lines[-1] and width_of(lines[-1]) + 1 + width_of(word) > width:
            lines.append("")
        lines[-1] += " " * bool(lines[-1]) + word
    return lines


def _table(table: Table, screen: Screen) -> Iterator[str]:
    with_bars = _columns(table, screen.width is not None)
    fixed = sum(max(map(width_of, column)) + 2 for column in with_bars[:-1])
    is_cramped = screen.width is not None and fixed + min(44, max(map(width_of, with_bars[-1]))) + 2 > screen.width
    columns = _columns(table, False) if is_cramped else with_bars
    widths = [max(map(width_of, column)) for column in columns]
    indent = 2 + sum(width + 2 for width in widths[:-1])
    for index, cells in enumerate(zip(*columns, strict=True)):
        if index == 0 and not any(table.header):
            continue
        role = "note" if index == 0 else ""
        lead = "  " + "".join(c + " " * (w + 2 - width_of(c)) for c, w in zip(cells[:-1], widths, strict=False))
        room = screen.width and screen.width - indent
        if screen.width and room is not None and room < min(24, widths[-1]):  # the last cell goes below its row
            lines = [lead] + ["      " + line for line in _wrapped(cells[-1], screen.width - 6) if index]
        else:
            first, *rest = _wrapped(cells[-1], room)
            lines = [lead + first] + [" " * (indent + 2 * (len(cells) > 1)) + line for line in rest]
        yield from (_styled(line.rstrip(), role, screen) for line in lines if line.strip())


def _columns(table: Table, with_bars: bool) -> list[list[str]]:
    columns = []
    for title, *cells in zip(table.header, *table.rows, strict=True):
        counts = [cell.part if isinstance(cell, Share) else cell for cell in cells if not isinstance(cell, str)]
        digits = max((len(f"{count:,.0f}") for count in counts), default=0)
        texts = []
        for cell in cells:
            if isinstance(cell, Share):
                count = f"{cell.part:>{digits},} " if cell.has_count else ""
                texts.append(
                    f"{count}{percent(cell.part, cell.whole):>4}"
                    + f" {bar(cell):{_BAR}}" * (with_bars and cell.has_bar)
                )
            else:
                texts.append(cell if isinstance(cell, str) else f"{cell:>{digits},}")
        columns.append([str(title), *texts])
    return columns
