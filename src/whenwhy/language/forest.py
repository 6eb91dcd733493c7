"""Gives the meanings of a forest of parses. Parses that mean the same are one, so ambiguity alone costs little."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from lark.parsers.earley_forest import SymbolNode

from ..errors import QuestionError
from .earley import Chart, Use

_KEPT = 12  # of the meanings of one stretch of words
_GUESSING = 10  # the cost of a guess. A reading that is less likely still is no better for being sure of itself.
_INSISTING = -4


class Meaning(NamedTuple):
    value: Any
    cost: int = 0
    remarks: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()  # what was guessed. Such a meaning is offered, and never answered.


def unlikely(value: Any, cost: int) -> list[Meaning]:
    """What a method returns for a meaning that holds only where the words have no better one."""
    return [meaning._replace(cost=meaning.cost + cost) for meaning in either(value)]


def either(*values: Any) -> list[Meaning]:
    """Equally good meanings, the likeliest first."""
    found: list[Meaning] = []
    for value in values:
        if value is not None:
            found += value if isinstance(value, list) else [Meaning(value)]
    return found


def guessed(doubt: str, *values: Any) -> list[Meaning]:
    return [Meaning(one.value, _GUESSING + one.cost, doubts=(doubt,)) for one in either(*values)]


def doubted(doubt: str, value: Any) -> list[Meaning]:
    """A guess that goes before the other readings of its words, since those would be plainly wrong."""
    return [Meaning(value, _INSISTING, doubts=(doubt,))] if value is not None else []


class Interpreter:
    """A method takes the values of a production's parts. It returns its own, a list of Meanings, or None for none."""

    def __init__(self, chart: Chart, methods: Mapping[str, Callable[..., Any]]) -> None:
        self._chart, self._methods = chart, methods
        self._known: dict[SymbolNode | None, list[Meaning]] = {None: [Meaning(())]}
        self.refusals: list[tuple[int, str]] = []  # why a method would not read the words from some token on

    def meanings(self, root: SymbolNode) -> list[Meaning]:
        """The cheapest first."""
        stack = [root]
        while stack:
            node = stack[-1]
            if node in self._known:
                stack.pop()
            elif edges := self._chart.edges(node):
                found = (Meaning(edge.value, edge.cost, (edge.remark,) if edge.remark else ()) for edge in edges)
                self._known[node] = _best(found)
            elif below := [side for way in node for side in (way.left, way.right) if side not in self._known]:
                stack += below
            else:
                self._known[node] = _best(self._sequences(node) if node.is_intermediate else self._built(node))
        return self._known[root]

    def _sequences(self, ways: Iterable[Any]) -> Iterator[Meaning]:
        """The values of a rule's parts so far, as tuples."""
        for way in ways:
            for left in self._known[way.left]:
                for right in self._known[way.right]:
                    self._chart.budget.spend(1)
                    yield _after(left, right, (*left.value, right.value))

    def _built(self, node: SymbolNode) -> Iterator[Meaning]:
        for way in node:
            for parts in self._sequences([way]):
                for use in self._chart.uses(way.rule):
                    try:
                        result = self._apply(use, parts.value)
                    except QuestionError as error:
                        self.refusals.append((node.start, error.reason))
                        continue
                    if isinstance(result, list):
                        yield from (_after(parts, meaning, meaning.value) for meaning in result)
                    elif result is not None:
                        yield Meaning(result, *parts[1:])

    def _apply(self, use: Use, values: tuple[Any, ...]) -> Any:
        remaining, arguments = iter(values), []
        for part, is_present in zip(use.production.parts, use.present, strict=True):
            value = next(remaining) if is_present else None
            if part.has_value:
                arguments.append(value)
        if use.production.method:
            return self._methods[use.production.method](*arguments)
        present = [value for value in arguments if value is not None]
        if not arguments:
            return ()
        return present[0] if len(present) == 1 else self._methods["merge"](*present)


def _after(first: Meaning, second: Meaning, value: Any) -> Meaning:
    return Meaning(value, first.cost + second.cost, first.remarks + second.remarks, first.doubts + second.doubts)


def _best(meanings: Iterable[Meaning]) -> list[Meaning]:
    kept: list[Meaning] = []
    for meaning in sorted(meanings, key=lambda meaning: meaning.cost):
        if len(kept) < _KEPT and all(meaning.value != other.value for other in kept):
            kept.append(meaning)
    return kept
