"""A condition in terms of a theory's variables: as disjoint cubes, or as clauses."""

from typing import TYPE_CHECKING

from .. import limits
from ..errors import QuestionError
from ..formula import Formula, atoms, is_literal, join, operands, operator, push_negations
from ..logs.log import Log

if TYPE_CHECKING:
    from pysat.formula import CNF


def is_cube(formula: Formula | None) -> bool:
    return all(map(is_literal, operands("and", formula)))


def cubes(log: Log, formula: Formula | None) -> list[list[int]]:
    """Conjunctions of literals that exclude one another and together make up a condition."""
    pending: list[tuple[list[int], Formula | bool]] = [([], formula is None or _over_variables(log, formula))]
    found, splits = [], 0
    while pending:
        cube, rest = pending.pop()
        if isinstance(rest, bool):
            found += [cube] * rest
        elif is_cube(rest):
            found.append(cube + [_literal(log, part) for part in operands("and", rest)])
        elif (splits := splits + 1) > limits.CUBES:
            raise QuestionError(f"On this theory the condition splits into over {limits.CUBES:,} cases.")
        else:
            atom = next(atoms(rest))
            pending += [
                ([*cube, _literal(log, atom) + (not value)], _assign(rest, {atom: value})) for value in (False, True)
            ]
    return found


def add_clauses(log: Log, formula: Formula, cnf: "CNF") -> None:
    """Tseitin's encoding, with both directions of each definition, so that the count stays true."""

    def number(part: Formula) -> int:
        if is_literal(part):
            code = _literal(log, part)
            return (code // 2 + 1) * (-1 if code & 1 else 1)
        sign = 1 if part[0] == "and" else -1  # an OR is an AND with everything negated
        inputs = [sign * number(inner) for inner in part[1:]]
        cnf.nv += 1
        cnf.clauses += [[-sign * cnf.nv, literal] for literal in inputs] + [[sign * cnf.nv, *(-i for i in inputs)]]
        return int(cnf.nv)

    rest = _over_variables(log, formula)
    # DSHARP drops an empty clause, so "false" is written as a contradiction.
    units = [[1], [-1]] * (not rest) if isinstance(rest, bool) else [[number(part)] for part in operands("and", rest)]
    cnf.clauses += units


def _literal(log: Log, literal: Formula) -> int:
    if operator(literal):
        return _literal(log, literal[1]) + 1
    return 2 * (
        log.fluent_index[literal] if isinstance(literal, str) else len(log.fluents) + log.action_index[literal[1]]
    )


def _over_variables(log: Log, formula: Formula) -> Formula | bool:
    """Folds away what the circuit leaves out, and spells "false" as "false and not missing"."""

    def known(part: Formula) -> Formula:
        if not is_literal(part):
            return join(part[0], map(known, part[1:]))
        gap = log.gap_of(part[1]) if operator(part) and isinstance(part[1], str) else None
        return part if gap is None else ("and", part, ("not", log.fluents[gap]))

    formula = known(push_negations(formula))
    fixed: dict[Formula, bool] = {}
    for atom in atoms(formula):
        if atom in log.constants or (not isinstance(atom, str) and atom[1] not in log.action_index):
            fixed[atom] = isinstance(atom, str) and log.constants[atom]
    return _assign(formula, fixed) if fixed else formula


def _assign(formula: Formula, values: dict[Formula, bool]) -> Formula | bool:
    connective = operator(formula)
    if not connective:
        return values.get(formula, formula)
    parts = [_assign(part, values) for part in formula[1:]]
    if connective == "not":
        return not parts[0] if isinstance(parts[0], bool) else ("not", parts[0])
    decisive = connective == "or"
    rest = [part for part in parts if not isinstance(part, bool)]
    return decisive if decisive in parts else join(connective, rest) if rest else not decisive
