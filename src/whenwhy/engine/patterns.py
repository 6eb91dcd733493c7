"""Rules for a subject within a scope, with what a reader should know before trusting them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..bits import Array
from ..log.evaluation import holds
from ..log.steps import Role
from ..logic import literals
from ..logic.formulas import Flag, Formula, Is, Not, negate, unsigned
from . import rules
from .inquiry import Inquiry
from .rules import Explanation

_SUSPECTS = 200


class Twins(NamedTuple):
    """A literal, and others that hold at the very same steps of the whole log."""

    literal: Formula
    others: tuple[Formula, ...]


def rules_for(inquiry: Inquiry, subject: Formula, in_full: bool, among: Array | None = None) -> Explanation:
    """`among` takes the place of the scope."""
    among = inquiry.in_scope if among is None else among
    target, rest = (among & holds(inquiry.steps, side) for side in (subject, negate(subject)))
    if isinstance(subject, Is) and inquiry.steps.roles.get(getattr(subject.term, "name", "")) is Role.OUTCOME:
        rest = among & ~target  # a step whose outcome is blank did not end so
    return rules.explain(inquiry.log, target, rest, about=subject, in_full=in_full)


def twins(inquiry: Inquiry, used: Iterable[Formula]) -> tuple[Twins, ...]:
    """Among flags only: a threshold or a category has other tests of its column for twins, which is no news."""
    cases, whole = inquiry.log.cases, inquiry.compiled.whole
    true = whole.steps[: len(cases.fluents)]
    found, seen = [], set()
    for literal in used:
        atom = unsigned(literal)
        if not isinstance(atom, Flag) or atom not in cases.fluent_index or atom in seen:
            continue
        index = cases.fluent_index[atom]
        states = cases.states_with(literals.of(index, not isinstance(literal, Not)))
        suspects = np.flatnonzero((true == true[index]) | (true == whole.total.steps - true[index]))[:_SUSPECTS]
        codes = [literals.of(other, sign) for other in suspects.tolist() if other != index for sign in (True, False)]
        others = tuple(cases.literal(code) for code in codes if np.array_equal(cases.states_with(code), states))
        seen |= {atom, *map(unsigned, others)}
        if others:
            found.append(Twins(literal, others))
    return tuple(found)


def literals_in(explanations: Iterable[Explanation]) -> list[Formula]:
    return [literal for explanation in explanations for rule in explanation.rules for literal in rule.literals]
