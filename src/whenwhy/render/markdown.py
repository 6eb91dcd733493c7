"""Documents as CommonMark with tables."""

import re
from collections.abc import Iterable

from .blocks import Block, Figure, Folded, Heading, Lines, Paragraph, Section, Share, Table, percent, plain, spans
from .text import bar


def to_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(_block(block) for block in blocks if not isinstance(block, Figure))


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        return "#" * block.level + " " + _inline(block.text)
    if isinstance(block, Paragraph):
        text = re.sub(r"^(\d*)([-+.)=])", r"\1\\\2", _inline(block.text))
        return {"lead": f"**{text}**", "note": f"*{text}*", "error": f"> {text}"}.get(block.role, text)
    if isinstance(block, Lines):
        body = "\n".join(map(plain, block.lines))
        fence = _backticks(body, 3)
        return f"{fence}text\n{body}\n{fence}"
    if isinstance(block, Table):
        rule = ["---" if isinstance(cell, str) else "--:" for cell in (block.rows or [block.header])[0]]
        rows = [list(map(_cell, block.header)), rule, *(list(map(_cell, row)) for row in block.rows)]
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)
    if isinstance(block, Folded):
        return to_markdown([Heading(block.summary, 4), *block.blocks])
    return to_markdown(block.blocks) if isinstance(block, Section) else ""


def _cell(cell: str | Share | int) -> str:
    if isinstance(cell, Share):
        share = percent(cell.part, cell.whole)
        return f"{bar(cell)} " * cell.has_bar + _inline(f"{cell.part:,} ({share})" if cell.has_count else share)
    return _inline(cell, in_table=True) if isinstance(cell, str) else f"{cell:,}"


def _inline(text: str, in_table: bool = False) -> str:
    parts = []
    for part, is_name in spans(text):
        if is_name:
            fence, pad = _backticks(part, 1), " " * ("`" in part)
            parts.append(fence + pad + (part.replace("|", "\\|") if in_table else part) + pad + fence)
        else:  # the colon of a URL too, which some renderers would turn into a link
            parts.append(re.sub(r"[\\`*_\[\]<>|&~#$@]|:(?=//)|(?<=www)\.", r"\\\g<0>", part))
    return "".join(parts)


def _backticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
