"""What a word might have been meant as: a near spelling, a likely synonym, or nothing at all."""

from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from .grammar import grammar
from .lattice import Lattice
from .names import PART, roots_of
from .words import COMMON, ENGLISH, root, subwords

# What each kind of guess costs. Offers are tried from the cheapest.
_SYNONYM, _KIN, _SLIP, _OMISSION, _KNOWN = 1.0, 1.2, 1.5, 3.0, 1.5
_NAMES = ("ACTION", "FLAG", "VALUE", "COLUMN", "NUMBER")
_TELLING = frozenset(
    "not no never only always ever every all without unless after before than more less most least".split()
)
_PAUSES = frozenset(",.:;!?-")
_OPENERS = frozenset("what how why when which do does did is are can could show give tell".split())
_INFLECTED = ("does", "did", "are", "is", "was", "episodes", "steps", "times", "happens", "actions")
_THESAURUS = [
    [" ".join(map(root, word.split("_"))) for word in group.split()] for group in ENGLISH["thesaurus"]["groups"]
]


class Edit(NamedTuple):
    first: int
    last: int  # the token after the last
    typed: str
    text: str
    cost: float
    is_synonym: bool = False
    is_rough: bool = False  # whether it may leave the words ungrammatical


class Guesser:
    def __init__(self, lattice: Lattice) -> None:
        self.lattice, self.tokens, self.vocabulary = lattice, lattice.tokens, lattice.vocabulary
        self._having = lattice.vocabulary.names.having
        self._named = {
            i
            for edge in lattice.edges
            if edge.symbol in _NAMES and edge.cost < PART
            for i in range(edge.start, edge.end)
        }

    def asides(self) -> list[tuple[Edit, ...]]:
        """What may be talk around the question: nothing, the words up to a pause, those after one, or both."""
        words, size = [token.word for token in self.tokens], len(self.tokens)
        pauses = [
            at
            for at, word in enumerate(words[:-1])
            if word in _PAUSES and self.lattice.text[self.tokens[at].end] == " "
        ]
        starts = {at + 1 for at in pauses} | {at for at, word in enumerate(words) if at > 1 and word in _OPENERS}
        fronts = [self._omission(0, start) for start in sorted(starts)[:6]]
        backs = [self._omission(at + (words[at] in "?."), size - (words[-1] == "?")) for at in pauses[-3:]]
        both = [(front, back) for front in fronts for back in backs if front.last < back.first]
        return [(), *((edit,) for edit in fronts + backs if edit.first < edit.last), *both]

    def _omission(self, first: int, last: int) -> Edit:
        """Names, numbers and words such as "never" are dear."""
        loss = sum(4 if i in self._named else 2 if self.tokens[i].word in _TELLING else 0.1 for i in range(first, last))
        return Edit(first, last, self._typed(first, last), "", _OMISSION + loss)

    def unknown_stretches(self) -> list[tuple[int, int]]:
        """Each unknown word, with whatever is joined to it: all of `on(b3 b7)` is one."""
        stretches: list[tuple[int, int]] = []
        spans = {(edge.start, edge.end) for edge in self.lattice.edges}
        hyphens = [
            index for index, token in enumerate(self.tokens) if token.word == "-" and self._chunk(index) not in spans
        ]
        for index in sorted([*self.lattice.unknown(), *(at for at in hyphens if self._longer_names(*self._chunk(at)))]):
            if not stretches or stretches[-1][1] <= index:
                stretches.append(self._chunk(index))
        return stretches

    def for_unknown(self, first: int, last: int) -> list[Edit]:
        typed = self._typed(first, last)
        edits = [
            *self._synonyms(first, last),
            *self._spellings(first, last),
            Edit(first, last, typed, "", _OMISSION, is_rough=True),
        ]
        for start, end in ((first - 1, last), (first, last + 1)):  # "hand over"
            edits += self._synonyms(start, end) if start >= 0 and end <= len(self.tokens) else ()
        for cut in range(2, len(typed) - 2):  # "uptrend"
            if root(typed[:cut].lower()) in self._having and root(typed[cut:].lower()) in self._having:
                edits.append(Edit(first, last, typed, f"{typed[:cut]} {typed[cut:]}", _SYNONYM))
        for start, end in ((first, last + 1), (first - 1, last), (first, last + 2)):  # "blood pressure" for `bp`
            initials = "".join(token.word[0] for token in self.tokens[max(start, 0) : end])
            if len(initials) == end - start and initials in self._having and initials not in COMMON:
                edits.append(Edit(start, end, self._typed(start, end), initials, _SYNONYM))
        edits += [Edit(first, last, typed, text, _SLIP + 1) for text in self._longer_names(first, last)[:3]]
        before = self.tokens[first - 1].word if first else ""
        if typed.isalpha() and before in ("the", "this", "your"):
            edits.append(Edit(first, last, typed, "agent", _OMISSION + 0.2))
        if typed.isalpha():
            edits.append(Edit(first, last, typed, "cases" if typed.endswith("s") else "case", _OMISSION + 0.3))
        # A word is left out with the small words that lead up to it: "to a human".
        for start in range(first - 1, max(first - 4, 0), -1):
            if self.tokens[start].word not in COMMON - _TELLING:
                break
            edits.append(Edit(start, last, self._typed(start, last), "", _OMISSION + 0.1 * (first - start)))
        return sorted(edits, key=lambda edit: edit.cost)[:8]

    def for_known(self, stuck: int) -> list[Edit]:
        """Changes to words that mean something, though perhaps not here. The nearer the fault, the likelier."""
        edits = []
        for first, token in enumerate(self.tokens):
            distance = 0.15 * abs(first - stuck)
            if token.word not in COMMON and token.word.isalpha():
                edits += [edit._replace(cost=edit.cost + _KNOWN) for edit in self._synonyms(first, first + 1)]
            edits += self._synonyms(first, first + 2) if first + 2 <= len(self.tokens) else ()
            for last in range(first + 1, min(first + 4, len(self.tokens) + 1)):
                is_whole = self._chunk(first)[0] == first and self._chunk(last - 1)[1] == last
                is_spare = self._named.isdisjoint(range(first, last)) and self.tokens[last - 1].word not in "?.!"
                if first and is_whole and is_spare:
                    omission = self._omission(first, last)
                    edits.append(omission._replace(cost=omission.cost + 0.4 * (last - first) + distance, is_rough=True))
        return edits

    def _synonyms(self, first: int, last: int) -> Iterator[Edit]:
        typed = self._typed(first, last)
        own = " ".join(root(token.word) for token in self.tokens[first:last])
        related = {
            other: _SYNONYM + 0.01 * rank for group in _THESAURUS if own in group for rank, other in enumerate(group)
        }
        if len(own) > 3 and last == first + 1:  # "temp" and "temperature", "heater" and "heat"
            kin = (one for one in self._having if len(one) > 2 and (own.startswith(one) or one.startswith(own)))
            related |= dict.fromkeys(kin, _KIN)
        related.pop(own, None)
        found: dict[str, float] = {}
        for entry in self.vocabulary.entries if related else ():
            words = subwords(entry.text)
            for other in related:
                if " " in other and other in " ".join(map(root, words)):
                    found.setdefault(entry.text, related[other])
            for word in words:
                if (cost := related.get(root(word))) is not None:
                    found.setdefault(entry.text if len(roots_of(words)) == 1 else word, cost)
        return (Edit(first, last, typed, text, cost, True) for text, cost in list(found.items())[:3])

    def _spellings(self, first: int, last: int) -> Iterator[Edit]:
        typed = self._typed(first, last)
        names = {entry.text.lower(): entry.text for entry in self.vocabulary.entries}
        if typed.isalpha():
            names |= {word: word for text in list(names) for word in subwords(text) if word not in names}
            general = [
                *grammar().words,
                *" ".join(ENGLISH["nouns"].values()).split(),
                *ENGLISH["spellings"],
                *_INFLECTED,
            ]
            names |= {word: word for word in [*sorted(general), *self.vocabulary.file_nouns] if word not in names}
        most = 1 if len(typed) < 6 else 2 + len(typed) // 12
        near = process.extract(typed.lower()[:200], list(names), scorer=OSA.distance, score_cutoff=most, limit=12)
        edits = []
        for word, distance, _ in near:
            # People drop and swap letters more often than they write a wrong one, and seldom miss the first.
            is_slip = set(typed.lower()) <= set(word) or set(word) <= set(typed.lower())
            cost = _SLIP + 0.8 * (distance - 1) + (0 if is_slip else 1.7) + (0 if word[0] == typed[0].lower() else 1)
            is_familiar = word in COMMON or root(word) in self._having
            edits.append(
                Edit(
                    first, last, typed, names[word], cost + (0 if is_familiar else 0.3) if typed.isalpha() else distance
                )
            )
        return iter(sorted(edits, key=lambda edit: edit.cost)[:4])

    def _longer_names(self, first: int, last: int) -> list[str]:
        typed = self._typed(first, last).lower()
        return [
            entry.text for entry in self.vocabulary.entries if len(typed) > 2 and entry.text.lower().startswith(typed)
        ]

    def _chunk(self, index: int) -> tuple[int, int]:
        tokens, first, last = self.tokens, index, index + 1

        def are_joined(left: int) -> bool:
            one, other = tokens[left], tokens[left + 1]
            is_inside = one.word[-1:].isalnum() or other.word[0].isalnum()
            return (
                one.end == other.start
                and is_inside
                and "-" in (one.word, other.word)
                or one.end == other.start
                and other.word[0] == "_"
            )

        while first > 0 and are_joined(first - 1):
            first -= 1
        while last < len(tokens) and are_joined(last - 1):
            last += 1
        if last < len(tokens) and tokens[last].word == "(" and tokens[last].start == tokens[last - 1].end:
            last = next((at + 1 for at in range(last, len(tokens)) if tokens[at].word == ")"), last)
        for at in range(first - 1, max(first - 8, 0), -1):
            if tokens[at].word == ")":
                break
            if tokens[at].word == "(" and tokens[at].start == tokens[at - 1].end and tokens[at - 1].word[-1].isalnum():
                return self._chunk(at - 1)
        return first, last

    def _typed(self, first: int, last: int) -> str:
        return self.lattice.text[self.tokens[first].start : self.tokens[last - 1].end]
