"""Documents as HTML that needs no script and nothing from the network."""

import re
from collections.abc import Iterable
from html import escape
from pathlib import Path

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
    percent,
    plain,
    spans,
    width_of,
)

_SHORT_CELL, _UNWRAPPED = 30, 46  # characters that are kept on one line: in a cell, and in a row
NARROW_TABLE = 40  # characters that fit side by side on a phone


def stylesheet() -> str:
    return (Path(__file__).parent / "style.css").read_text(encoding="utf-8")


def fragment(blocks: Iterable[Block]) -> str:
    """For a notebook or someone else's page. Every style is scoped to the fragment."""
    return f'<div class="whenwhy"><style>{stylesheet()}</style>\n{to_html(blocks)}</div>'


def page(title: str, body: str) -> str:
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src * data:">
<title>{escape(plain(title))}</title>
<style>{stylesheet()}</style>
</head>
<body class="whenwhy page">
<main>
{body}
</main>
</body>
</html>
"""


def to_html(blocks: Iterable[Block], is_live: bool = False) -> str:
    """A live page is the explorer's, where rules and cited steps are links."""
    return "\n".join(_block(block, is_live) for block in blocks)


def inline(text: str, is_live: bool = False) -> str:
    parts = []
    for stretch, address in links(text):
        markup = "".join(_name(part) if is_name else escape(part) for part, is_name in spans(stretch))
        if address.startswith("#") or (address and is_live):
            markup = f'<a href="{escape(address)}">{markup}</a>'
        parts.append(markup)
    return "".join(parts)


def _block(block: Block, is_live: bool) -> str:
    match block:
        case Heading(text, level):
            anchor = "" if is_live else f' id="{escape(block.anchor)}"'  # it could clash with the explorer's own
            return f"<h{level}{anchor}>{inline(text)}</h{level}>"
        case Paragraph(text, role):
            return f"<p{_classed(role)}>{inline(text, is_live)}</p>"
        case Lines(lines):
            return "<pre>" + "\n".join(inline(line, is_live) for line in lines) + "</pre>"
        case Items(items, role):
            return f"<ul{_classed(role)}>" + "\n".join(f"<li>{inline(item, is_live)}</li>" for item in items) + "</ul>"
        case Table():
            return _table(block, is_live)
        case Figure(caption, markup):
            return f"<figure>{markup}<figcaption>{inline(caption, is_live)}</figcaption></figure>"
        case Folded(summary, blocks):
            return f"<details><summary>{inline(summary)}</summary>\n{to_html(blocks, is_live)}</details>"
        case Section(blocks):
            return f"<section>\n{to_html(blocks, is_live)}\n</section>"


def _classed(role: str) -> str:
    return f' class="{role}"' if role else ""


def _table(table: Table, is_live: bool) -> str:
    """On a narrow screen, each row of a wide table becomes a few lines, in which cells carry their column's title."""
    columns = [[row[index] for row in table.rows] for index in range(len(table.header))]
    widths = [max(map(_width, column), default=0) for column in columns]
    kinds = _kinds(columns, widths)
    head = ""
    if any(table.header):
        titles = (f'<th class="{kind}">{inline(title)}</th>' for title, kind in zip(table.header, kinds, strict=True))
        head = f"<thead><tr>{''.join(titles)}</tr></thead>"
    is_wide = sum(widths) + 2 * len(widths) > NARROW_TABLE
    openings: list[str] = []
    for title, kind in zip(table.header, kinds, strict=True):
        is_subject = not openings and kind != "number"  # what the row is about, which needs no title
        label = escape(re.sub(r" \([\d,]+ of [\d,]+\)$", "", plain(title))) if is_wide and not is_subject else ""
        openings.append(f'<td class="{kind}" data-title="{label}">' if label else f'<td class="{kind}">')
    rows = (
        "".join(f"{opening}{_cell(cell, is_live)}</td>" for opening, cell in zip(openings, row, strict=True))
        for row in table.rows
    )
    body = "\n".join(f"<tr>{row}</tr>" for row in rows)
    return (
        f'<div class="table"><table{_classed("wide" if is_wide else "")}>{head}<tbody>\n{body}\n</tbody></table></div>'
    )


def _width(cell: str | Share | int) -> int:
    if isinstance(cell, Share):
        return len(f"{cell.part:,} 100%")
    return width_of(cell) if isinstance(cell, str) else len(f"{cell:,}")


def _kinds(columns: list[list[str | Share | int]], widths: list[int]) -> list[str]:
    """Numbers and short texts stay on one line, from the left, as far as there is room. The rest wrap."""
    kinds = ["long" if all(isinstance(cell, str) for cell in column) else "number" for column in columns]
    room = _UNWRAPPED - sum(width for width, kind in zip(widths, kinds, strict=True) if kind == "number")
    for index in range(len(columns)):
        if kinds[index] == "long" and widths[index] <= min(room, _SHORT_CELL):
            kinds[index] = "short"
            room -= widths[index]
    return kinds


def _cell(cell: str | Share | int, is_live: bool) -> str:
    if isinstance(cell, str):
        return inline(cell, is_live)
    if not isinstance(cell, Share):
        return f"{cell:,}"
    count = f"{cell.part:,} " if cell.has_count else ""
    text = f'{count}<span class="share">{escape(percent(cell.part, cell.whole))}</span>'
    if not cell.has_bar:
        return text
    length = 100 * cell.part / cell.whole if cell.whole else 0
    bars = f'<rect width="100%" height="100%"/><rect width="{length:.1f}%" height="100%"/>'
    return f'{text}<svg class="bar" width="72" height="9" aria-hidden="true">{bars}</svg>'


def _name(name: str) -> str:
    """A glossary's plain English would look odd in a code font."""
    if re.fullmatch(r"[\w-]+( [\w-]+)+|[A-Z][a-z]+", name):
        return f'<span class="phrase">{escape(name)}</span>'
    return f"<code>{escape(name)}</code>"
