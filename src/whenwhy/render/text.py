"""Documents as plain text, with no line broken."""

from collections.abc import Iterable, Iterator

from .blocks import (
    Block,
    Figure,
    Folded,
    Heading,
    Items,
    Lines,
    Paragraph,
    Section,
    Share,
    Table,
    percent,
    plain,
    width_of,
)

_BAR = 8  # cells


def to_text(blocks: Iterable[Block]) -> str:
    lines: list[str] = []
    for block in spaced(blocks):
        match block:
            case Table():
                lines += _table(block)
            case Lines(texts) | Items(texts):
                lines += [f"  {plain(text)}" for text in texts]
            case Heading(text) | Paragraph(text):
                lines.append(plain(text))
            case None:
                lines.append("")
    return "\n".join(lines)


def spaced(blocks: Iterable[Block]) -> Iterator[Block | None]:
    """What text can show, with None for each blank line. A note or a caption stays with what it belongs to."""
    previous: Block | None = None
    for block in _flat(blocks):
        is_note = isinstance(block, Paragraph) and block.role == "note"
        is_caption = isinstance(previous, Heading) or (isinstance(previous, Paragraph) and previous.text.endswith(":"))
        if previous is not None and not is_note and not is_caption:
            yield None
        yield block
        previous = block


def bar(share: Share) -> str:
    eighths = round(8 * _BAR * share.part / share.whole) if share.whole else 0
    return "█" * (eighths // 8) + " ▏▎▍▌▋▊▉"[eighths % 8].strip()


def columns(table: Table, with_bars: bool) -> list[list[str]]:
    """Each column's title and cells, with its counts lined up."""
    found = []
    for title, *cells in zip(table.header, *table.rows, strict=True):
        counts = [cell.part if isinstance(cell, Share) else cell for cell in cells if not isinstance(cell, str)]
        digits = max((len(f"{count:,.0f}") for count in counts), default=0)
        found.append([str(title), *(_cell(cell, digits, with_bars) for cell in cells)])
    return found


def _cell(cell: str | Share | int, digits: int, with_bars: bool) -> str:
    if not isinstance(cell, Share):
        return cell if isinstance(cell, str) else f"{cell:>{digits},}"
    parts = [f"{cell.part:>{digits},}"] if cell.has_count else []
    parts.append(f"{percent(cell.part, cell.whole):>4}")
    if with_bars and cell.has_bar:
        parts.append(f"{bar(cell):{_BAR}}")
    return " ".join(parts)


def _flat(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, Folded | Section):
            yield from _flat(block.blocks)
        elif not isinstance(block, Figure):
            yield block


def _table(table: Table) -> Iterator[str]:
    cells = columns(table, with_bars=False)
    widths = [max(map(width_of, column)) for column in cells]
    for row in list(zip(*cells, strict=True))[0 if any(table.header) else 1 :]:
        padded = (plain(cell) + " " * (width - width_of(cell)) for cell, width in zip(row, widths, strict=True))
        yield f"  {'  '.join(padded)}".rstrip()
