"""Everything that the words of a question might be. The grammar decides among them."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from .. import limits
from ..errors import QuestionError
from ..log.columns import Labels
from ..logic import formulas as f
from ..logic import terms as t
from .earley import Edge
from .grammar import grammar
from .names import EXACT, INFLECTED, PART, WORD
from .units import UNITS
from .vocabulary import MOST_VALUES, Vocabulary
from .words import COMMON, ENGLISH, GLUE, NUMBER, Token, is_inflected, plain_forms, root, tokenise

_NUMBERS = {word: float(value) for value, word in enumerate(ENGLISH["numbers"].split())}
_ORDINALS = {word: value for value, word in enumerate(ENGLISH["ordinals"].split()) if value > 1}
_QUOTED = re.compile(r"""(?<!\w)(?:"[^"]+"|'[^']+'|`[^`]+`)(?!\w)""")
_PATTERN = re.compile(r"[\w.*-]+(?:\([^()]*\))?")
_IDENTIFIER = re.compile(r"\w+(?:[-./:#]\w+)*")
_DEGREES = ("SCALE", "MORE", "MOST")
_ADJECTIVES = [
    (word, _DEGREES[degree], is_high, columns)
    for words, columns in ENGLISH["scales"].items()
    for is_high, side in zip((True, False), words.split("/"), strict=True)
    for degree, word in enumerate(side.split())
]
_SLIGHT = 12  # what a name costs besides, where its form does not suit its place


class Scale(NamedTuple):
    """What an adjective such as "older" or "shortest" measures."""

    term: t.Term
    is_high: bool


class Lattice:
    def __init__(self, vocabulary: Vocabulary, text: str, synonyms: Mapping[str, str] = {}) -> None:
        self.vocabulary, self.text = vocabulary, text
        self.tokens = tokenise(text)
        if len(self.tokens) > limits.QUESTION_WORDS:
            raise QuestionError(
                f"A question may have {limits.QUESTION_WORDS:,} words and signs, not {len(self.tokens):,}."
            )
        self._starts = {token.start: index for index, token in enumerate(self.tokens)}
        self._ends = {token.end: index + 1 for index, token in enumerate(self.tokens)}
        names = list(vocabulary.names.edges(text, self.tokens))
        names += [*self._patterns(), *self._rare_values(names), *self._synonyms(synonyms)]
        self.edges = [form for edge in names for form in self._forms(edge)]
        for index, token in enumerate(self.tokens):
            for symbol, value, cost in (*self._grammar_words(token), *self._other_words(index, token)):
                self.edges.append(Edge(symbol, index, index + 1, value, cost))
        self.edges += [*self._spanning(), *self._identifiers()]

    def unknown(self) -> list[int]:
        """The tokens that are no word of the language and in no name. Being one of a name's words is not enough."""
        known = {index for edge in self.edges if edge.symbol != "TOPIC" for index in range(edge.start, edge.end)}
        return [index for index in range(len(self.tokens)) if index not in known]

    def _forms(self, edge: Edge) -> Iterator[Edge]:
        """The terminals that a name can be."""
        words = [token.word for token in self.tokens[edge.start : edge.end]]
        if edge.symbol == "VALUE":
            yield edge._replace(symbol="LABEL", cost=edge.cost - 2)
            if len(words) == 1 and (words[0] in COMMON or len(words[0]) == 1) and edge.value.term != t.LOG:
                is_placed = edge.start > 0 and self.tokens[edge.start - 1].word in ("in", "for")
                if not is_placed or words[0] in GLUE:
                    return  # "none" or "A" says nothing without its column
        if edge.symbol == "FLAG" and isinstance(edge.value, f.Flag):
            yield edge._replace(symbol="COLUMN", value=t.Column(edge.value.column), cost=edge.cost + 2)
        if edge.symbol == "ACTION" and any(map(is_inflected, words)):
            yield edge._replace(symbol="DONE", cost=edge.cost - 1)
        elif edge.symbol == "ACTION" and self._follows_copula(edge.start):
            yield edge._replace(symbol="DONE", cost=edge.cost + _SLIGHT)
        if edge.symbol == "COLUMN" and self._counts_steps(edge):
            return
        if isinstance(edge.value, t.Column) and words[-1][-1] == "s" and words[-1] not in edge.value.name.lower():
            yield edge._replace(symbol="PLURAL")
        yield edge

    def _counts_steps(self, edge: Edge) -> bool:
        """Where `turn` numbers the steps, "turns" are steps, unless their numbers follow."""
        word, after = self.tokens[edge.start].word, self.tokens[edge.end : edge.end + 1]
        is_counter = edge.value == t.STEP or getattr(edge.value, "name", None) in self.vocabulary.calendar
        is_plural = word.endswith("s") and self.vocabulary.nouns.get(root(word)) == "steps"
        return is_counter and is_plural and not (after and after[0].word[0].isdigit())

    def _follows_copula(self, index: int) -> bool:
        return any(
            form in ("be", "get")
            for token in self.tokens[max(0, index - 2) : index]
            for form in plain_forms(token.word)
        )

    def _grammar_words(self, token: Token) -> Iterator[tuple[str, object, int]]:
        for form in dict.fromkeys(plain_forms(token.word)):
            if form in grammar().words:
                yield f'"{form}"', (), WORD

    def _other_words(self, index: int, token: Token) -> Iterator[tuple[str, object, int]]:
        vocabulary, word = self.vocabulary, token.word
        if NUMBER.fullmatch(word):
            yield "NUMBER", float(word.replace(",", "")), WORD
            return
        if word in _NUMBERS:
            yield "NUMBER", _NUMBERS[word], WORD + 1
        is_numbered = any(later.word[0].isdigit() for later in self.tokens[index + 1 : index + 2])
        if word in ("step", "timestep") or (word == "steps" and is_numbered):
            yield "_STEP_NUMBER", (), WORD
        if word in _ORDINALS:
            yield "ORDINAL", _ORDINALS[word], WORD
        if word in UNITS:
            yield "UNIT", UNITS[word], WORD
        for adjective, symbol, is_high, about in _ADJECTIVES:
            for name in vocabulary.about(about, vocabulary.numeric) if word == adjective else ():
                yield symbol, Scale(t.Column(name), is_high), WORD + 1
            if word == adjective and about.startswith("length") and vocabulary.has_order:
                yield symbol, Scale(t.Length(vocabulary.clock), is_high), WORD
        for form in plain_forms(word):
            for name in vocabulary.about(ENGLISH["verbs"].get(form, ""), vocabulary.numeric):
                yield "COLUMN", t.Column(name), PART
        stem = root(word)
        if stem in vocabulary.nouns and (word == "people" or not (is_inflected(word) or word.endswith(("ly", "ing")))):
            yield "NOUN", vocabulary.nouns[stem], WORD
            if vocabulary.nouns[stem] != "steps":
                yield "_EPISODE", (), WORD
        if stem in vocabulary.agents:
            yield "_AGENT", (), WORD - 1
        if stem in map(root, vocabulary.file_nouns):
            yield "_DOMAIN", (), WORD + 2
        if stem in vocabulary.names.having and word not in COMMON and word.isalpha():
            yield "TOPIC", stem, PART

    def _spanning(self) -> Iterator[Edge]:
        """Quotations, and units or ordinals that are written as several tokens."""
        for match in _QUOTED.finditer(self.text):
            inside = [index for index, token in enumerate(self.tokens) if match.start() < token.start < match.end()]
            if inside:
                yield Edge("TEXT", inside[0], inside[-1] + 1, match[0][1:-1], WORD)
        for match in re.finditer(r"(\d+)(?:st|nd|rd|th)\b|k?m/[sh]\b|°\s?C\b", self.text, re.IGNORECASE):
            if match[1]:
                yield from self._over(match, "ORDINAL", int(match[1][:9]), WORD)
            elif unit := UNITS.get(match[0].lower().replace(" ", "")):
                yield from self._over(match, "UNIT", unit, WORD)

    def _patterns(self) -> Iterator[Edge]:
        for match in _PATTERN.finditer(self.text.rstrip(".")) if "*" in self.text else ():
            if "*" in match[0] and any(map(str.isalpha, match[0])):
                actions, flags = self.vocabulary.actions_like(match[0]), self.vocabulary.flags_like(match[0])
                if actions.names:
                    yield from self._over(match, "ACTION", actions, EXACT + 1)
                if flags:
                    yield from self._over(match, "FAMILY", flags, EXACT + 1)
                if actions.names or flags:
                    yield from self._over(match, "PATTERN", match[0], EXACT + 1)

    def _rare_values(self, names: list[Edge]) -> Iterator[Edge]:
        terms = dict.fromkeys(edge.value for edge in names if isinstance(edge.value, t.Column))
        for term in terms:
            cells = self.vocabulary.steps.columns[term.name]
            if isinstance(cells, Labels) and len(cells.names) > MOST_VALUES:
                for match in _IDENTIFIER.finditer(self.text):
                    if match[0] in cells.index and not NUMBER.fullmatch(match[0]):
                        yield from self._over(match, "VALUE", f.Is(term, match[0]), INFLECTED)

    def _identifiers(self) -> Iterator[Edge]:
        """What might name an episode or a row: anything with a digit, and after a noun any episode's name."""
        after_nouns = {edge.end for edge in self.edges if edge.symbol == "NOUN"}
        for match in _IDENTIFIER.finditer(self.text):
            is_after_noun = self._starts.get(match.start()) in after_nouns
            if re.search(r"\b(state|action|move|time|decision)s? $", self.text[: match.start()][-12:], re.IGNORECASE):
                continue  # "state 328" is a value
            if any(map(str.isdigit, match[0])):
                if match[0].isdigit() or self.vocabulary.is_identifier(match[0]):
                    yield from self._over(match, "NAME", match[0], WORD)
            elif is_after_noun and match[0].lower() not in COMMON and self.vocabulary.is_identifier(match[0]):
                yield from self._over(match, "NAME", match[0], WORD)

    def _synonyms(self, synonyms: Mapping[str, str]) -> Iterator[Edge]:
        for word, name in synonyms.items():
            tokens = tokenise(name)
            meanings = [e for e in self.vocabulary.names.edges(name, tokens) if e.end - e.start == len(tokens)]
            for index, token in enumerate(self.tokens):
                if root(token.word) == root(word):
                    remark = f"I took {token.word} for {name}."
                    yield from (Edge(e.symbol, index, index + 1, e.value, e.cost, remark) for e in meanings)

    def _over(self, match: re.Match[str], symbol: str, value: object, cost: int) -> Iterator[Edge]:
        if match.start() in self._starts and match.end() in self._ends:
            yield Edge(symbol, self._starts[match.start()], self._ends[match.end()], value, cost)
