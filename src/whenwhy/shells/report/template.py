"""A user's Markdown document, in which each fenced `whenwhy` block gives way to its answers."""

import base64
import os
import re
from collections.abc import Callable, Iterator, Sequence
from html import escape
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

from ... import files, limits
from ...errors import LogError
from ...render import html
from ...render.blocks import Block, printable
from ...render.markdown import to_markdown

_IMAGE_TYPES = {"png": "png", "jpg": "jpeg", "jpeg": "jpeg", "gif": "gif", "webp": "webp", "svg": "svg+xml"}
_WRAPPED_TABLE = r'<div class="table"><table class="\1">\2</table></div>'
_TITLE = re.compile(r"""^title:\s*["']?(.*?)["']?\s*$""", re.MULTILINE)


class Template:
    """`answered` gives the blocks for a script that starts at a line. Paths in the text are relative to `folder`."""

    def __init__(self, text: str, folder: Path, destination: Path, answered: Callable[[str, int], list[Block]]) -> None:
        self._text, self._folder, self._destination, self._answered = text, folder, destination, answered
        self.title = ""
        self.images: list[Path] = []
        self.failures: list[tuple[int, str]] = []

    def to_markdown(self) -> str:
        """The rest stays as it was written, but for paths, which have to lead to the same files from another folder."""
        environment: dict[str, Any] = {}
        tokens = _parser(allows_html=True).parse(self._text, environment)
        lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", self._text)
        places = [(token.map, address) for token in tokens for _, _, address in _addresses([token])]
        places += [(reference["map"], reference["href"]) for reference in environment.get("references", {}).values()]
        for span, address in places:
            if span and (moved := self._moved(address)) != address:
                spellings = "|".join(map(re.escape, (address, unquote(address))))
                written = re.compile(rf"(\]\(\s*<?|\]:\s*<?)(?:{spellings})(?=[\s>)]|$)")
                lines[span[0] : span[1]] = [written.sub(rf"\g<1>{moved}", line) for line in lines[span[0] : span[1]]]
        for token, first, end in _scripts(tokens):
            answers = to_markdown(self._answered(token.content, first + 2)).split("\n")
            if "".join(lines[end : end + 1]).strip():
                answers.append("")
            lines[first:end] = [_in_place_of(lines[first], token.markup, answers), *[""] * (end - first - 1)]
        return "".join(lines)

    def to_html(self) -> str:
        """Images go into the page. Raw HTML shows as text."""
        parser = _parser(allows_html=False).use(anchors_plugin, max_level=6).use(tasklists_plugin)
        environment: dict[str, Any] = {}
        tokens = parser.parse(self._text, environment)
        for token, first, _ in _scripts(tokens):
            token.type, token.content = "html_block", html.to_html(self._answered(token.content, first + 2)) + "\n"
        for line, token, address in _addresses(tokens):
            if token.type == "image":
                token.attrSet("src", self._embedded(address, line))
            else:
                token.attrSet("href", self._moved(address))
        _label_cells(tokens)
        body: str = parser.renderer.render(tokens, parser.options, environment)
        body = re.sub(r'<table data-own="(\w*)">(.*?)</table>', _WRAPPED_TABLE, body, flags=re.DOTALL)
        headings = [tokens[index + 1].content for index, token in enumerate(tokens[:2]) if token.tag == "h1"]
        declared = _TITLE.search(tokens[0].content) if tokens and tokens[0].type == "front_matter" else None
        self.title = printable(declared[1] if declared else "".join(headings))
        return f"<h1>{escape(self.title)}</h1>\n{body}" if declared and not headings else body

    def _moved(self, address: str) -> str:
        """An address as seen from the report's folder."""
        parts = urlsplit(address)
        if not _is_relative(address) or self._folder.resolve() == self._destination.resolve():
            return address
        target = self._folder.resolve() / unquote(parts.path)
        if target.drive != self._destination.resolve().drive:
            return target.as_uri()
        return parts._replace(
            path=quote(Path(os.path.relpath(target, self._destination.resolve())).as_posix())
        ).geturl()

    def _embedded(self, address: str, line: int) -> str:
        """Only a file with an image's extension is read, so a template cannot copy just any file into a report."""
        parts = urlsplit(address)
        if parts.scheme or parts.netloc or not parts.path:
            return address
        path = self._folder / unquote(parts.path)
        try:
            with files.naming(path):
                if (kind := _IMAGE_TYPES.get(path.resolve().suffix.lower().removeprefix("."))) is None:
                    raise LogError(f"an image must be one of {', '.join(_IMAGE_TYPES)}")
                limits.check("bytes", path.stat().st_size, limits.TEXT_BYTES)
                data = path.read_bytes()
        except (LogError, ValueError) as error:
            self.failures.append((line, printable(str(error))))
            return self._moved(address)
        self.images.append(path)
        return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def _parser(allows_html: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": allows_html}).enable(["table", "strikethrough"])
    return parser.use(front_matter_plugin).use(footnote_plugin)


def _is_relative(address: str) -> bool:
    parts = urlsplit(address)
    return bool(parts.path) and not (parts.scheme or parts.netloc or parts.path.startswith("/"))


def _scripts(tokens: Sequence[Token]) -> Iterator[tuple[Token, int, int]]:
    """Each `whenwhy` block, with its first line and the one after it."""
    for token in tokens:
        if token.type == "fence" and token.info.lower().split()[:1] == ["whenwhy"] and token.map:
            yield token, token.map[0], token.map[1]


def _addresses(tokens: Sequence[Token]) -> Iterator[tuple[int, Token, str]]:
    """Each link and image, with the line on which its paragraph starts."""
    for token in tokens:
        for child in token.children or ():
            if child.type in ("image", "link_open"):
                address = child.attrGet("src" if child.type == "image" else "href")
                yield token.map[0] + 1 if token.map else 0, child, str(address)


def _in_place_of(fence: str, markup: str, answers: Sequence[str]) -> str:
    """The answers stay inside any list or quote that held the block, and keep the file's line ending."""
    margin = fence[: fence.index(markup)]
    indent, ending = re.sub(r"[^>\s]", " ", margin), "\r\n" if fence.endswith("\r\n") else "\n"
    return "".join(((indent if index else margin) + line).rstrip() + ending for index, line in enumerate(answers))


def _label_cells(tokens: Sequence[Token]) -> None:
    """Marks the template's tables as `render.html` does its own, so that a wide one is stacked where it cannot fit."""
    table = Token("", "", 0)
    titles: list[str] = []
    row: list[str] = []
    for token, following in pairwise(tokens):
        if token.type == "table_open":
            table, titles = token, []
            table.attrSet("data-own", "")
        elif token.type == "tr_open":
            row = []
        elif token.type in ("th_open", "td_open"):
            if token.type == "th_open":
                titles.append(following.content)
            elif titles[len(row)]:
                token.attrSet("data-title", titles[len(row)])
            row.append(following.content)
            if sum(len(cell) + 2 for cell in row) > html.NARROW_TABLE:
                table.attrSet("data-own", "wide")
