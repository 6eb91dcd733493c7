"""Reads the productions in grammar/*.lark.

Lark's own loader spends seconds on them, most of it in writing out every combination of optional parts. Here those are
kept as they are, to be written out for only the words that a question has.
"""

import re
from collections import defaultdict
from collections.abc import Collection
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


Alternative = tuple[tuple[Part, ...], str]  # its parts and its method


class Grammar:
    def __init__(self, source: str) -> None:
        self.productions: list[Production] = []
        self._words: dict[tuple[str, ...], tuple[str, ...]] = {}
        self._pieces = [*_PIECE.findall(_NOT_A_RULE.sub("", source)), "end:"]
        symbols = {piece for piece in self._pieces if piece[-1] not in "|()[]?:>"}
        self._parts = {symbol: Part(symbol, False, symbol[0] not in '"_') for symbol in symbols}
        at = 0
        while at < len(self._pieces) - 1:
            origin = self._pieces[at].removesuffix(":")
            alternatives, at = self._alternatives(at)
            self.productions += [Production(origin, parts, method) for parts, method in alternatives]

        self.terminals = {symbol for symbol in symbols if symbol[0] == '"' or symbol.isupper()}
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

    def words_of(self, *origins: str) -> tuple[str, ...]:
        """The words with which these rules' own productions begin."""
        if origins not in self._words:  # asked for each question, and this reads every production
            firsts = (production.parts[0].symbol for production in self.productions if production.origin in origins)
            self._words[origins] = tuple(symbol[1:-1] for symbol in firsts if symbol[0] == '"')
        return self._words[origins]

    def _alternatives(self, at: int) -> tuple[list[Alternative], int]:
        """From a rule's name or an opening bracket, up to the next name or the closing bracket, and where that is."""
        alternatives: list[Alternative] = []
        parts: list[Part] = []
        pieces, known, method = self._pieces, self._parts, ""
        while True:
            at += 1
            piece = pieces[at]
            if piece in known:
                parts.append(known[piece])
            elif piece == "?":
                parts[-1] = Part(parts[-1].symbol, True, parts[-1].has_value)
            elif piece == "->":
                at += 1
                method = pieces[at]
            elif piece in "([":
                group, at = self._group(at)
                parts.append(Part(group.symbol, True, group.has_value) if piece == "[" else group)
            else:
                alternatives.append((tuple(parts), method))
                if piece != "|":
                    return alternatives, at
                parts, method = [], ""

    def _group(self, start: int) -> tuple[Part, int]:
        """A rule of its own, named by its text, and the place of its closing bracket."""
        alternatives, end = self._alternatives(start)
        first = alternatives[0][0]
        if len(alternatives) == 1 and len(first) == 1:
            return first[0], end
        name = f"({' '.join(self._pieces[start + 1 : end])})"
        if name not in self._parts:
            self._parts[name] = Part(name, False, any(part.has_value for part in first))
            self.productions += [Production(name, parts, "") for parts, _ in alternatives]
        return self._parts[name], end


def source() -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in sorted(GRAMMAR.glob("*.lark")))


@cache
def grammar() -> Grammar:
    return Grammar(source())
