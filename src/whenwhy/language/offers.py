"""Says why a text has no single meaning, and offers up to three that have, made from the asker's own words."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice, product
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import QuestionError
from ..logic.phrasing import Phrasing
from .earley import Budget, Chart
from .guesses import Edit, Guesser
from .lattice import Lattice
from .reading import reading, statement
from .suggestions import examples

if TYPE_CHECKING:
    from .parser import Attempt, Parser

_OFFERS = 3
_MARGIN = 1.0  # an offer that is this much less likely than the first is not made
_TRIES = 60
_MOST_UNKNOWN = 4
_MOST_STRETCHES = 12
_MOST_TOKENS = 60


class Offer(NamedTuple):
    text: str
    note: str = ""
    synonyms: Mapping[str, str] = {}


def refusal(parser: "Parser", attempt: "Attempt", start: str, budget: Budget) -> QuestionError:
    lattice = attempt.lattice
    position: int | None = None
    offers = [Offer(_written(parser, meaning.value, start)) for meaning in attempt.meanings[:_OFFERS]]
    if attempt.meanings:
        reason = " ".join(dict.fromkeys(attempt.meanings[0].doubts)) or "That has more than one meaning. Say which."
    else:
        if attempt.refusals:
            stuck, reason = attempt.refusals[0]
            position = lattice.tokens[stuck].start
        else:
            reason, position, stuck = _fault(parser, lattice, start, budget)
        with suppress(QuestionError):  # out of work
            for offer in _repairs(parser, lattice, stuck, start, budget):
                offers.append(offer)
        reason = f"{reason} {offers[0].note}" if offers else reason
    if not offers and start == "question":
        offers = [Offer(text) for text in examples(parser, lattice)[:1]]
    return QuestionError(reason, lattice.text, position, [o.text for o in offers], [o.synonyms for o in offers])


def _fault(parser: "Parser", lattice: Lattice, start: str, budget: Budget) -> tuple[str, int, int]:
    """The reason, its place in the text, and the first token that could not be read."""
    tokens = lattice.tokens
    if unknown := Guesser(lattice).unknown_stretches():
        first, last = unknown[0]
        typed = lattice.text[tokens[first].start : tokens[last - 1].end]
        return f"I do not know {typed!r:.60}.", tokens[first].start, first
    if len(tokens) > _MOST_TOKENS:
        return "I cannot read that.", 0, 0
    chart = Chart(lattice.edges, len(tokens), budget, is_open=True)
    if chart.forest(start) is not None:
        return "I know those words, but cannot answer them together.", 0, len(tokens) // 2
    stuck = chart.position
    if stuck == len(tokens) or all(token.word in "?.!" for token in tokens[stuck:]):
        wanted = "a closing bracket" if lattice.text.count("(") > lattice.text.count(")") else "more"
        return f"I expected {wanted} here.", len(lattice.text.rstrip("?.! ")), stuck
    return (
        f"I cannot fit {lattice.text[tokens[stuck].start : tokens[stuck].end]!r:.60} here.",
        tokens[stuck].start,
        stuck,
    )


def _repairs(parser: "Parser", lattice: Lattice, stuck: int, start: str, budget: Budget) -> Iterator[Offer]:
    if len(lattice.tokens) > _MOST_TOKENS:
        return
    seen: list[Any] = []
    dearest = float("inf")
    for edits in islice(_edits(lattice, stuck), _TRIES):
        if _cost(edits) > dearest:
            return
        text = _edited(lattice, edits)
        edited = Lattice(parser.vocabulary, text)
        if not edited.tokens or edited.unknown():
            continue
        attempt = parser.attempt(edited, start, budget)
        for meaning in attempt.meanings:
            if meaning.value not in seen and len(seen) < _OFFERS:
                seen.append(meaning.value)
                synonyms = {edit.typed.lower(): edit.text for edit in edits if edit.is_synonym}
                note = _note(edits)
                is_fluent = attempt.is_clear and not any(edit.is_rough for edit in edits)
                dearest = min(dearest, _cost(edits) + _MARGIN)
                yield Offer(text if is_fluent else _written(parser, meaning.value, start), note, synonyms)
        if len(seen) == _OFFERS:
            return


def _edits(lattice: Lattice, stuck: int) -> Iterator[tuple[Edit, ...]]:
    """The likeliest first: each unknown word is changed or left out, and then one known word too."""
    guesser = Guesser(lattice)
    unknown = {stretch: guesser.for_unknown(*stretch) for stretch in guesser.unknown_stretches()[:_MOST_STRETCHES]}
    others = guesser.for_known(stuck)
    candidates: list[tuple[Edit, ...]] = []
    for asides in guesser.asides():
        choices = [edits for (first, _), edits in unknown.items() if not any(a.first <= first < a.last for a in asides)]
        if len(choices) <= _MOST_UNKNOWN:
            bases = [(*asides, *base) for base in sorted(product(*choices), key=_cost)[:_TRIES]]
            candidates += [base for base in bases if base]
            candidates += [(*base, other) for base in bases[:3] for other in others if not asides]
    for edits in sorted(candidates, key=lambda edits: _cost(tuple(set(edits)))):
        ordered = sorted(set(edits))
        if all(one.last <= other.first for one, other in zip(ordered, ordered[1:], strict=False)):
            yield tuple(ordered)


def _cost(edits: tuple[Edit, ...]) -> float:
    return sum(edit.cost for edit in edits)


def _edited(lattice: Lattice, edits: tuple[Edit, ...]) -> str:
    text = lattice.text
    for edit in reversed(edits):
        before, after = text[: lattice.tokens[edit.first].start], text[lattice.tokens[edit.last - 1].end :]
        text = before + edit.text + after if edit.text else before.rstrip() + after
    return " ".join(text.split()).lstrip(",:;- ")


def _note(edits: tuple[Edit, ...]) -> str:
    changes = [f"{edit.text!r} for {edit.typed!r}" for edit in edits if edit.text]
    omissions = [repr(edit.typed) for edit in edits if not edit.text]
    parts = [f"has {' and '.join(changes)}"] if changes else []
    if omissions:
        parts.append(f"leaves out {' and '.join(omissions)}")
    return f"The first offer {', and '.join(parts)}."


def _written(parser: "Parser", value: Any, start: str) -> str:
    phrasing = Phrasing(parser.glossary)
    if start == "lone_condition":
        return phrasing.formula(value)
    return (statement if start == "statement" else reading)(value, phrasing, parser.steps)
