"""Some words that match a name, with what stands around them."""

import math
import re
from collections.abc import Sequence

from .earley import Edge
from .names import EXACT, INFLECTED, PART
from .words import Token, root, roots_of, subwords

_COUNTING = re.compile(r"(?:^| )(?:how many|(?:number|count) of|count(?: the)?)(?: different| distinct| unique)?$")
_ASKING = (
    "how",
    "what",
    "when",
    "where",
    "which",
    "who",
    "why",
    "is",
    "are",
    "do",
    "does",
    "did",
    "can",
    "has",
    "have",
)


class Mention:
    def __init__(self, edge: Edge, text: str, tokens: Sequence[Token], names: Sequence[Edge]) -> None:
        self.edge, self._tokens, self._names = edge, tokens, names
        self.words = [token.word for token in tokens[edge.start : edge.end]]
        self.typed = text[tokens[edge.start].start : tokens[edge.end - 1].end]
        self.is_possessive = text.startswith("'", tokens[edge.end - 1].end)
        self.is_part = edge.cost >= PART
        self.plurals = [token.is_plural for token in tokens[edge.start : edge.end]]
        self.is_plural = self.plurals[-1]

    @property
    def head(self) -> str:
        """The root of its last word, which says what it is."""
        return root(self.words[-1])

    @property
    def roots(self) -> tuple[str, ...]:
        return roots_of(self.words)

    @property
    def said(self) -> set[str]:
        """The roots of the whole question."""
        return {root(token.word) for token in self._tokens}

    def is_also(self, symbol: str, up_to: float = math.inf) -> bool:
        """Whether the same words match a name of another kind, at no more than some cost."""
        return any(other.symbol == symbol and other.cost <= up_to for other in self.others)

    @property
    def is_in_a_question(self) -> bool:
        """By its first words, and not only by a question mark."""
        return any(token.word in _ASKING for token in self._tokens[: self.edge.start])

    @property
    def spells_another(self) -> bool:
        """Whether the same words are exactly some other name."""
        return self.edge.cost >= INFLECTED and any(other.cost <= EXACT + 1 for other in self.others)

    @property
    def others(self) -> list[Edge]:
        """Every name that the same words match."""
        return [other for other in self._names if (other.start, other.end) == (self.edge.start, self.edge.end)]

    @property
    def values_before(self) -> list[Edge]:
        return [other for other in self._names if other.symbol == "VALUE" and other.end == self.edge.start]

    def before(self, distance: int = 1) -> str:
        at = self.edge.start - distance
        return self._tokens[at].word if at >= 0 else ""

    def after(self, distance: int = 1) -> str:
        at = self.edge.end + distance - 1
        return self._tokens[at].word if at < len(self._tokens) else ""

    @property
    def has_its_verb(self) -> bool:
        """As in "What share of offers were declined?", whose last words also spell `offer_declined`."""
        return self.before() == "of" and self.plurals[0] and self.words[1:2] in (["are"], ["were"])

    def is_spelled_as(self, name: str) -> bool:
        return set(self.words).issubset(subwords(name))

    def pluralises(self, name: str) -> bool:
        return self.is_plural and self.words[-1].removesuffix("s") + "s" not in name.lower()

    @property
    def is_counted(self) -> bool:
        """Whether it follows "how many" or the like."""
        return bool(_COUNTING.search(" ".join(self.before(distance) for distance in (3, 2, 1))))

    def as_terminal(self, symbol: str, extra_cost: int = 0) -> Edge:
        return self.edge._replace(symbol=symbol, cost=self.edge.cost + extra_cost)
