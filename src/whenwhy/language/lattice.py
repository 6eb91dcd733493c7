"""Everything that the words of a question might be. The grammar decides among them."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property

from .. import limits
from ..errors import QuestionError
from ..log.columns import Labels
from ..logic import formulas as f
from ..logic import terms as t
from .earley import Edge
from .grammar import grammar
from .mentions import Mention
from .name_roles import is_proper, terminals
from .names import EXACT, INFLECTED, PART, UNSUITED, WORD
from .referents import noun_roles
from .scales import scales
from .units import UNITS
from .vocabulary import MOST_VALUES, Vocabulary
from .words import COMMON, ENGLISH, NUMBER, Token, is_plural, plain_forms, root, subwords, tokenise

_NUMBERS = {word: float(value) for value, word in enumerate(ENGLISH["numbers"].split())}
_ORDINALS = {word: value for value, word in enumerate(ENGLISH["ordinals"].split()) if value > 1}
# The hyphen of "3-night stays" is no minus.
_HYPHENATED_NUMBER = re.compile(rf"\b(\d{{1,9}}|{'|'.join(list(_NUMBERS)[1:])})-(?=[a-z]{{3}})", re.IGNORECASE)
_PARTIAL = ("TOPIC", "VERB", "REST", "OBJECT", "PARTICIPLE")
_AMOUNTS_OF_TIME = ("average", "call", "least", "mean", "median", "most", "tool", "total")
_QUOTED = re.compile(r"""(?<!\w)(?:"[^"]+"|'[^']+'|`[^`]+`)(?!\w)""")
_PATTERN = re.compile(r"[\w.*-]+(?:\([^()]*\))?")
_TOOL_CALL = re.compile(r"\btool calls?\b|\bcall(s|ed|ing)? (a|any) tool\b", re.IGNORECASE)
_CHUNK = re.compile(r"\w+(?:-\w+)*(?:\([^()]*\))?")
_IDENTIFIER = re.compile(r"\w+(?:[-./:#]\w+)*")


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
        mentions = [Mention(edge, text, self.tokens, names) for edge in names]
        self.edges = [edge for mention in mentions for edge in terminals(vocabulary, mention)]
        proper = {mention.edge.start for mention in mentions if is_proper(mention)}
        for index, token in enumerate(self.tokens):
            if index in proper:
                continue
            self.edges += noun_roles(vocabulary, self.tokens, index)
            for symbol, value, cost in (*self._grammar_words(token), *self._other_words(index, token)):
                self.edges.append(Edge(symbol, index, index + 1, value, cost))
        self.edges += [*self._spanning(), *self._dates(names), *self._identifiers(), *scales(vocabulary, self.tokens)]
        self.edges += self._tool_calls()
        self.edges += vocabulary.names.halves(self.tokens)

    def unknown(self) -> list[int]:
        """The tokens that are no word of the language and in no name. Being one of a name's words is not enough."""
        known = {index for edge in self.edges if edge.symbol not in _PARTIAL for index in range(edge.start, edge.end)}
        return [index for index in range(len(self.tokens)) if index not in known]

    def unknown_stretches(self) -> list[tuple[int, int]]:
        """Each unknown word with whatever is joined to it, and each beginning of a name, such as `pick-up`."""
        spans = {(edge.start, edge.end) for edge in self.edges}
        hyphenated = {self.chunk(index) for index, token in enumerate(self.tokens) if token.word == "-"} - spans
        beginnings = [(first, last) for first, last in hyphenated if self.longer_names(first, last)]
        return sorted({*beginnings, *map(self.chunk, self.unknown())})

    def longer_names(self, first: int, last: int) -> list[str]:
        typed = self.typed(first, last).lower()
        return [name.text for name in self.vocabulary.entries if len(typed) > 2 and name.text.lower().startswith(typed)]

    def chunk(self, index: int) -> tuple[int, int]:
        """The tokens that are written as one with this one: all of `pick-up_b5` or of `on(b3 b7)`."""
        return self._chunks.get(index, (index, index + 1))

    def typed(self, first: int, last: int) -> str:
        return self.text[self.tokens[first].start : self.tokens[last - 1].end]

    @cached_property
    def _chunks(self) -> dict[int, tuple[int, int]]:
        matches = (match.span() for match in _CHUNK.finditer(self.text))
        spans = [(self._starts[a], self._ends[b]) for a, b in matches if a in self._starts and b in self._ends]
        return {index: span for span in spans for index in range(*span)}

    def _grammar_words(self, token: Token) -> Iterator[tuple[str, object, int]]:
        for form in dict.fromkeys(plain_forms(token.word)):
            if form in grammar().words:
                yield f'"{form}"', (), WORD + (UNSUITED if root(form) in self.vocabulary.taken_words else 0)

    def _other_words(self, index: int, token: Token) -> Iterator[tuple[str, object, int]]:
        vocabulary, word = self.vocabulary, token.word
        before = self.tokens[index - 1].word if index else ""
        if NUMBER.fullmatch(word):
            yield "NUMBER", float(word.replace(",", "")), WORD
            if len(word) == 4 and before in ("in", "for", "during") and word in vocabulary.years:
                yield "VALUE", vocabulary.years[word], WORD
            return
        if word in _NUMBERS:
            yield "NUMBER", _NUMBERS[word], WORD + 1
        is_numbered = any(later.word[0].isdigit() for later in self.tokens[index + 1 : index + 2])
        if word in ("step", "timestep") or (word == "steps" and is_numbered):
            yield "_STEP_NUMBER", (), WORD
        if word in _ORDINALS:
            yield "ORDINAL", _ORDINALS[word], WORD
        if re.fullmatch(r"p\d\d", word):
            yield "PERCENTILE", int(word[1:]), WORD
        if word in UNITS:
            yield "UNIT", UNITS[word], WORD
        for form in plain_forms(word):
            for name in vocabulary.about(ENGLISH["verbs"].get(form, ""), vocabulary.numeric):
                yield "COLUMN", t.Column(name), PART
        if word == "time" and len(vocabulary.durations) == 1 and before in _AMOUNTS_OF_TIME:
            yield "COLUMN", t.Column(vocabulary.durations[0]), PART
        for name in vocabulary.done_to.get(root(word), ()):
            if root(subwords(name)[0]) in (root(other.word) for other in self.tokens):
                yield "_OWN_VERB", t.Column(name), WORD - 1
        if word == "money":
            yield from (("COLUMN", t.Column(name), PART) for name in vocabulary.money)
        is_counted = is_plural(word) and vocabulary.nouns.get(root(word), "steps") != "steps"  # "angry customers"
        if root(word) in vocabulary.names.having and word not in COMMON and word.isalpha() and not is_counted:
            yield "TOPIC", root(word), PART

    def _spanning(self) -> Iterator[Edge]:
        """Quotations, and numbers, units or ordinals that are written as several tokens."""
        for match in _HYPHENATED_NUMBER.finditer(self.text):
            if not self.text[: match.start()].rstrip().endswith(tuple("<>=(+*/-")):
                yield from self._over(match, "NUMBER", _NUMBERS.get(match[1].lower()) or float(match[1]), WORD)
        for match in _QUOTED.finditer(self.text):
            inside = [index for index, token in enumerate(self.tokens) if match.start() < token.start < match.end()]
            if inside:
                yield Edge("TEXT", inside[0], inside[-1] + 1, match[0][1:-1], WORD)
        for match in re.finditer(r"(\d+)(?:st|nd|rd|th)\b|[km]?m/[sh]\b|°\s?[CF]\b", self.text, re.IGNORECASE):
            if match[1]:
                yield from self._over(match, "ORDINAL", int(match[1][:9]), WORD)
            elif unit := UNITS.get(match[0].lower().replace(" ", "")):
                yield from self._over(match, "UNIT", unit, WORD)

    def _dates(self, names: list[Edge]) -> Iterator[Edge]:
        """A value of the log's own, such as the "March" of a `month`, goes before the timestamps."""
        if not self.vocabulary.has_dates:
            return
        from .periods import periods_in

        values = {(edge.start, edge.end) for edge in names if edge.symbol == "VALUE"}
        for match, period in periods_in(self.text, *self.vocabulary.days):
            if (self._starts.get(match.start()), self._ends.get(match.end())) not in values:
                yield from self._over(match, "DATE", period, EXACT)
                yield from self._over(match, "LABEL", period.test, EXACT)

    def _tool_calls(self) -> Iterator[Edge]:
        for match in _TOOL_CALL.finditer(self.text) if self.vocabulary.calls != f.TRUE else ():
            yield from self._over(match, "ACTION", self.vocabulary.calls, 2 * WORD + 2)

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
