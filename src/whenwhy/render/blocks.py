"""A document, in no format yet.

Its strings hold no markup. Names are set off by two control characters, which `printable` has
removed from anything a user wrote, so each writer can escape every character it is given.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_OPEN, _CLOSE = "\x01", "\x02"
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


class Heading(NamedTuple):
    text: str
    level: int = 3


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
    svg: str


class Folded(NamedTuple):
    summary: str
    blocks: Sequence["Block"]


class Section(NamedTuple):
    blocks: Sequence["Block"]


Block = Heading | Paragraph | Table | Lines | Figure | Folded | Section


def printable(text: str) -> str:
    """Control characters written out, so that nothing in a log can steer a terminal."""
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def named(text: str) -> str:
    return _OPEN + printable(text) + _CLOSE


def spans(text: str) -> Iterator[tuple[str, bool]]:
    """Each stretch of a string, and whether it is a name."""
    for index, part in enumerate(re.split(f"{_OPEN}([^{_OPEN}{_CLOSE}]*){_CLOSE}", text)):
        if part:
            yield printable(part), index % 2 == 1


def plain(text: str) -> str:
    return "".join(part for part, _ in spans(text))


def percent(part: float, whole: float) -> str:
    """Rounding never makes "nearly" look like "all" or "none"."""
    if not whole:
        return "-"
    rounded = round(100 * part / whole)
    return "<1%" if rounded == 0 and part else ">99%" if rounded == 100 and part != whole else f"{rounded}%"
