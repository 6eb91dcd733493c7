"""Formulas and terms in words. Said of "you", every phrase parses back to what it was made from."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from . import formulas as f
from . import terms as t
from .glossary import Glossary, Phrase

_OPPOSITE = {"<": ">=", "<=": ">", "=": "!="}
IN_WORDS = {"<": "is below", "<=": "is at most", "=": "is", ">=": "is at least", ">": "is above", "!=": "is not"}
_STEPS = {
    "previous": "at the previous step",
    "next": "at the next step",
    "earlier": "at {} earlier step",
    "later": "at {} later step",
    "sometime": "at {} step of the episode",
}
_ALREADY_DID = "already did "  # how the flags of a conversation's or a process's history begin
_AS_YOU = {"I am": "you are", "I was": "you were", "I'm": "you are", "I": "you", "my": "your", "me": "you"}

# An action whose name begins with one of these needs no "do" before it. The list changes only how answers sound.
_VERBS = """accept accelerate add admit allow answer apologise apologize approve ask assign attack block book brake buy
call cancel change charge check climb close collect confirm cool create decline defend delete deliver deny discharge do
drive drop edit escalate explore fill find flee get give go greet heal heat hit hold ignore investigate jump list load
look make move open pay pick pull push put read recharge refer refund reject remove reply rest retry run search sell
send stand stay stop submit take think transfer turn unload update use verify wait walk warn write"""
_BEGINS_WITH_VERB = re.compile(rf"({'|'.join(_VERBS.split())})(?![^\W_])")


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
        return self._personal(phrase.positive) if phrase else self.mark(label)

    def deed(self, label: str) -> str:
        """After "I" or "you"."""
        if label in self.glossary.actions or _BEGINS_WITH_VERB.match(label):
            return self.action(label)
        return f"do {self.action(label)}"

    def column(self, name: str) -> str:
        phrase = self.glossary.columns.get(name)
        return self.mark(phrase.positive if phrase else name)

    def when(self, scope: f.Formula) -> str:
        """A condition as it ends a sentence: "when it is wet, after you load". Empty if it always holds."""
        parts = list(f.conjuncts(scope))
        plain = [part for part in parts if not is_adverbial(part)]
        phrases = [f"when {self.formula(f.all_of(plain))}"] if plain else []
        return " ".join(phrases + [self._adverbial(part) for part in parts if is_adverbial(part)])

    def formula(self, formula: f.Formula, is_nested: bool = False) -> str:
        if members := set_of(formula):
            return self.one_of(*members)
        if isinstance(formula, f.Not) and (members := set_of(formula.part)):
            return self.one_of(*members, is_true=False)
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

    def one_of(self, term: t.Term, values: Sequence[str], is_true: bool = True) -> str:
        """Two or more values: "state is 1, 3 or 7"."""
        *most, last = map(self.mark, values)
        if not is_true and len(most) == 1:
            return f"{self.term(term)} is neither {most[0]} nor {last}"
        return f"{self.term(term)} is {'' if is_true else 'none of '}{', '.join(most)} or {last}"

    def term(self, term: t.Term) -> str:
        match term:
            case t.Column(name):
                return self.column(name)
            case t.Builtin(name):
                return f"the {name}"
            case t.Length(clock):
                return "the episode's length" if clock == "steps" else f"the episode's length in {clock}"
            case t.Argument(pattern):
                return f"the * of {self.mark(pattern)}"
            case t.Linear(parts):
                products = (f"{number_text(weight)}*{self.column(name)}" for weight, name in parts)
                return re.sub(r"(?<![\w.])1\*", "", " + ".join(products)).replace("+ -", "- ")
            case t.Times(f.And(()), True):
                return "the number of steps so far"
            case t.Times(formula, so_far):
                return f"the number of times {'so far ' if so_far else ''}{self._event(formula)}"
            case t.Since(formula, clock):
                return f"the number of {clock} since {self._event(formula)}"
            case t.Streak(formula):
                return "the streak" if formula is None else f"the streak in which {self._event(formula)}"
            case t.Over(function, inner) | t.AtEdge(function, inner):
                return f"the episode's {function} {self.term(inner).removeprefix('the ')}"
            case t.Shifted(inner, offset):
                return f"the {'next' if offset > 0 else 'previous'} {self.term(inner).removeprefix('the ')}"
            case t.Absolute(inner):
                return f"the absolute {self.term(inner).removeprefix('the ')}"
            case t.Pair(one, other):
                return f"{self.term(one)} and {self.term(other).removeprefix('the ')}"
            case t.Whether(formula):
                return f"whether {self._event(formula)}"

    def _event(self, formula: f.Formula) -> str:
        """In brackets, unless it is plain where it ends."""
        text = self.formula(formula)
        return text if isinstance(formula, f.Do) else f"({text})"

    def _adverbial(self, formula: f.Formula) -> str:
        match formula:
            case f.Timed("previous", part):
                return f"right after {self.formula(part)}"
            case f.Not(f.Timed("earlier", f.Do(label))):
                return f"with no earlier {self.action(label)}"
            case f.Edge(which):
                return f"at the {which} step"
            case f.Is(t.Builtin(name), value):
                return f"in {name} {self.mark(value)}"
            case f.Compare(_, _, step):
                return f"at step {number_text(step)}"
            case _:
                return f"in {'successful' if isinstance(formula, f.Succeeded) else 'failed'} episodes"

    def _literal(self, atom: f.Formula, is_true: bool) -> str:
        def order(term: t.Term, relation: str) -> str:
            symbol = relation if is_true else _OPPOSITE[relation]
            return symbol if isinstance(term, t.Column | t.Linear) else IN_WORDS[symbol]

        if self.glossary.fluents and (phrase := self.glossary.fluents.get(name_of(atom))):
            return self._glossed(phrase, is_true)
        denial = "" if is_true else "not "
        match atom:
            case f.Do(label):
                return f"{self.person} {'' if is_true else 'do not '}{self.deed(label)}"
            case f.Flag(column) if column.startswith(_ALREADY_DID) and self is not _PLAIN:
                action = self.action(column.removeprefix(_ALREADY_DID))
                return f"{self.person} have {'already' if is_true else 'not yet'} done {action}"
            case f.Flag(column) if not is_true and re.match(r"not?[\W_]", column):
                return f"{self.mark(column)} is false"
            case f.Flag(column):
                return denial + self.mark(column)
            case f.Missing(column):
                return f"{self.column(column)} is {denial}missing"
            case f.Unknown(fluent):
                return f"whether {self.formula(fluent)} is {'unknown' if is_true else 'known'}"
            case f.Is(term, value):
                return f"{self.term(term)} {order(term, '=')} {self.mark(value)}"
            case f.Compare(term, relation, value):
                return f"{self.term(term)} {order(term, relation)} {number_text(value)}"
            case f.Relate(left, relation, right):
                return f"{self.term(left)} {order(left, relation)} {self.term(right)}"
            case f.Contains(column, words):
                return f'{self.column(column)} {"contains" if is_true else "does not contain"} "{self.mark(words)}"'
            case f.DatedBefore(term, day):
                return f"{self.term(term)} is {'before' if is_true else 'on or after'} {day}"
            case f.Shared(term, f.Do(label)):
                return f"{self.term(term)} is that of {'some' if is_true else 'no'} {self.action(label)}"
            case f.Recurs(term):
                return f"{self.term(term)} {'recurs' if is_true else 'is new'}"
            case f.Timed():
                return self._timed(atom, is_true)
            case f.Edge(which):
                return f"it is {denial}the {which} step"
            case _:
                return f"the episode {'succeeds' if is_true else 'fails'}"

    def _timed(self, atom: f.Timed, is_true: bool) -> str:
        if isinstance(atom.formula, f.Do):
            action = self.action(atom.formula.label)
            if atom.when in ("previous", "next"):
                return f"the {atom.when} action is {'' if is_true else 'not '}{action}"
            if atom.when == "sometime":
                return f"the episode has {'some' if is_true else 'no'} {action}"
            if atom.when == "earlier" and atom.formula.label not in self.glossary.actions:
                return f"{self.person} have {'already' if is_true else 'not yet'} done {action}"
            return f"there is {'some' if is_true else 'no'} {atom.when} {action}"
        inner = self.formula(atom.formula)
        if not f.is_literal(atom.formula) or isinstance(f.unsigned(atom.formula), f.Timed | f.Edge):
            inner = f"({inner})"
        if is_true:
            return f"{inner} {_STEPS[atom.when].format('some')}"
        if atom.when in ("previous", "next"):
            return f"not ({inner} {_STEPS[atom.when]})"
        return f"{inner} {_STEPS[atom.when].format('no')}"

    def _glossed(self, phrase: Phrase, is_true: bool) -> str:
        if is_true or phrase.negative:
            return self._personal(phrase.positive if is_true else phrase.negative)
        for pattern, denied in ((r"\b(is|are|am)\b", r"\1 not"), (r"^I ", "I do not ")):
            if re.search(pattern, phrase.positive):
                return self._personal(re.sub(pattern, denied, phrase.positive, count=1))
        return f"{self._personal(phrase.positive)} is false"

    def _personal(self, phrase: str) -> str:
        """A glossary is written in the agent's voice."""
        if self.person == "you":
            phrase = re.sub(rf"(?<!\S)({'|'.join(_AS_YOU)})(?!\S)", lambda match: _AS_YOU[match[1]], phrase)
        return self.mark(phrase)


def is_adverbial(formula: f.Formula) -> bool:
    """Whether `Phrasing.when` gives a conjunct a phrase of its own, after the others."""
    match formula:
        case f.Timed("previous", f.Do()) | f.Not(f.Timed("earlier", f.Do())):
            return True
        case f.Edge() | f.Succeeded() | f.Not(f.Succeeded()):
            return True
        case f.Is(t.Builtin("episode" | "log")) | f.Compare(t.Builtin("step"), "="):
            return True
        case _:
            return False


def set_of(formula: f.Formula) -> tuple[t.Term, list[str]] | None:
    """The term and its values, if a formula says that one term has one of several."""
    terms, values = set(), []
    for part in f.disjuncts(formula):
        match part:
            case f.Is(term, value):
                values.append(value)
            case f.Compare(term, "=", number):
                values.append(number_text(number))
            case _:
                return None
        terms.add(term)
    return (terms.pop(), values) if len(terms) == 1 and len(values) > 1 else None


def name_of(formula: f.Formula) -> str:
    """A fluent as it would be typed, in the log's own names."""
    return _PLAIN.formula(formula)


_PLAIN = Phrasing(Glossary())
