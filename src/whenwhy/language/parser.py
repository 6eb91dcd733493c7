"""Turns English into a query. One meaning is answered, several are offered, and none is an error."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import accumulate, islice
from typing import Any, NamedTuple

from .. import limits
from ..errors import QuestionError
from ..log.steps import Steps
from ..logic import queries as q
from ..logic.formulas import Formula
from ..logic.glossary import Glossary
from ..logic.phrasing import Phrasing
from . import meanings
from .doubts import review
from .doubts.attachments import reattached
from .doubts.endings import at_the_end
from .doubts.mismatches import mismatches
from .doubts.misnamings import misnamings
from .doubts.rivals import rivals
from .earley import Budget
from .earlier import Earlier
from .equivalence import are_equivalent, is_absurd, is_same
from .follow_ups import complete
from .interpreter import Interpreter, Meaning
from .lattice import Lattice
from .meanings.builder import Builder
from .meanings.shapes import tidy
from .pronouns import Pointer, pointer
from .reading import reading, statement
from .vocabulary import Vocabulary
from .words import normalise, plain_forms

_AUXILIARIES = frozenset(["be", "do", "have", "can", "could", "will", "would", "should", "must"])


class Parsed(NamedTuple):
    query: q.Query
    remarks: tuple[str, ...] = ()
    wants_more: bool = False
    among: Formula | None = None  # what a pronoun stood for


class Attempt(NamedTuple):
    """What one text means, as one kind of sentence."""

    lattice: Lattice
    meanings: list[Meaning]  # the best, if there are any; several are really different
    refusals: list[tuple[int, str]]

    @property
    def is_clear(self) -> bool:
        return len(self.meanings) == 1 and not self.meanings[0].doubts


class Parser:
    def __init__(self, steps: Steps, glossary: Glossary) -> None:
        self.steps, self.glossary = steps, glossary
        self.vocabulary = Vocabulary(steps, glossary)

    def parse(self, text: str, earlier: Earlier | None = None, synonyms: Mapping[str, str] = {}) -> Parsed:
        """`synonyms` gives words the meanings of names."""
        lattice, budget = self._lattice(text, synonyms), Budget()
        attempt = self.attempt(lattice, "question", budget)
        if _may_be_a_fragment(attempt, earlier) and (follow_up := self._follow_up(lattice, earlier, attempt, budget)):
            return follow_up
        if earlier and (pointed := pointer(lattice, earlier)):
            return self._among(pointed, text, synonyms)
        meaning = self._only_meaning(text, attempt, "question", budget)
        return Parsed(meaning.value, meaning.remarks)

    def claim(self, text: str) -> q.Query:
        """A statement, or a question that has a yes or no. Nothing is respelled."""
        lattice, budget = self._lattice(text), Budget()
        attempt = self.attempt(lattice, "statement", budget)
        if not attempt.meanings and (asked := self.attempt(lattice, "question", budget)).meanings:
            attempt = asked
        meaning = self._only_meaning(text, attempt, "statement", budget)
        if not _has_verdict(meaning.value):
            raise QuestionError("That is no claim: it is not true or false.", text, 0)
        if meaning.remarks:
            raise QuestionError(f"A claim must spell names as the log does. {meaning.remarks[0]}", text)
        query: q.Query = meaning.value
        return query

    def condition(self, text: str) -> Formula:
        lattice, budget = self._lattice(text), Budget()
        attempt = self.attempt(lattice, "lone_condition", budget)
        formula: Formula = self._only_meaning(text, attempt, "lone_condition", budget).value
        return formula

    def means_something(self, word: str) -> bool:
        """Whether any of it, but for its numbers and signs, is a name or a word of the language."""
        lattice = Lattice(self.vocabulary, normalise(word))
        whole = [edge for edge in lattice.edges if edge.end - edge.start == len(lattice.tokens)]
        return any(edge.symbol not in ("NUMBER", "NAME", "TOPIC", "UNIT") for edge in whole)

    def attempt(self, words: str | Lattice, start: str = "question", budget: Budget | None = None) -> Attempt:
        lattice, budget = self._lattice(words) if isinstance(words, str) else words, budget or Budget()
        interpreter = Interpreter(self._methods, budget)
        found = interpreter.meanings(lattice.edges, len(lattice.tokens), start)
        best: list[Meaning] = []
        for meaning in found:
            if meaning.cost == found[0].cost:
                value = meaning.value if start == "follow_up" else tidy(meaning.value)
                if not is_absurd(value) and not any(are_equivalent(self.steps, value, other.value) for other in best):
                    best.append(self._reviewed(meaning._replace(value=value), lattice))
        if len(best) == 1 and start != "follow_up":
            best += islice(self._rivals(lattice, best[0], found[1:]), 1)
            other = reattached(self.vocabulary, best[0]) or at_the_end(self.vocabulary, best[0])
            if other and not is_same(self.steps, other.value, best[0].value):
                best.insert(0, other)
        attempt = Attempt(lattice, best, interpreter.refusals)
        return attempt if attempt.is_clear else self._spelled_out(attempt)

    def _rivals(self, lattice: Lattice, best: Meaning, others: list[Meaning]) -> Iterator[Meaning]:
        for rival in rivals(lattice.edges, best, others):
            if not is_absurd(value := tidy(rival.value)) and not is_same(self.steps, value, best.value):
                yield rival._replace(value=value)

    def _reviewed(self, meaning: Meaning, lattice: Lattice) -> Meaning:
        if not isinstance(meaning.value, q.Query):
            return meaning
        of_words = *misnamings(lattice, meaning), *mismatches(lattice, meaning)
        of_the_query = review.doubts(self.vocabulary, meaning.value, lattice.text)
        return meaning._replace(doubts=(*meaning.doubts, *of_the_query, *of_words))

    def _spelled_out(self, attempt: Attempt) -> Attempt:
        """A reading is never in doubt, so that whatever is offered can be asked."""
        phrasing, text = Phrasing(self.glossary), attempt.lattice.text.strip()
        for meaning in attempt.meanings:
            writers = (reading, statement) if isinstance(meaning.value, q.Query) else ()
            if any(write(meaning.value, phrasing, self.steps) == text for write in writers):
                return attempt._replace(meanings=[meaning._replace(doubts=())])
        return attempt

    @cached_property
    def _methods(self) -> dict[str, Any]:
        return meanings.methods(self.vocabulary)

    def _lattice(self, text: str, synonyms: Mapping[str, str] = {}) -> Lattice:
        if len(text) > limits.QUESTION_CHARACTERS:
            raise QuestionError(f"A question may have {limits.QUESTION_CHARACTERS:,} characters, not {len(text):,}.")
        if max(accumulate((c == "(") - (c == ")") for c in text), default=0) > limits.QUESTION_NESTING:
            raise QuestionError(f"Brackets may be nested {limits.QUESTION_NESTING} deep.")
        lattice = Lattice(self.vocabulary, normalise(text), synonyms)
        if not lattice.tokens:
            raise QuestionError("I expected a question here.", text, 0)
        return lattice

    def _follow_up(self, lattice: Lattice, earlier: Earlier | None, whole: Attempt, budget: Budget) -> Parsed | None:
        fragments = self.attempt(lattice, "follow_up", budget).meanings
        if not fragments or fragments[0].doubts or (whole.meanings and whole.meanings[0].cost < fragments[0].cost):
            return None
        fragment = fragments[0].value
        if earlier is None:
            if not whole.meanings and (fragment.kind or fragment.is_added):
                raise QuestionError("There is no answer for this to follow.", lattice.text, 0)
            return None
        completed = [complete(meaning.value, earlier, Builder(self.vocabulary)) for meaning in fragments]
        parsed = {Parsed(tidy(found[0]), fragments[0].remarks, found[1]) for found in completed if found}
        return parsed.pop() if len(parsed) == 1 else None

    def _among(self, pointed: Pointer, text: str, synonyms: Mapping[str, str]) -> Parsed:
        """A question about what the last answer found."""

        def offering(reason: str, *queries: q.Query) -> QuestionError:
            readings = [reading(query, Phrasing(self.glossary), self.steps) for query in queries]
            return QuestionError(reason, text, suggestions=readings)

        try:
            plain = self.parse(pointed.text, None, synonyms)
        except QuestionError as error:
            offers = (pointed.narrowed(self.parse(offer).query) for offer in error.suggestions)
            raise offering(error.reason, *offers) from None
        query = pointed.narrowed(plain.query)
        if pointed.may_be_the_agent and query != plain.query:
            raise offering("That may be about the last answer, or about all that I do.", query, plain.query)
        return plain._replace(query=query, among=pointed.target)

    def _only_meaning(self, text: str, attempt: Attempt, start: str, budget: Budget) -> Meaning:
        if attempt.is_clear:
            return attempt.meanings[0]
        from .offers import refusal

        raise refusal(self, attempt, start, budget)


def _may_be_a_fragment(whole: Attempt, earlier: Earlier | None) -> bool:
    """A question that is merely unclear must not be taken for a change to the one before it."""
    first = whole.lattice.tokens[0].word
    if whole.meanings:
        return earlier is not None and first in ("and", "but", "what", "only", "just", "in", "how", "for")
    return _AUXILIARIES.isdisjoint(plain_forms(first))


def _has_verdict(query: q.Query) -> bool:
    match query:
        case q.Claim() | q.Only() | q.Comparison() | q.Trend():
            return True
        case q.Matters(term):
            return term is not None
        case q.Correlation():
            return query.sign is not None
        case _:
            return getattr(query, "expects", None) is not None
