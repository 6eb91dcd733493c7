"""Documents as HTML that needs no script and nothing from the network."""

import re
from collections.abc import Iterable
from html import escape
from pathlib import Path

from .blocks import Block, Figure, Folded, Heading, Lines, Paragraph, Share, Table, percent, plain, spans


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


def to_html(blocks: Iterable[Block]) -> str:
    return "\n".join(map(_block, blocks))


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        return f"<h{block.level}>{_inline(block.text)}</h{block.level}>"
    if isinstance(block, Paragraph):
        return f'<p class="{block.role}">{_inline(block.text)}</p>'.replace(' class=""', "", not block.role)
    if isinstance(block, Lines):
        return "<pre>" + "\n".join(map(_inline, block.lines)) + "</pre>"
    if isinstance(block, Table):
        kinds = ["" if isinstance(cell, str) else ' class="number"' for cell in (block.rows or [block.header])[0]]
        header = "".join(f"<th{kind}>{_inline(title)}</th>" for title, kind in zip(block.header, kinds, strict=True))
        head = f"<thead><tr>{header}</tr></thead>" * any(block.header)
        body = "\n".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in block.rows)
        return f'<div class="scroll"><table>{head}<tbody>\n{body}\n</tbody></table></div>'
    if isinstance(block, Figure):
        return f"<figure>{block.svg}<figcaption>{_inline(block.caption)}</figcaption></figure>"
    if isinstance(block, Folded):
        return f"<details><summary>{_inline(block.summary)}</summary>\n{to_html(block.blocks)}</details>"
    return f"<section>\n{to_html(block.blocks)}\n</section>"


def _cell(cell: str | Share | int) -> str:
    if isinstance(cell, str):
        return f"<td>{_inline(cell)}</td>"
    if not isinstance(cell, Share):
        return f'<td class="number">{cell:,}</td>'
    count = f"{cell.part:,} " if cell.has_count else ""
    length = 96 * cell.part / cell.whole if cell.whole else 0
    bars = f'<rect width="96" height="10"/><rect width="{length:.1f}" height="10"/>'
    chart = f'<svg class="bar" viewBox="0 0 96 10" aria-hidden="true">{bars}</svg>' if cell.has_bar else ""
    share = escape(percent(cell.part, cell.whole))
    return f'<td class="number">{count}<span class="share">{share}</span>{chart}</td>'


def _inline(text: str) -> str:
    return "".join(_name(escape(part)) if is_name else escape(part) for part, is_name in spans(text))


def _name(text: str) -> str:
    """A glossary's plain English would look odd in a code font."""
    return f'<span class="phrase">{text}</span>' if re.fullmatch(r"[\w-]+( [\w-]+)+", text) else f"<code>{text}</code>"
