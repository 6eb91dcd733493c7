"""How an answer speaks: counts and conditions in the first person, cut to fit a screen."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from itertools import islice
from typing import TypeVar

import numpy as np

from ..circuit.compiled import Counts
from ..log.columns import Numbers
from ..log.steps import Steps
from ..logic import terms
from ..logic.formulas import (
    TRUE,
    And,
    Compare,
    Do,
    Flag,
    Formula,
    Is,
    Not,
    Timed,
    all_of,
    conjuncts,
    push_negations,
    unsigned,
)
from ..logic.glossary import Glossary
from ..logic.phrasing import Phrasing, name_of, number_text, set_of
from ..logic.queries import Query
from .blocks import LINK_START, Paragraph, explorer_address, linked, named, plain

T = TypeVar("T")
_SIGNIFICANT_DIGITS = 4
_SHORT_CONDITION = 60  # characters
_SET_VALUES = 15


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def part_of(part: int, whole: int, noun: str = "step") -> str:
    return f"{part:,} of {counted(whole, noun)}"


def out_of(part: Counts, whole: Counts) -> str:
    return f"{part_of(part.steps, whole.steps)} ({part_of(part.models, whole.models, 'distinct case')})"


def series(items: Sequence[str], most: int | None = None, last: str = "and") -> str:
    if most is not None and len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def figure(number: float) -> str:
    """A number for people: whole, or to a few digits."""
    if abs(number) >= 1e15 or not np.isfinite(number):
        return f"{number:.{_SIGNIFICANT_DIGITS}g}"
    if number == round(number) or abs(number) >= 10**_SIGNIFICANT_DIGITS:
        return f"{round(number):,}"
    return f"{number:,.{_SIGNIFICANT_DIGITS}g}"


def sentence(text: str) -> str:
    """With a capital, unless it begins with a name."""
    start = 1 if text.startswith(LINK_START) else 0
    return text[:start] + text[start : start + 1].upper() + text[start + 1 :]


def lead(text: str) -> Paragraph:
    return Paragraph(text, "lead")


def note(text: str) -> Paragraph:
    return Paragraph(text, "note")


def assumable(text: str, condition: Formula) -> str:
    """Words that can be clicked in the explorer to assume a condition."""
    true = [name_of(part) for part in conjuncts(condition) if not isinstance(part, Not)]
    false = [name_of(part.part) for part in conjuncts(condition) if isinstance(part, Not)]
    return linked(text, explorer_address(true=true, false=false)) if true or false else text


def yes_or_no(verdict: bool | None) -> str:
    return {True: "Yes. ", False: "No. ", None: ""}[verdict]


class Voice:
    """One answer's. `is_cut` turns true once anything has been left out."""

    def __init__(self, steps: Steps, glossary: Glossary, in_full: bool = False, scope: Formula = TRUE) -> None:
        self.steps, self.glossary, self.in_full = steps, glossary, in_full
        self.phrasing = Phrasing(glossary, "I", named)
        self.action, self.deed, self.term = self.phrasing.action, self.phrasing.deed, self.phrasing.term
        self.formula = self.phrasing.formula
        self.there = "" if scope == TRUE else " there"
        self.is_cut = False
        self._scope = scope

    @cached_property
    def when(self) -> str:
        """The scope, to follow a clause: in words if they are few, or else as `there`."""
        words = self.phrasing.when(self._scope)
        return f" {words}" if 0 < len(plain(words)) <= _SHORT_CONDITION else self.there

    def most(self, limit: int, size: int) -> int | None:
        """How many of `size` things to show; None for all. It never leaves out just one."""
        if self.in_full or size <= limit + 1:
            return None
        self.is_cut = True
        return limit

    def shown(self, items: Collection[T], limit: int) -> list[T]:
        return list(islice(items, self.most(limit, len(items))))

    def abridged(
        self, items: Sequence[str], limit: int, rest: str = "more", written: Callable[[str], str] = str
    ) -> list[str]:
        """The first few, and then how many others there are."""
        shown = list(map(written, self.shown(items, limit)))
        return shown if len(shown) == len(items) else [*shown, f"{len(items) - len(shown):,} {rest}"]

    def listed(self, items: Sequence[str], limit: int, last: str = "and") -> str:
        return series(self.abridged(items, limit), last=last)

    def reading(self, query: Query, is_marked: bool = False) -> str:
        """A question that means this query."""
        from ..language.reading import reading

        return reading(query, Phrasing(self.glossary, "you", named if is_marked else str), self.steps)

    def claim(self, subject: Formula, adverb: str = "") -> str:
        """The subject as a clause: "I never do east", "wet sometimes holds"."""
        adverb = f"{adverb} " if adverb else ""
        match subject:
            case Do(label):
                return f"I {adverb}{self.deed(label)}"
            case Not(Do(label)):
                return f"I {adverb}do something other than {self.action(label)}"
            case Flag(name) if name not in self.glossary.fluents:
                return f"{self.formula(subject)} {adverb}holds"
            case Timed("earlier" | "later" as when, Do(label)):
                return f"I {adverb}{self.deed(label)} {'earlier' if when == 'earlier' else 'later on'}"
            case Timed("previous" | "next" as when, Do(label)):
                return f"I {adverb}{self.deed(label)} {'just before' if when == 'previous' else 'next'}"
            case And((Do(label), *rest)) if rest:
                return f"I {adverb}{self.deed(label)} {self.phrasing.when(all_of(rest))}"
            case _ if adverb:
                return f"it is {adverb}true that {self.formula(subject)}"
            case _:
                return self.formula(subject)

    def clause(self, subject: Formula) -> str:
        """`claim`, with an action that is denied said plainly: "I do not do east"."""
        match subject:
            case Not(Do(label)):
                return f"I do not {self.deed(label)}"
            case _:
                return self.claim(subject)

    def topic(self, term: terms.Term) -> str:
        """What something depends on: a column, or whether a fluent with a phrase holds."""
        if isinstance(term, terms.Column) and term.name in self.glossary.fluents:
            return f"whether {self.formula(Flag(term.name))}"
        return self.term(term)

    def all_of(self, literals: Sequence[Formula], most: int | None = None) -> str:
        """Literals that hold together, as one condition."""
        denied = [literal.part for literal in literals if isinstance(literal, Not) and self._is_bare(literal.part)]
        if len(denied) > 2:
            facts = self.facts([literal for literal in literals if unsigned(literal) not in denied])
            facts.append(f"none of {series(list(map(self.formula, denied)), last='or')}")
        else:
            facts = self.facts(literals)
        return " and ".join(facts if most is None else self.abridged(facts, most, "more facts"))

    def rule(self, literals: Sequence[Formula]) -> str:
        """`all_of`, which can be clicked in the explorer to assume it."""
        return assumable(self.all_of(literals), all_of(literals))

    def condition(self, formula: Formula) -> str:
        return self.all_of(conjuncts(push_negations(formula)))

    def facts(self, literals: Sequence[Formula]) -> list[str]:
        """Each literal in words, without those that others imply, and with a range in one piece."""
        literals = informative(literals)
        bounds = {(atom.term, atom == literal): atom for literal in literals if (atom := _bound(literal))}
        said = []
        for literal in literals:
            atom = _bound(literal)
            if atom and (atom.term, False) in bounds and (atom.term, True) in bounds:
                said.append(self._range(bounds[atom.term, False], bounds[atom.term, True]))
            else:
                said.append(self._fact(literal, is_nested=len(literals) > 1))
        return list(dict.fromkeys(said))

    def _fact(self, literal: Formula, is_nested: bool) -> str:
        members = set_of(unsigned(literal))
        if members is None:
            return self.formula(literal, is_nested)
        term, values = members
        text = self.phrasing.one_of(term, self.abridged(values, _SET_VALUES), is_true=not isinstance(literal, Not))
        return f"({text})" if is_nested else text

    def _is_bare(self, atom: Formula) -> bool:
        return isinstance(atom, Flag) and atom.column not in self.glossary.fluents

    def _range(self, lower: Compare, upper: Compare) -> str:
        """`lower` is the atom whose negation holds."""
        least = np.ceil(lower.value) if lower.relation == "<" else np.floor(lower.value) + 1
        greatest = np.ceil(upper.value) - 1 if upper.relation == "<" else np.floor(upper.value)
        if least == greatest and self._is_whole(upper.term):
            return self.formula(Compare(upper.term, "=", float(least)))
        return f"{number_text(lower.value)} {'<=' if lower.relation == '<' else '<'} {self.formula(upper)}"

    def _is_whole(self, term: terms.Term) -> bool:
        column = self.steps.columns[term.name] if isinstance(term, terms.Column) else None
        return isinstance(column, Numbers) and column.is_whole


def informative(literals: Sequence[Formula]) -> list[Formula]:
    """Literals that hold together, without those that a tighter test of the same term implies."""
    pinned = {literal.term for literal in literals if isinstance(literal, Is | Compare) and not _bound(literal)}
    bounds = sorted(
        ((atom, literal) for literal in literals if (atom := _bound(literal))),
        key=lambda pair: (pair[0].value, pair[0].relation),
    )
    tightest: dict[tuple[terms.Term, bool], Formula] = {
        (atom.term, True): literal for atom, literal in reversed(bounds) if atom == literal
    }
    tightest |= {(atom.term, False): literal for atom, literal in bounds if atom != literal}

    def is_implied(literal: Formula) -> bool:
        if atom := _bound(literal):
            return atom.term in pinned or tightest[atom.term, atom == literal] != literal
        return isinstance(literal, Not) and isinstance(literal.part, Is | Compare) and literal.part.term in pinned

    return [literal for literal in literals if not is_implied(literal)]


def _bound(literal: Formula) -> Compare | None:
    """The atom of an upper or a lower bound."""
    atom = unsigned(literal)
    return atom if isinstance(atom, Compare) and atom.relation != "=" else None
