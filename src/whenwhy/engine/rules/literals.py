"""The literals that rules are made of: how to make each kind, how long it reads, and what it is about."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate

from ...log.columns import natural_key
from ...logic.formulas import Compare, Do, Flag, Formula, Is, Missing, Not, Or, Relate, any_of, negate, unsigned
from ...logic.terms import ACTION, Column, Linear, Term

Conjunction = tuple[Formula, ...]

VALUE_LENGTH = 0.2  # of each further value in a set
_RELATION_LENGTH, _SUMMAND_LENGTH = 1.5, 1.5
_SHORT_SUM = 4  # columns; each further one reads like two


def difference(one: str, other: str) -> Linear:
    return Linear(((1.0, one), (-1.0, other)))


def is_difference(term: Term | None) -> bool:
    return isinstance(term, Linear) and [weight for weight, _ in term.parts] == [1, -1]


def one_of(term: Term, values: Iterable[str | float]) -> Formula:
    """Numbers are given in order, and names are put in order."""
    listed = list(values)
    names = sorted((value for value in listed if isinstance(value, str)), key=natural_key)
    numbers = [value for value in listed if not isinstance(value, str)]
    return any_of([*(Is(term, name) for name in names), *(Compare(term, "=", number) for number in numbers)])


def term_of(literal: Formula) -> Term | None:
    """What a literal compares with constants, if it does."""
    match unsigned(literal):
        case Is(term) | Compare(term) | Or((Is(term) | Compare(term), *_)):
            return term
        case _:
            return None


def is_cut(literal: Formula) -> bool:
    atom = unsigned(literal)
    return isinstance(atom, Compare) and atom.relation != "="


def is_sum(literal: Formula) -> bool:
    term = term_of(literal)
    return isinstance(term, Linear) and not is_difference(term)


def is_set(literal: Formula) -> bool:
    """Whether it names one value or several, to keep or to leave out."""
    return term_of(literal) is not None and not is_cut(literal)


def columns_of(literal: Formula) -> tuple[str, ...]:
    """Empty for a literal about the action."""
    match term_of(literal) or unsigned(literal):
        case Column(name) | Flag(name) | Missing(name):
            return (name,)
        case Linear(parts):
            return tuple(name for _, name in parts)
        case Relate(Column(one), _, Column(other)):
            return one, other
        case _:
            return ()


def is_rich(literal: Formula) -> bool:
    """Whether it is about several columns, or is a set of numbers."""
    atom = unsigned(literal)
    return len(columns_of(literal)) > 1 or (isinstance(atom, Or) and isinstance(atom.parts[0], Compare))


def sum_length(columns: int) -> float:
    return _SUMMAND_LENGTH * (columns + max(0, columns - _SHORT_SUM))


def length(literal: Formula) -> float:
    """How much there is to read, where a plain literal is 1."""
    match unsigned(literal):
        case Or(parts):
            return 1 + VALUE_LENGTH * (len(parts) - 1)
        case Compare(term, _, value) if is_difference(term):
            return _RELATION_LENGTH if value == 0 else 2 * _RELATION_LENGTH
        case Relate():
            return _RELATION_LENGTH
        case Compare(Linear(parts)):
            return sum_length(len(parts))
        case _:
            return 1


def conditions(rule: Conjunction) -> int:
    """How many things a rule says. The two bounds of a range are one."""
    return len({term_of(literal) if is_cut(literal) else literal for literal in rule})


@lru_cache(maxsize=10_000)
def rule_length(rule: Conjunction) -> float:
    sums = [len(columns_of(literal)) for literal in rule if is_sum(literal)]
    return cuts_length(sums) + sum(length(literal) for literal in rule if not is_sum(literal))


def cuts_length(columns: Sequence[int]) -> float:
    """Of one rule's cuts. Several sums are hard to keep in mind, so each reads as long as all those before it too."""
    return sum(size <= 1 for size in columns) + sum(
        accumulate(sum_length(size) for size in sorted(columns) if size > 1)
    )


def total_length(rules: Sequence[Conjunction]) -> float:
    return sum(map(rule_length, rules))


def as_said(literal: Formula) -> Formula:
    """The search takes `x < y` as `x - y < 0`, and the action as a column like any other."""
    match literal:
        case Not(part):
            return negate(as_said(part))
        case Or(parts):
            return any_of(map(as_said, parts))
        case Is(term, name) if term == ACTION:
            return Do.one(name)
        case Compare(Linear(((1, one), (-1, other))), relation, 0):
            return Relate(Column(one), relation, Column(other))
        case _:
            return literal


def without(rule: Conjunction, literal: Formula) -> Conjunction:
    return tuple(other for other in rule if other != literal)
