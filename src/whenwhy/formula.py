"""Boolean conditions as plain data.

A formula is a fluent's name, `("not", F)`, `("and", F, ...)`, `("or", F, ...)` or `("do", action)`.
"""

from collections.abc import Iterable, Iterator
from typing import Any

Formula = str | tuple[Any, ...]


def negate(formula: Formula) -> Formula:
    return formula[1] if operator(formula) == "not" else ("not", formula)


def operator(formula: Formula) -> str:
    """ "not", "and" or "or"; empty for a fluent or an action."""
    return "" if isinstance(formula, str) or formula[0] == "do" else str(formula[0])


def is_literal(formula: Formula) -> bool:
    return not operator(formula[1] if operator(formula) == "not" else formula)


def join(connective: str, parts: Iterable[Formula]) -> Formula:
    """A flat conjunction or disjunction without repeats; a lone part stands for itself."""
    flat = dict.fromkeys(inner for part in parts for inner in operands(connective, part))
    return next(iter(flat)) if len(flat) == 1 else (connective, *flat)


def conjoin(*parts: Formula | None) -> Formula | None:
    """The conjunction of the parts that are present, or None."""
    present = [part for part in parts if part is not None]
    return join("and", present) if present else None


def operands(connective: str, formula: Formula | None) -> tuple[Formula, ...]:
    if formula is None:
        return ()
    return tuple(formula[1:]) if operator(formula) == connective else (formula,)


def atoms(formula: Formula | None) -> Iterator[Formula]:
    if formula is not None and operator(formula):
        for part in formula[1:]:
            yield from atoms(part)
    elif formula is not None:
        yield formula


def push_negations(formula: Formula, negated: bool = False) -> Formula:
    """The equivalent formula in which only fluents and actions are negated."""
    connective = operator(formula)
    if connective == "not":
        return push_negations(formula[1], not negated)
    if not connective:
        return ("not", formula) if negated else formula
    if negated:
        connective = "or" if connective == "and" else "and"
    return join(connective, (push_negations(part, negated) for part in formula[1:]))


def as_lists(formula: Formula | None) -> Any:
    return [as_lists(part) for part in formula] if isinstance(formula, tuple) else formula
