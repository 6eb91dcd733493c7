"""Reads the productions in grammar/*.lark.

Lark's own loader spends seconds on them, most of it in writing out every combination of optional parts. Here those are
kept as they are, to be written out for only the words that a question has.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from typing import NamedTuple

from .words import GRAMMAR

_PIECE = re.compile(r'"[^"]+"|->|\w+:?|[|()\[\]?]')
_NOT_A_RULE = re.compile(r"^(//|%declare).*", re.MULTILINE)


class Part(NamedTuple):
    symbol: str  # a rule, a terminal in capitals, or a word in quotes
    is_optional: bool
    has_value: bool


class Production(NamedTuple):
    origin: str
    parts: tuple[Part, ...]
    method: str


class Grammar:
    def __init__(self, source: str) -> None:
        self.productions: list[Production] = []
        self._groups: dict[str, Part] = {}
        self._pieces = [*_PIECE.findall(_NOT_A_RULE.sub("", source)), "end:"]
        self._at = 0
        while self._at < len(self._pieces) - 1:
            origin = self._pieces[self._at].removesuffix(":")
            self.productions += [Production(origin, parts, method) for parts, method in list(self._alternatives())]

        self.terminals = {piece for piece in self._pieces if piece[0] == '"' or piece.isupper()}
        self.words = {terminal[1:-1] for terminal in self.terminals if terminal[0] == '"'}
        self.needed: list[int] = []  # for each production, how many different symbols it cannot do without
        self.users: dict[str, list[int]] = defaultdict(list)
        for index, production in enumerate(self.productions):
            required = {part.symbol for part in production.parts if not part.is_optional}
            self.needed.append(len(required))
            for symbol in required:
                self.users[symbol].append(index)

    def possible(self, terminals: Collection[str]) -> tuple[set[str], list[Production]]:
        """The symbols and productions that can be made from only these terminals."""
        symbols, pending, lacking = set(terminals), list(terminals), self.needed.copy()
        found = []
        while pending:
            for index in self.users.get(pending.pop(), ()):
                lacking[index] -= 1
                if lacking[index] == 0:
                    found.append(index)
                    if (origin := self.productions[index].origin) not in symbols:
                        symbols.add(origin)
                        pending.append(origin)
        return symbols, [self.productions[index] for index in sorted(found)]

    def words_of(self, *origins: str) -> list[str]:
        """The words with which these rules' own productions begin."""
        firsts = (production.parts[0].symbol for production in self.productions if production.origin in origins)
        return [symbol[1:-1] for symbol in firsts if symbol[0] == '"']

    def _alternatives(self) -> Iterator[tuple[tuple[Part, ...], str]]:
        """From a rule's name or an opening bracket, up to the next name or the closing bracket."""
        parts: list[Part] = []
        method = ""
        while True:
            self._at += 1
            piece = self._pieces[self._at]
            if piece[-1] in "|)]:":
                yield tuple(parts), method
                if piece != "|":
                    return
                parts, method = [], ""
            elif piece == "->":
                self._at += 1
                method = self._pieces[self._at]
            elif piece == "?":
                parts[-1] = Part(parts[-1].symbol, True, parts[-1].has_value)
            elif piece in "([":
                group = self._group()
                parts.append(Part(group.symbol, piece == "[", group.has_value))
            else:
                parts.append(Part(piece, False, piece[0] not in '"_'))

    def _group(self) -> Part:
        """A rule of its own, named by its text."""
        start = self._at + 1
        alternatives = [parts for parts, _ in self._alternatives()]
        if len(alternatives) == 1 and len(alternatives[0]) == 1:
            return alternatives[0][0]
        name = f"({' '.join(self._pieces[start : self._at])})"
        if name not in self._groups:
            self._groups[name] = Part(name, False, any(part.has_value for part in alternatives[0]))
            self.productions += [Production(name, parts, "") for parts in alternatives]
        return self._groups[name]


def source() -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in sorted(GRAMMAR.glob("*.lark")))


@cache
def grammar() -> Grammar:
    return Grammar(source())
