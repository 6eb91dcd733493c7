"""Gives the meanings of a forest of parses. Parses that mean the same are one, so ambiguity alone costs little."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from ..errors import QuestionError
from .earley import Budget, Edge, Span, Use
from .forest import Node, forest

_KEPT = 12  # of the meanings of one stretch of words
_GUESSING = 10  # the cost of a guess. A reading that is less likely still is no better for being sure of itself.
_INSISTING = -4


class Meaning(NamedTuple):
    value: Any
    cost: int = 0
    edges: tuple[Edge, ...] = ()  # what it takes the words for
    doubts: tuple[str, ...] = ()  # what was guessed. Such a meaning is offered, and never answered.

    @property
    def remarks(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(edge.remark for edge in self.edges if edge.remark))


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


def doubted(doubt: str, *values: Any) -> list[Meaning]:
    """A guess that goes before the other readings of its words, since those would be plainly wrong."""
    return [Meaning(one.value, _INSISTING, doubts=(doubt,)) for one in either(*values)]


class Interpreter:
    """A method takes the values of a production's parts. It returns its own, a list of Meanings, or None for none."""

    def __init__(self, methods: Mapping[str, Callable[..., Any]], budget: Budget) -> None:
        self._methods, self._budget = methods, budget
        self.refusals: list[tuple[int, str]] = []  # why a method would not read the words from some token on

    def meanings(self, edges: Sequence[Edge], size: int, start: str) -> list[Meaning]:
        """Of a whole text of `size` tokens, the cheapest first."""
        of_edges: dict[Span, list[Meaning]] = defaultdict(list)
        for edge in edges:
            of_edges[edge.span].append(Meaning(edge.value, edge.cost, (edge,), (edge.doubt,) if edge.doubt else ()))
        known = [[Meaning(())]]
        for node in forest(tuple(of_edges), size, start, self._budget):
            found = self._built(node, known) if node.ways else of_edges[node.span]
            known.append(_best(found) if len(found) > 1 else found)
        return known[-1] if len(known) > 1 else []

    def _built(self, node: Node, known: list[list[Meaning]]) -> list[Meaning]:
        """An unfinished rule means the values of its parts so far, as a tuple."""
        found = []
        for earlier, latest, uses in node.ways:
            self._budget.spend(len(known[earlier]) * len(known[latest]))
            for left in known[earlier]:
                for right in known[latest]:
                    parts = _after(left, right, (*left.value, right.value))
                    if not uses:
                        found.append(parts)
                    for use in uses:
                        try:
                            result = self._apply(use, parts.value)
                        except QuestionError as error:
                            self.refusals.append((node.span.start, error.reason))
                            continue
                        if isinstance(result, list):
                            found += [_after(parts, meaning, meaning.value) for meaning in result]
                        elif result is not None:
                            found.append(Meaning(result, *parts[1:]))
        return found

    def _apply(self, use: Use, values: tuple[Any, ...]) -> Any:
        arguments = [None if place is None else values[place] for place in use.arguments]
        if use.method:
            return self._methods[use.method](*arguments)
        if not arguments:
            return ()
        present = [value for value in arguments if value is not None]
        return present[0] if len(present) == 1 else self._methods["merge"](*present)


def _after(first: Meaning, second: Meaning, value: Any) -> Meaning:
    return Meaning(value, first.cost + second.cost, first.edges + second.edges, first.doubts + second.doubts)


def _best(meanings: list[Meaning]) -> list[Meaning]:
    kept: list[Meaning] = []
    for meaning in sorted(meanings, key=attrgetter("cost")):
        if len(kept) < _KEPT and all(meaning.value != other.value for other in kept):
            kept.append(meaning)
    return kept
