"""Formulas and terms in words. Said of "you", every phrase parses back to what it was made from."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from . import formulas as f
from . import terms as t
from .glossary import Glossary

_OPPOSITE = {"<": ">=", "<=": ">", "=": "!="}
_WHEN = {
    "previous": "at the previous step",
    "next": "at the next step",
    "earlier": "at some earlier step",
    "later": "at some later step",
    "sometime": "at some step of the episode",
}


def number_text(value: float) -> str:
    """The shortest text that reads back as the same number; 3.0 is "3"."""
    return repr(float(value) + 0.0).removesuffix(".0")


@dataclass(frozen=True)
class Phrasing:
    """`mark` sets off what comes from the log, so that a writer can style and escape it."""

    glossary: Glossary
    person: Literal["I", "you"] = "you"
    mark: Callable[[str], str] = str

    def action(self, label: str) -> str:
        """For a table or a list."""
        phrase = self.glossary.actions.get(label)
        return self.mark(phrase.positive if phrase else label)

    def deed(self, label: str) -> str:
        """After "I" or "you"."""
        if label in self.glossary.actions or re.match(r"do(\b|_)", label):
            return self.action(label)
        return f"do {self.action(label)}"

    def column(self, name: str) -> str:
        phrase = self.glossary.columns.get(name)
        return self.mark(phrase.positive if phrase else name)

    def formula(self, formula: f.Formula, is_nested: bool = False) -> str:
        match formula:
            case f.And(()) | f.Or(()):
                return "true" if formula == f.TRUE else "false"
            case f.And(parts) | f.Or(parts):
                connective = " and " if isinstance(formula, f.And) else " or "
                text = connective.join(self.formula(part, is_nested=True) for part in parts)
                return f"({text})" if is_nested else text
            case f.Not(f.And() | f.Or() | f.Not() as part):
                return f"not ({self.formula(part)})"
            case f.Not(part):
                return self._literal(part, is_true=False)
            case _:
                return self._literal(formula, is_true=True)

    def term(self, term: t.Term) -> str:
        match term:
            case t.Column(name):
                return self.column(name)
            case t.Builtin(name):
                return f"the {name}"
            case t.Length(clock):
                return "the episode's length" if clock == "steps" else f"the episode's length in {clock}"
            case t.Argument(pattern):
                return self.mark(pattern)
            case t.Linear(parts):
                products = (f"{number_text(weight)}*{self.column(name)}" for weight, name in parts)
                return re.sub(r"(?<![\d.])1\*", "", " + ".join(products)).replace("+ -", "- ")
            case t.Times(formula, so_far):
                return f"the number of times {'so far ' if so_far else ''}({self.formula(formula)})"
            case t.Since(formula, clock):
                return f"the {clock} since ({self.formula(formula)})"
            case t.Streak(formula):
                return "the streak" if formula is None else f"the streak of ({self.formula(formula)})"
            case t.Over(function, inner):
                return f"the episode's {function} {self.term(inner)}"
            case t.Shifted(inner, offset):
                return f"the {'next' if offset > 0 else 'previous'} {self.term(inner).removeprefix('the ')}"
            case t.Whether(formula):
                return f"whether {self.formula(formula, is_nested=True)}"

    def _literal(self, atom: f.Formula, is_true: bool) -> str:
        def order(relation: str) -> str:
            return relation if is_true else _OPPOSITE[relation]

        denial = "" if is_true else "not "
        if phrase := self.glossary.fluents.get(name_of(atom)) if self.glossary.fluents else None:
            opposite = phrase.negative or re.sub(r"\b(is|are|am)\b", r"\1 not", phrase.positive, count=1)
            if is_true or opposite != phrase.positive:
                return self.mark(phrase.positive if is_true else opposite)
            return f"{self.mark(phrase.positive)} is false"
        match atom:
            case f.Do(label):
                return f"{self.person} {'' if is_true else 'do not '}{self.deed(label)}"
            case f.Flag(column) if not is_true and re.match(r"not?[\W_]", column):
                return f"{self.mark(column)} is false"
            case f.Flag(column):
                return denial + self.mark(column)
            case f.Missing(column):
                return f"{self.column(column)} is {denial}missing"
            case f.Is(term, value):
                return f"{self.term(term)} {order('=')} {self.mark(value)}"
            case f.Compare(term, relation, value):
                return f"{self.term(term)} {order(relation)} {number_text(value)}"
            case f.Relate(left, relation, right):
                return f"{self.term(left)} {order(relation)} {self.term(right)}"
            case f.Contains(column, words):
                return f'{self.column(column)} {"contains" if is_true else "does not contain"} "{self.mark(words)}"'
            case f.Recurs(term):
                return f"{self.term(term)} {'recurs' if is_true else 'is new'}"
            case f.Timed(when, formula):
                text = f"{self.formula(formula, is_nested=True)} {_WHEN[when]}"
                return text if is_true else f"not ({text})"
            case f.Edge(which):
                return f"it is {denial}the {which} step"
            case _:
                return f"the episode {'succeeds' if is_true else 'fails'}"


def name_of(formula: f.Formula) -> str:
    """A fluent as it would be typed, in the log's own names."""
    return _PLAIN.formula(formula)


_PLAIN = Phrasing(Glossary())
