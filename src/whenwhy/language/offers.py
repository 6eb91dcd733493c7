"""Says why a text has no single meaning, and offers up to three that have, made from the asker's own words."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import QuestionError
from ..logic.phrasing import Phrasing
from ..logic.queries import Query
from .doubts import review
from .earley import Budget, Chart
from .equivalence import are_equivalent, is_absurd
from .guesses.edits import Edit, edited
from .guesses.repairs import repairs
from .lattice import Lattice
from .reading import reading, statement
from .suggestions import examples
from .words import root

if TYPE_CHECKING:
    from .parser import Attempt, Parser

_OFFERS = 3
_MOST_TOKENS = 60
_PLACING_WORK = 100_000  # to find where a text goes wrong, apart from the work of mending it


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
            reason, position = _fault(parser, lattice, start)
        offers = list(_repaired(parser, lattice, start, budget))
        reason = f"{reason} {offers[0].note}" if offers else reason
    if not offers and start == "question":
        offers = [Offer(text) for text in examples(parser, lattice)[:1]]
    return QuestionError(reason, lattice.text, position, [o.text for o in offers], [o.synonyms for o in offers])


def _fault(parser: "Parser", lattice: Lattice, start: str) -> tuple[str, int]:
    """The reason, and its place in the text."""
    tokens = lattice.tokens
    if unknown := lattice.unknown_stretches():
        first, last = unknown[0]
        typed = lattice.typed(first, last)
        if last == first + 1 and root(typed.lower()) in lattice.vocabulary.names.having and typed.isalpha():
            return f"{typed!r:.60} is too little of a name here.", tokens[first].start
        return f"I do not know {typed!r:.60}.", tokens[first].start
    if len(tokens) > _MOST_TOKENS:
        return "I cannot read that.", 0
    chart = Chart([edge.span for edge in lattice.edges], len(tokens), Budget(_PLACING_WORK), is_open=True)
    try:
        if chart.root(start) is not None:
            return "I know those words, but cannot answer them together.", 0
    except QuestionError:  # out of work
        return "I cannot read that.", 0
    stuck = chart.position
    if stuck == len(tokens) or all(token.word in "?.!" for token in tokens[stuck:]):
        wanted = "a closing bracket" if lattice.text.count("(") > lattice.text.count(")") else "more"
        return f"I expected {wanted} here.", len(lattice.text.rstrip("?.! "))
    return f"I cannot fit {lattice.typed(stuck, stuck + 1)!r:.60} here.", tokens[stuck].start


def _repaired(parser: "Parser", lattice: Lattice, start: str, budget: Budget) -> Iterator[Offer]:
    """In the asker's own words where they still read well, and otherwise in those of a reading."""
    seen: list[Any] = []
    for value, edits, doubts in repairs(lattice, start, budget) if len(lattice.tokens) <= _MOST_TOKENS else ():
        if len(seen) == _OFFERS:
            return
        is_doubtful = isinstance(value, Query) and any(review.doubts(parser.vocabulary, value, lattice.text))
        if is_absurd(value) or is_doubtful or any(are_equivalent(parser.steps, value, other) for other in seen):
            continue
        seen.append(value)
        text = " ".join(edited(lattice, edits).split()).lstrip(",:;- ")
        if any(edit.is_rough for edit in edits) or _meaning(parser, text, start) != value:
            text = _written(parser, value, start)
            if _meaning(parser, text, start) is None:
                continue
        note = " ".join([_note(edits), *dict.fromkeys(doubts)])
        yield Offer(text, note, {edit.typed.lower(): edit.name for edit in edits if edit.name})


def _meaning(parser: "Parser", text: str, start: str) -> Any:
    try:
        attempt = parser.attempt(text, start)
    except QuestionError:  # too long
        return None
    return attempt.meanings[0].value if attempt.is_clear else None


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
