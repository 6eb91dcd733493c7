"""A change to some words of a question, and what each word is worth to it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..lattice import Lattice
from ..names import PART
from ..words import COMMON, NEGATIONS, root
from .thesaurus import OPENERS, SYNONYMS, TELLING

# What each kind of guess costs. The offer whose guesses cost least comes first.
SYNONYM, SLIP, ASIDE, OMISSION, PARAPHRASE, STAND_IN = 1.0, 1.2, 1.5, 1.8, 1.9, 2.8

# What is lost with a word that is left out.
SMALL, ORDINARY, SUGGESTIVE, MEANINGFUL, NAME, DENIAL = 0.2, 0.6, 1.5, 3.0, 5.0, 6.0

NAMES = ("ACTION", "FLAG", "VALUE", "LABEL", "COLUMN", "NUMBER", "NAME")
PAUSES = frozenset([*",.:;!?-", "i.e.", "e.g."])
WH_WORDS = ("what", "how", "which", "why")
_SHORT_TEXT = 20  # tokens
_KNOWN = 0.6
_LONGEST_PHRASE = 4


class Edit(NamedTuple):
    first: int
    last: int  # the token after the last
    typed: str
    text: str  # empty for an omission
    cost: float
    is_rough: bool = False  # whether it may leave the words ungrammatical
    name: str = ""  # that for which the typed words are a synonym


class Draft:
    """A question that is to be repaired."""

    def __init__(self, lattice: Lattice) -> None:
        self.lattice, self.vocabulary = lattice, lattice.vocabulary
        self.words = [token.word for token in lattice.tokens]
        self.having = lattice.vocabulary.names.having
        self.unknown = set(lattice.unknown())
        names = [edge for edge in lattice.edges if edge.symbol in NAMES]
        self._named = {at for edge in names if edge.cost < PART for at in range(edge.start, edge.end)}
        self._measuring = {edge.start for edge in lattice.edges if edge.symbol in ("MORE", "MOST", "ORDINAL")}
        self.worth = [self._worth(at) for at in range(len(self.words))]

    def edit(self, first: int, last: int, text: str, cost: float, is_rough: bool = False) -> Edit:
        return Edit(first, last, self.lattice.typed(first, last), text, cost, is_rough)

    def heart(self) -> range:
        """The words that are worth changing. Of a long text, only those that seem to be the question itself."""
        words = self.words
        if len(words) <= _SHORT_TEXT:
            return range(len(words))
        last = words.index("?") if "?" in words else len(words)
        sentence = max((at + 1 for at in range(last - 1) if words[at] in ".!"), default=0)
        if last - sentence <= _SHORT_TEXT:
            return range(sentence, last)
        return range(next((at for at in range(sentence, last) if words[at] in WH_WORDS), sentence), last)

    def phrases(self, first: int) -> Iterator[tuple[int, tuple[str, ...]]]:
        """The end and the roots of each short phrase that starts here."""
        for last in range(first + 1, min(first + _LONGEST_PHRASE, len(self.words)) + 1):
            yield last, tuple(map(root, self.words[first:last]))

    def reluctance(self, first: int, last: int) -> float:
        """What it costs besides to change a word that means something as it is, most of all a name or a small word."""
        if last > first + 1 or first in self.unknown:
            return 0
        if first in self._named or self.words[first] in COMMON:
            return 3 * _KNOWN
        return 2 * _KNOWN if root(self.words[first]) in self.having else _KNOWN

    def follows_subject(self, at: int) -> bool:
        """Whether a word stands where the agent's verb would."""
        is_agent = any(edge.symbol == "_AGENT" and edge.end == at for edge in self.lattice.edges)
        return is_agent or (at > 0 and self.words[at - 1] in ("you", "it", "ever", "always", "never", "not", "to"))

    def _worth(self, at: int) -> float:
        word = self.words[at]
        if word in NEGATIONS:
            return DENIAL
        if at in self._named and word not in (*COMMON, "right"):
            return NAME
        if word in OPENERS and (at == 0 or self.words[at - 1] in PAUSES):  # it says what kind of question this is
            return NAME if word in TELLING else MEANINGFUL
        if word in TELLING or at in self._measuring or (word.endswith("est") and word[:-3].endswith(("i", "r"))):
            return MEANINGFUL
        if word in COMMON or word in PAUSES:
            return SMALL
        kin = [[word], *SYNONYMS.get((root(word),), ())]
        return SUGGESTIVE if any(all(root(one) in self.having for one in words) for words in kin) else ORDINARY


def edited(lattice: Lattice, edits: Sequence[Edit]) -> str:
    text = lattice.text
    for edit in sorted(edits, reverse=True):
        before, after = text[: lattice.tokens[edit.first].start], text[lattice.tokens[edit.last - 1].end :]
        text = before + edit.text + after if edit.text else before.rstrip() + after
    return text
