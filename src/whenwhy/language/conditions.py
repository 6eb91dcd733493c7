"""Gives a parsed condition its formula.

From loosest to tightest: "but" and ", and"; "or"; "and"; then the lists that a word such as
"neither", "either" or "are false" gathers. Where English allows two meanings, it asks.
"""

import math
import re
from itertools import pairwise
from typing import Any, NamedTuple

from lark import Token, Tree

from ..formula import Formula, join, negate, operator
from ..logs.log import Comparison, Log, missing_flag, number_text
from .failures import Ambiguous, Unreadable

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


class _Operand(NamedTuple):
    joint: Token | None  # what joins it to the operand before
    prefixes: list[Token]
    formula: Formula
    truth: Token | None
    is_value: bool = False  # a test that leaves its column unsaid
    is_family: bool = False

    @property
    def connective(self) -> str:
        return "" if self.joint is None else self.joint.type


class Conditions:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.thresholds: dict[Comparison, None] = {}
        self._column = ""  # the one named last
        self._column_was_negated = False

    def formula(self, condition: Tree[Token]) -> Formula:
        children: list[Any] = [None, *condition.children]
        chain: list[_Operand] = []
        for joint, tree in zip(children[::2], children[1::2], strict=True):
            operand = self._operand(joint and joint.children[0], tree)
            if operand.connective == "BUT" and chain[-1].is_family and _is_bare(operand) and not chain[-1].truth:
                raise Ambiguous("To leave a member out of a family, list the others.", joint.children[0].start_pos)
            chain.append(operand)
        return _by_precedence(_gather_backwards(_gather_values(_gather_forwards(_commas_as_connectives(chain)))))

    def _operand(self, joint: Token | None, tree: Tree[Token]) -> _Operand:
        parts: list[Any] = list(tree.children)
        has_truth = len(parts) > 1 and isinstance(parts[-1], Token) and parts[-1].type in ("TRUE", "FALSE", "NOT_ALL")
        truth = parts.pop() if has_truth else None
        atom = parts.pop()
        if isinstance(atom, Tree):
            formula = self.formula(atom) if atom.data == "condition" else self._comparison(atom)
            return _Operand(joint, parts, formula, truth, is_value=atom.data == "test")
        if atom.type == "FLUENT":
            self._column_was_negated = operator(atom.value) == "not"
            name = atom.value[1] if self._column_was_negated else atom.value
            self._column = self.log.column_of(name) if isinstance(name, str) else ""
            return _Operand(joint, parts, atom.value, truth)
        quantifier = parts.pop().type if parts and parts[-1].type != "NOT" else ""
        members = atom.value
        if quantifier and truth is not None and truth.type == "FALSE":  # "no door_* is false"
            members, truth = map(negate, members), None
        formula = join("and" if "ALL" in quantifier else "or", members)
        formula = negate(formula) if quantifier in ("NOT_ALL", "NO", "NONE") else formula
        return _Operand(joint, parts, formula, truth, is_family=quantifier in ("ALL", "ANY"))

    def _comparison(self, tree: Tree[Token]) -> Formula:
        parts: list[Any] = list(tree.children)
        if tree.data == "interval":
            low, order, column, *upper = parts
            self._column, self._column_was_negated = column.value, False
            tests = [(_MIRRORED[order.value], low)] + ([(upper[0].value, upper[1])] if upper else [])
            return join("and", (self._number(relation, number) for relation, number in tests))
        if tree.data == "comparison":
            self._column, self._column_was_negated = parts[0].value, len(parts) == 3
            return negate(self._test(parts[-1].children)) if len(parts) == 3 else self._test(parts[-1].children)
        if self._column_was_negated:
            raise Ambiguous("Name the column again here, so that it is clear what 'not' covers.", parts[0].start_pos)
        return self._test(parts)

    def _test(self, parts: list[Token]) -> Formula:
        first, last = parts[0], parts[-1]
        if first.type == "VALUE":
            owners = [test.column for test in self.log.comparisons.values() if test.value == first.value]
            if self._column not in owners and len(owners) == 1 and not self._is_column(self._column):
                self._column = owners[0]
            return self._category(first.value, first)
        if not self._is_column(self._column):
            raise Unreadable("I expected a fluent, or a column to compare with this.", first.start_pos)
        if first.type == "MISSING":
            if missing_flag(self._column) not in self.log.fluent_index:
                raise Unreadable(f"{self._column} is never missing in this log.", first.start_pos)
            return missing_flag(self._column)
        if first.type == "BETWEEN":
            low, high = sorted((parts[1], last), key=lambda number: float(number.value))
            return ("and", self._number(">=", low), self._number("<=", high))
        if first.type == "SIGN":
            return self._number(first.value, first.update(value="0"))
        if first.type == "ORDER":
            return self._number(first.value, last)
        return self._number(last.value if last.type == "BOUND" else "=", first)

    def _is_column(self, name: str) -> bool:
        return name in self.log.records.quantities or any(t.column == name for t in self.log.comparisons.values())

    def _number(self, relation: str, number: Token) -> Formula:
        value = float(number.value)
        if not math.isfinite(value):
            raise Unreadable("This number is too large.", number.start_pos)
        if self._column not in self.log.records.quantities:
            if relation != "=":
                raise Unreadable(
                    f"{self._column} is a code or a category, so its values have no order.", number.start_pos
                )
            is_as_typed = Comparison(self._column, "=", str(number)).name in self.log.comparisons  # 007, or a huge code
            return self._category(str(number) if is_as_typed else number_text(value), number)
        test = Comparison(self._column, {">": "<=", ">=": "<"}.get(relation, relation), value + 0.0)
        self.thresholds[test] = None
        return negate(test.name) if ">" in relation else test.name

    def _category(self, value: str, token: Token) -> Formula:
        name = Comparison(self._column, "=", value).name
        if name not in self.log.comparisons:
            columns = sorted({test.column for test in self.log.comparisons.values() if test.value == value})
            if not self._is_column(self._column):
                raise Unreadable(f"{value} is a value of {' and of '.join(columns)}: say which.", token.start_pos)
            raise Unreadable(f"{self._column} is never {value} in this log.", token.start_pos)
        return name


def _commas_as_connectives(chain: list[_Operand]) -> list[_Operand]:
    """In "a, b or c" the comma is an "or". In "a or b, and c" it sets the "and" apart, like a "but"."""
    result = list(chain)
    closing = "AND"
    for index in range(len(chain) - 1, 0, -1):
        joint = chain[index].joint
        assert joint is not None
        if joint.type == "COMMA":
            result[index] = chain[index]._replace(joint=joint.update(type=closing, value="word"))
        else:
            closing = joint.type if joint.type in ("OR", "NOR") and joint.value != "symbol" else "AND"
            if joint.value == "after a comma" and chain[index - 1].connective not in ("COMMA", joint.type, ""):
                result[index] = chain[index]._replace(joint=joint.update(type=f"LOOSE_{joint.type}"))
    return result


def _gather_forwards(chain: list[_Operand]) -> list[_Operand]:
    """Applies each operand's prefixes. A quantifier, or a "no", takes the list that follows it."""
    result: list[_Operand] = []
    for operand in reversed(chain):
        for prefix in reversed(operand.prefixes):
            reach = {
                "NONE": ("OR", "NOR", "AND"),
                "ANY": ("OR", "AND"),
                "ALL": ("AND",),
                "NOT_ALL": ("AND",),
                "NO": ("OR", "NOR"),
            }
            allowed = reach.get(prefix.type, ())
            if prefix.type == "ANY" and str(prefix).lower() == "either":
                allowed = ("OR",)
            is_clause = prefix.value == "clause"  # "it is not the case that a or b"
            allowed = ("AND", "OR") if is_clause else allowed
            members = [operand]
            while result and result[-1].connective in allowed and _continues(prefix, members, result[-1]):
                members.append(result.pop())
                allowed = (members[-1].connective,)
            is_before_and = bool(result) and _is_bare(result[-1]) and result[-1].connective == "AND"
            if (
                prefix.type == "NO"
                and re.search("without|absence", prefix.lower())
                and (is_before_and or operand.prefixes[-1].type == "ALL")
            ):
                raise Ambiguous(
                    "This could cover one fluent or several. Put 'not' before each false one.", prefix.start_pos
                )
            truth = members[-1].truth
            if prefix.type != "NOT" and len(members) > 1 and all(member.truth is None for member in members[:-1]):
                members = [member._replace(truth=truth) for member in members]
            is_conjunction = members[-1].connective == "AND" if is_clause else "ALL" in prefix.type
            formula = join("and" if is_conjunction else "or", map(_with_truth, members))
            formula = formula if prefix.type in ("ALL", "ANY") else negate(formula)
            operand = operand._replace(formula=formula, truth=truth.update(type="TRUE") if truth else None)
        result.append(operand)
    return result[::-1]


def _gather_values(chain: list[_Operand]) -> list[_Operand]:
    """In "row is 0 or 1 and wet", the values of one column stay together."""
    result: list[_Operand] = []
    for operand in chain:
        if operand.is_value and operand.connective in ("OR", "AND") and operand.truth is result[-1].truth is None:
            formula = join(operand.connective.lower(), (result[-1].formula, operand.formula))
            result[-1] = result[-1]._replace(formula=formula)
        else:
            result.append(operand)
    return result


def _continues(prefix: Token, members: list[_Operand], following: _Operand) -> bool:
    if following.connective == "NOR" or (prefix.type == "ANY" and following.connective == "OR"):
        return True
    is_symbol = following.joint is not None and following.joint.value == "symbol"
    if prefix.type == "NO":  # "no a or b" is neither; "no a or b is true" is two clauses
        return _is_bare(following) and members[-1].truth is None and not is_symbol
    return members[-1].truth is None and (not following.prefixes or prefix.type != "NONE")


def _is_bare(operand: _Operand) -> bool:
    return not operand.prefixes and operand.truth is None


def _with_truth(operand: _Operand) -> Formula:
    return operand.formula if operand.truth is None or operand.truth.type == "TRUE" else negate(operand.formula)


def _gather_backwards(chain: list[_Operand]) -> list[_Operand]:
    """Applies each "is false". "Are false" and "are not both true" take the list before them."""
    result: list[_Operand] = []
    for operand in chain:
        truth, members = operand.truth, [operand]
        if operand.connective == "NOR":  # without a "neither": "not a nor b"
            if not result[-1].prefixes and result[-1].truth is None:
                raise Unreadable(
                    "'Nor' needs a 'neither' or a 'not' before it.", operand.joint.start_pos if operand.joint else None
                )
            joint = operand.joint.update(type="AND") if operand.joint else None
            result.append(
                operand._replace(
                    joint=joint, formula=negate(_with_truth(operand)), prefixes=[truth or Token("NOT", "")]
                )
            )
            continue
        if truth is None or truth.type == "TRUE":
            result.append(operand)
            continue
        is_plain_and = operand.joint is not None and operand.joint.type == "AND" and operand.joint.value != "symbol"
        stands_alone = truth.value == "tight" or (truth.value == "singular" and is_plain_and)
        while (
            not stands_alone
            and result
            and _is_bare(result[-1])
            and members[0].connective == operand.connective in ("AND", "OR")
        ):
            members.insert(0, result.pop())
        if len(members) > 1 and truth.type == "FALSE" and truth.value != "plural":
            raise Ambiguous(
                "This could be about the last fluent or about all of them. "
                "Put 'not' before each false one, or use brackets: not (a and b).",
                truth.start_pos,
            )
        formulas, connective = ([member.formula for member in members], "or" if operand.connective == "OR" else "and")
        formula = (
            negate(join(connective, formulas)) if truth.type == "NOT_ALL" else join(connective, map(negate, formulas))
        )
        result.append(members[0]._replace(formula=formula, truth=truth))
    return result


def _by_precedence(chain: list[_Operand], level: int = 0) -> Formula:
    levels = [("or", ("LOOSE_OR",)), ("and", ("BUT", "LOOSE_AND")), ("or", ("OR",)), ("and", ("AND",))]
    if len(chain) == 1:
        return chain[0].formula
    connective, joints = levels[level]
    starts = [0, *(index for index in range(1, len(chain)) if chain[index].connective in joints), len(chain)]
    return join(connective, (_by_precedence(chain[a:b], level + 1) for a, b in pairwise(starts)))
