"""A document, in no format yet.

Its strings hold no markup. Names and links are set off by control characters, which `printable` has
removed from anything a user wrote, so each writer can escape every character it is given.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import urlencode

_OPEN, _CLOSE = "\x01", "\x02"
LINK_START = "\x03"
_LINK = re.compile("\x03([^\x03\x04]*)\x04([^\x05]*)\x05")
_LEFT_TO_RIGHT = "\u200e"
_UNPRINTABLE = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"


class Heading(NamedTuple):
    text: str
    level: int = 3

    @property
    def anchor(self) -> str:
        """As GitHub derives it, so that a link to it works in Markdown too."""
        return re.sub(r"[^\w -]", "", plain(self.text).lower()).replace(" ", "-")


class Paragraph(NamedTuple):
    text: str
    role: str = ""  # "lead" for the direct answer, "note" for an aside, "error"


class Share(NamedTuple):
    """A table cell: a count, and what it is a share of."""

    part: float
    whole: float
    has_bar: bool = False
    has_count: bool = True


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str | Share | int]]


class Lines(NamedTuple):
    """Text whose line breaks and indents matter."""

    lines: Sequence[str]


class Figure(NamedTuple):
    """Only HTML can show it."""

    caption: str
    markup: str


class Items(NamedTuple):
    """A list."""

    items: Sequence[str]
    role: str = ""  # "contents" for links that may stand side by side


class Folded(NamedTuple):
    summary: str
    blocks: Sequence["Block"]


class Section(NamedTuple):
    blocks: Sequence["Block"]


Block = Heading | Paragraph | Table | Lines | Items | Figure | Folded | Section


def printable(text: str) -> str:
    """Control characters written out, so that nothing in a log can steer a terminal."""
    if text.isprintable():
        return text
    return re.sub(_UNPRINTABLE, lambda match: match[0].encode("unicode_escape").decode(), text)


def title_of(label: str | None, question: str) -> str:
    return printable(f"{label}: {question}" if label else question)


def error_blocks(message: str) -> list[Block]:
    """The lines after the first point at a word or list offers, so they keep their layout."""
    reason, *rest = map(printable, message.split("\n"))
    return [Paragraph(reason, "error"), Lines(rest)] if rest else [Paragraph(reason, "error")]


def named(text: str) -> str:
    return _OPEN + printable(text) + _CLOSE


def linked(text: str, address: str) -> str:
    """Every page follows an address that starts with "#". Only the explorer follows one that starts with "?"."""
    return f"{LINK_START}{_unlinked(text)}\x04{address}\x05"


def explorer_address(**parameters: str | int | Sequence[str]) -> str:
    return "?" + urlencode(parameters, doseq=True, errors="backslashreplace")


def links(text: str) -> Iterator[tuple[str, str]]:
    """Each stretch of a string, and the address that it links to, if any."""
    pieces = _LINK.split(text)
    for before, label, address in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=False):
        yield before, ""
        yield label, address
    yield pieces[-1], ""


def _unlinked(text: str) -> str:
    return _LINK.sub(r"\1", text) if LINK_START in text else text


def spans(text: str) -> Iterator[tuple[str, bool]]:
    """Each stretch of a string, and whether it is a name."""
    for index, part in enumerate(re.split(f"{_OPEN}([^{_OPEN}{_CLOSE}]*){_CLOSE}", _unlinked(text))):
        if part:
            yield printable(part), index % 2 == 1


def plain(text: str) -> str:
    return "".join(part for part, _ in spans(text))


def width_of(text: str) -> int:
    """In the cells of a fixed-width font."""
    text = plain(text)
    if text.isascii():
        return len(text)
    return sum(map(_cells, text))


def _cells(character: str) -> int:
    if unicodedata.combining(character) or character == _LEFT_TO_RIGHT:
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def order_mark(name: str) -> str:
    """Put on both sides of an Arabic or Hebrew name, it keeps the numbers and signs around the name in their order."""
    if name.isascii() or not any(unicodedata.bidirectional(character) in ("R", "AL") for character in name):
        return ""
    return _LEFT_TO_RIGHT


def percent(part: float, whole: float) -> str:
    """Rounding never makes "nearly" look like "all" or "none"."""
    if not whole:
        return "-"
    rounded = round(100 * part / whole)
    if rounded == 0 and part:
        return "<1%"
    return ">99%" if rounded == 100 and part != whole else f"{rounded}%"
