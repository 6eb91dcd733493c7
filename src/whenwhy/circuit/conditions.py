"""A condition in terms of a theory's variables: as disjoint cubes, or as clauses."""

from typing import TYPE_CHECKING

from ..log.cases import Cases
from ..logic import literals
from ..logic.formulas import (
    FALSE,
    TRUE,
    And,
    Do,
    Formula,
    Not,
    Or,
    all_of,
    any_of,
    atoms,
    conjuncts,
    is_literal,
    negate,
    push_negations,
)

if TYPE_CHECKING:
    from pysat.formula import CNF

Cube = list[int]


def cubes(cases: Cases, formula: Formula, most: int, has_one_action: bool) -> list[Cube] | None:
    """Conjunctions of literals that exclude one another and together make up a condition. None if past `most` splits.

    Where every model `has_one_action`, a family of actions needs no split: it is the denial of the others.
    """
    pending: list[tuple[Cube, Formula]] = [([], _over_variables(cases, push_negations(formula), has_one_action))]
    found, splits = [], 0
    while pending:
        cube, rest = pending.pop()
        if rest == FALSE:
            continue
        open_parts = [part for part in conjuncts(rest) if not is_literal(part)]
        if not open_parts:
            found.append(cube + [_code(cases, part) for part in conjuncts(rest)])
            continue
        splits += 1
        if splits > most:
            return None
        atom = next(atoms(open_parts[0]))
        pending.append(([*cube, _code(cases, Not(atom))], _assigned(rest, atom, FALSE)))
        pending.append(([*cube, _code(cases, atom)], _assigned(rest, atom, TRUE)))
    return found


def add_clauses(cases: Cases, formula: Formula, cnf: "CNF") -> None:
    """Tseitin's encoding, with both directions of each definition, so that the count stays true."""

    def number(part: Formula) -> int:
        if not isinstance(part, And | Or):
            return literals.signed(_code(cases, part))
        sign = 1 if isinstance(part, And) else -1  # an OR is an AND with everything negated
        inputs = [sign * number(inner) for inner in part.parts]
        cnf.nv += 1
        cnf.clauses += [[-sign * cnf.nv, literal] for literal in inputs] + [[sign * cnf.nv, *(-i for i in inputs)]]
        return int(cnf.nv)

    rest = _over_variables(cases, push_negations(formula), has_one_action=False)
    # DSHARP drops an empty clause, so "false" is written as a contradiction.
    units = [[1], [-1]] if rest == FALSE else [[number(part)] for part in conjuncts(rest)]
    cnf.clauses += units


def _code(cases: Cases, literal: Formula) -> int:
    match literal:
        case Not(atom):
            return literals.opposite(_code(cases, atom))
        case Do(_, names):
            return literals.of(cases.width + cases.action_index[names[0]])
        case And() | Or():
            raise TypeError(f"{literal} is no literal")
        case _:
            return literals.of(cases.fluent_index[literal])


def _over_variables(cases: Cases, formula: Formula, has_one_action: bool) -> Formula:
    """Folds away what is no variable, and spells "false" as "false and not unknown". Only atoms may be negated."""
    match formula:
        case And(parts) | Or(parts):
            return _joined(formula, [_over_variables(cases, part, has_one_action) for part in parts])
        case Not(Do(_, names)):
            return all_of(Not(Do.one(name)) for name in names if name in cases.action_index)
        case Do(_, names) if has_one_action and len(names) > 1:
            chosen = set(names)
            return all_of(Not(Do.one(name)) for name in cases.actions if name not in chosen)
        case Do(_, names):
            return any_of(Do.one(name) for name in names if name in cases.action_index)
        case Not(fluent):
            denied = [fluent, cases.unknown_when[fluent]] if fluent in cases.unknown_when else [fluent]
            return _joined(TRUE, [negate(_over_variables(cases, part, has_one_action)) for part in denied])
        case _ if formula in cases.constants:
            return TRUE if cases.constants[formula] else FALSE
        case _:
            return formula


def _assigned(formula: Formula, atom: Formula, value: Formula) -> Formula:
    match formula:
        case And(parts) | Or(parts):
            return _joined(formula, [_assigned(part, atom, value) for part in parts])
        case Not(part):
            return negate(_assigned(part, atom, value))
        case _:
            return value if formula == atom else formula


def _joined(like: And | Or, parts: list[Formula]) -> Formula:
    """The same connective over other parts, without constants."""
    if isinstance(like, And):
        return FALSE if FALSE in parts else all_of(parts)
    return TRUE if TRUE in parts else any_of(parts)
