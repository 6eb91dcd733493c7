"""Runs Lark's Earley parser over a lattice, and gives the forest of every parse.

Lark reads one token after another, while a lattice has overlapping edges. So every token is the same terminal, and an
edge is a rule that takes so many tokens and is predicted only where the edge starts. The grammar's own rules are
likewise predicted only where the edges ahead can make them, which keeps the chart small.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import compress, product
from typing import Any, NamedTuple

from lark.exceptions import UnexpectedInput
from lark.grammar import NonTerminal, Rule, RuleOptions, Terminal
from lark.parsers.earley import Parser
from lark.parsers.earley_forest import StableSymbolNode, SymbolNode
from lark.utils import OrderedSet

from .. import limits
from ..errors import QuestionError
from .grammar import Production, grammar

_TOKEN = Terminal("TOKEN")
_CROWDED = 150
_OPTIONS = RuleOptions()


class Span(NamedTuple):
    symbol: str
    start: int
    end: int


class Edge(NamedTuple):
    """One thing that some tokens may be. The meaning whose edges and productions cost least is the one that is read."""

    symbol: str
    start: int
    end: int
    value: Any = ()
    cost: int = 0
    remark: str = ""
    doubt: str = ""  # why a meaning that needs it is only offered

    @property
    def span(self) -> Span:
        return Span(self.symbol, self.start, self.end)


class Use(NamedTuple):
    """A production with some of its optional parts."""

    method: str
    arguments: tuple[int | None, ...]  # the place of each among the parts that are present


class Budget:
    """The work that is left for one question, with all the variants of it that are tried."""

    def __init__(self, work: int = limits.PARSING_WORK) -> None:
        self.left = work

    def spend(self, work: int) -> None:
        self.left -= work
        if self.left < 0:
            raise QuestionError("This question is too long or too tangled for me. Ask it in parts, or add brackets.")


class Chart(Parser):
    """One parse. It serves Lark as the lexer and as the table of predictions, and its symbols are plain strings."""

    def __init__(self, spans: Sequence[Span], size: int, budget: Budget, is_open: bool = False) -> None:
        """An open text may go on with any words. Lark's constructor is not called: it analyses the whole grammar."""
        self.size, self.position, self.budget, self.is_open = size, 0, budget, is_open
        self.expected: set[str] = set()  # at this position
        self._lengths: list[dict[str, list[int]]] = [defaultdict(list) for _ in range(size + 1)]
        for symbol, start, end in spans:
            self._lengths[start][symbol].append(end - start)
        self._select(grammar().terminals if is_open else {span.symbol for span in spans})
        self._rules: dict[str, list[Any]] = {}
        self._uses: dict[int, list[Use]] = {}

        self.Set, self.SymbolNode, self.Tree, self.debug = OrderedSet, StableSymbolNode, None, False
        self.TERMINALS, self.NON_TERMINALS = {_TOKEN}, self._possible  # type: ignore[assignment]
        self.predictions = self.lexer_conf = self  # type: ignore[assignment]
        self.term_matcher = lambda terminal, token: True
        self.terminals_by_name: dict[str, Terminal] = {}

    def root(self, start: str) -> SymbolNode | None:
        """If there is none, `position` is the token that no parse could take."""
        try:
            root: SymbolNode = self.parse(self, start)  # type: ignore[no-untyped-call]
        except UnexpectedInput:
            return None
        return root

    def uses(self, rule: Rule) -> list[Use]:
        return self._uses[id(rule)]

    def lex(self, _: object) -> Iterator[int]:
        for position in range(self.size):
            yield position
            self.position, self.expected = position + 1, set()

    def predict_and_complete(self, i: int, to_scan: Any, columns: Any, *others: Any) -> None:
        super().predict_and_complete(i, to_scan, columns, *others)  # type: ignore[no-untyped-call]
        size = len(columns[i]) + len(to_scan)
        self.budget.spend(size + size * size // _CROWDED)  # each completed item scans a column

    def __getitem__(self, symbol: NonTerminal | str) -> list[Rule]:
        """The rules to predict for a symbol, here. No rule is empty, so predicting them once is enough."""
        name, here = symbol if isinstance(symbol, str) else symbol.name, self._starting[self.position]
        if name in self.expected:
            return []
        self.expected.add(name)
        if name not in here:
            return []
        if lengths := self._lengths[self.position].get(name):
            return [_edge_rule(name, length) for length in dict.fromkeys(lengths)]
        if name not in self._rules:
            self._rules[name] = list(self._written_out(symbol, name))
        return [rule for rule in self._rules[name] if rule.expansion[0] in here and rule.order >= self.position]

    def _select(self, terminals: Collection[str]) -> None:
        """Finds the productions that these terminals allow, and the symbols that can start at each position."""
        self._possible, productions = grammar().possible(terminals)
        self._productions: dict[str, list[Production]] = defaultdict(list)
        parents: dict[str, set[str]] = defaultdict(set)
        for production in productions:
            self._productions[production.origin].append(production)
            for part in production.parts:
                parents[part.symbol].add(production.origin)
                if not part.is_optional:
                    break

        @cache
        def begun_by(symbols: frozenset[str]) -> set[str]:
            found, frontier = set(symbols), set(symbols)
            while frontier:
                frontier = {parent for symbol in frontier for parent in parents.get(symbol, ())} - found
                found |= frontier
            return found

        self._starting = [begun_by(frozenset(here)) for here in self._lengths]
        if self.is_open:
            self._starting[-1] = self._possible
        self._latest = {symbol: position for position, here in enumerate(self._starting) for symbol in here}

    def _written_out(self, symbol: Any, name: str) -> Iterator[Rule]:
        """A symbol's rules. The `order` of each is the last position from which all its symbols are still ahead."""
        uses: dict[Any, list[Use]] = defaultdict(list)
        for production in self._productions[name]:
            available = tuple([part.symbol in self._possible for part in production.parts])
            for expansion, use in _expansions(production, available):
                uses[expansion].append(use)
        for expansion in uses:
            latest = self.size
            for part in () if self.is_open else reversed(expansion):
                latest = min(latest - 1, self._latest.get(part, -1))
            if latest >= self.position:
                rule = Rule(symbol, expansion, latest, options=_OPTIONS)
                self._uses[id(rule)] = uses[expansion]
                yield rule


@cache
def _expansions(production: Production, available: tuple[bool, ...]) -> list[tuple[tuple[str, ...], Use]]:
    choices = [
        {is_available, not part.is_optional} for part, is_available in zip(production.parts, available, strict=True)
    ]
    return [_expansion(production, present) for present in product(*choices) if any(present)]


def _expansion(production: Production, present: tuple[bool, ...]) -> tuple[tuple[str, ...], Use]:
    places = [sum(present[:index]) if is_present else None for index, is_present in enumerate(present)]
    arguments = tuple(place for place, part in zip(places, production.parts, strict=True) if part.has_value)
    return tuple(part.symbol for part in compress(production.parts, present)), Use(production.method, arguments)


@cache
def _edge_rule(symbol: Any, length: int) -> Rule:
    return Rule(symbol, (_TOKEN,) * length, options=_OPTIONS)
