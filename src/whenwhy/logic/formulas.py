"""Formulas: things that are true, false or (where a value is missing) unknown at every step.

Every formula but `Not`, `And` and `Or` is an atom, and every atom but `Do` can be a fluent. Atoms about time look
within one episode, and are false where it has no such step.
"""

from collections.abc import Iterable, Iterator
from typing import Literal

from .node import Node
from .terms import Column, Linear, Term

Relation = Literal["<", "<=", "="]  # the other three are their negations


class Do(Node):
    """The step's action is one of these. The label is the action's name, or a family's pattern."""

    label: str
    names: tuple[str, ...]

    @classmethod
    def one(cls, name: str) -> "Do":
        return cls(name, (name,))


class Flag(Node):
    """A column of true and false is true."""

    column: str


class Missing(Node):
    column: str


class Unknown(Node):
    """A fluent is neither true nor false, since a value that it is derived from is missing."""

    fluent: "Fluent"


class Is(Node):
    """A category has this value."""

    term: Term
    value: str


class Compare(Node):
    """A number against a constant."""

    term: Term
    relation: Relation
    value: float


class Relate(Node):
    """Two terms against each other: numbers by size, or categories by "="."""

    left: Term
    relation: Relation
    right: Term


class Contains(Node):
    """A text has these whole words, in any case."""

    column: str
    words: str


class DatedBefore(Node):
    """The step's own date, or that in another column, is before a day such as "2025-03-01"."""

    term: Term
    day: str


class Shared(Node):
    """A term has this same value at some step of the episode that has an action: its user also did that."""

    term: Term
    action: Do


class Recurs(Node):
    """A term had this same value at an earlier step."""

    term: Term


class Timed(Node):
    """A formula holds at another step: the one before or after, some earlier or later one, or any of the episode."""

    when: Literal["previous", "next", "earlier", "later", "sometime"]
    formula: "Formula"


class Edge(Node):
    """This is the episode's first or last step."""

    which: Literal["first", "last"]


class Succeeded(Node):
    """The episode was a success."""


class Not(Node):
    part: "Formula"


class And(Node):
    parts: tuple["Formula", ...]


class Or(Node):
    parts: tuple["Formula", ...]


Fluent = (
    Flag
    | Missing
    | Unknown
    | Is
    | Compare
    | Relate
    | Contains
    | DatedBefore
    | Shared
    | Recurs
    | Timed
    | Edge
    | Succeeded
)
Atom = Fluent | Do
Formula = Atom | Not | And | Or

TRUE, FALSE = And(()), Or(())
FIRST, LAST = Edge("first"), Edge("last")


def negate(formula: Formula) -> Formula:
    if isinstance(formula, And | Or) and not formula.parts:
        return FALSE if formula == TRUE else TRUE
    return formula.part if isinstance(formula, Not) else Not(formula)


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    return formula.parts if isinstance(formula, And) else (formula,)


def disjuncts(formula: Formula) -> tuple[Formula, ...]:
    return formula.parts if isinstance(formula, Or) else (formula,)


def all_of(parts: Iterable[Formula]) -> Formula:
    """A flat conjunction without repeats. A lone part stands for itself."""
    flat = tuple(dict.fromkeys(inner for part in parts for inner in conjuncts(part)))
    return flat[0] if len(flat) == 1 else And(flat)


def any_of(parts: Iterable[Formula]) -> Formula:
    flat = tuple(dict.fromkeys(inner for part in parts for inner in disjuncts(part)))
    return flat[0] if len(flat) == 1 else Or(flat)


def conjoin(*parts: Formula) -> Formula:
    return all_of(parts)


def is_literal(formula: Formula) -> bool:
    return not isinstance(unsigned(formula), Not | And | Or)


def unsigned(formula: Formula) -> Formula:
    return formula.part if isinstance(formula, Not) else formula


def atoms(formula: Formula) -> Iterator[Atom]:
    """The outermost ones: an atom about time is not opened."""
    match formula:
        case Not(part):
            yield from atoms(part)
        case And(parts) | Or(parts):
            for part in parts:
                yield from atoms(part)
        case _:
            yield formula


def descendants(value: object) -> Iterator[object]:
    """A formula, term or query, and every formula and term anywhere inside it."""
    if isinstance(value, tuple):
        for item in value:
            yield from descendants(item)
    elif isinstance(value, Node):
        yield value
        for field in vars(value).values():
            if isinstance(field, (Node, tuple)):
                yield from descendants(field)


def columns_in(value: object) -> Iterator[str]:
    """Those that a formula, term or query, or a tuple of them, mentions."""
    for part in descendants(value):
        match part:
            case Column(name) | Flag(name) | Missing(name) | Contains(name):
                yield name
            case Linear(parts):
                yield from (name for _, name in parts)


def push_negations(formula: Formula, is_negated: bool = False) -> Formula:
    """The equivalent formula in which only atoms are negated."""
    match formula:
        case Not(part):
            return push_negations(part, not is_negated)
        case And(parts) | Or(parts):
            join = all_of if isinstance(formula, And) != is_negated else any_of
            return join(push_negations(part, is_negated) for part in parts)
        case _:
            return Not(formula) if is_negated else formula
