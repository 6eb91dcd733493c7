"""Documents as CommonMark with tables."""

import re
from collections.abc import Iterable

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
    links,
    order_mark,
    percent,
    plain,
    spans,
)
from .text import bar


def to_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, map(_block, blocks)))


def _block(block: Block) -> str:
    match block:
        case Heading(text, level):
            return "#" * level + " " + _inline(text)
        case Paragraph(text, role):
            line = _line(text)
            return {"lead": f"**{line}**", "note": f"*{line}*", "error": f"> {line}"}.get(role, line)
        case Items(items, "contents"):
            return " · ".join(map(_inline, items))
        case Items(items):
            return "\n".join(f"- {_line(item)}" for item in items)
        case Lines(lines):
            body = "\n".join(map(plain, lines))
            fence = _backticks(body, 3)
            return f"{fence}text\n{body}\n{fence}"
        case Table(header, rows):
            rule = ["---" if isinstance(cell, str) else "--:" for cell in (rows or [header])[0]]
            cells = [list(map(_cell, header)), rule, *(list(map(_cell, row)) for row in rows)]
            return "\n".join(f"| {' | '.join(row)} |" for row in cells)
        case Folded(summary, blocks):
            return to_markdown([Heading(summary, 4), *blocks])
        case Section(blocks):
            return to_markdown(blocks)
        case Figure():
            return ""


def _cell(cell: str | Share | int) -> str:
    if isinstance(cell, Share):
        share = percent(cell.part, cell.whole)
        text = _inline(f"{cell.part:,} ({share})" if cell.has_count else share)
        return f"{bar(cell)} {text}" if cell.has_bar else text
    return _inline(cell, in_table=True) if isinstance(cell, str) else f"{cell:,}"


def _line(text: str) -> str:
    """Text whose start cannot be taken for a list's marker or a heading's underline."""
    return re.sub(r"^(\d*)([-+.)=])", r"\1\\\2", _inline(text))


def _inline(text: str, in_table: bool = False) -> str:
    parts = []
    for stretch, address in links(text):
        markup = "".join(_code(part, in_table) if is_name else _escaped(part) for part, is_name in spans(stretch))
        parts.append(f"[{markup}]({address})" if address.startswith("#") else markup)
    return "".join(parts)


def _escaped(text: str) -> str:
    """The colon of a URL too, which some renderers would turn into a link."""
    return re.sub(r"[\\`*_\[\]<>|&~#$@]|:(?=//)|(?<=www)\.", r"\\\g<0>", text)


def _code(name: str, in_table: bool) -> str:
    fence, mark = _backticks(name, 1), order_mark(name)
    if in_table:
        name = name.replace("|", "\\|")
    if "`" in name:
        name = f" {name} "
    return f"{mark}{fence}{name}{fence}{mark}"


def _backticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
