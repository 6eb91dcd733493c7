"""Rare exceptions to a firm rule, told apart from random moves, from a blurred boundary and from a rule of their own."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...bits import Array
from ...log.evaluation import holds
from ...log.steps import Steps
from ...logic.formulas import TRUE, Do, Flag, Formula, Not, all_of, conjoin, unsigned
from ..statistics.chance import needed
from ..statistics.tables import Tables
from .findings import Exceptions, Ratio, Suspect
from .firm_rules import FirmRule
from .pockets import LEAST_STEPS, is_at_edge
from .survey import Survey, commonest

_MOST_POCKETS = 3  # an agent with more is simply more intricate than short rules
_RARE = 0.15  # of the rule's steps
_MINOR = 0.3  # of the steps with the other action: more, and this is just where that action is taken
_SETTLED = 0.9
_SCATTERED = 0.05
_STANDS_OUT = 5
_MOSTLY = 0.8


def find(survey: Survey) -> Iterator[Suspect]:
    if len(survey.pockets) <= _MOST_POCKETS:
        for pocket in survey.pockets:
            if pocket.is_crisp:
                yield from _in_pocket(survey, pocket.literals, pocket.inside)
    yield from _scattered(survey)


def _in_pocket(survey: Survey, literals: Sequence[Formula], inside: Array) -> Iterator[Suspect]:
    steps, book = survey.steps, survey.rulebook
    happens = inside & book.deviates
    rule = max(book.rules, key=lambda rule: steps.total(rule.inside & happens))
    broken, there = happens & rule.inside, inside & rule.inside
    instead = commonest(steps.action.codes[broken])
    does = steps.action.codes == instead
    if steps.total(broken) > _RARE * steps.total(rule.inside) or is_at_edge(steps, rule.literals, broken):
        return
    own = tuple(literal for literal in literals if not holds(steps, literal)[rule.inside].all())
    if steps.total(there & does) >= _SETTLED * steps.total(there):
        is_signalled = len(own) == 1 and isinstance(unsigned(own[0]), Flag)
        if is_signalled or steps.total(broken & does) > _MINOR * steps.total(does):
            return
    is_one_action = steps.total(broken & does) >= _MOSTLY * steps.total(broken)
    yield _suspect(steps, rule, all_of(own), instead if is_one_action else None, happens)


def _scattered(survey: Survey) -> Iterator[Suspect]:
    """One action that breaks one rule far more often than any other action breaks any rule."""
    steps, book = survey.steps, survey.rulebook
    if not book.rules or steps.total(book.covered) < _MOSTLY * steps.total(np.ones(len(steps), bool)):
        return
    counts = book.deviations
    rates = counts / book.sizes[:, None]
    index, instead = map(int, np.unravel_index(np.where(counts >= LEAST_STEPS - 1, rates, 0).argmax(), rates.shape))
    rule, does = book.rules[index], steps.action.codes == instead
    happens = rule.inside & book.deviates & does
    others = book.deviates & ~happens
    count, rate = counts[index, instead], rates[index, instead]
    highest = max(
        np.bincount(steps.action.codes[others & other.inside], minlength=1).max() / np.count_nonzero(other.inside)
        for other in book.rules
    )
    choices = len(steps.action.names) - 1
    table = Tables(
        *(
            np.array([float(n)])
            for n in (choices * steps.total(book.covered), book.sizes[index], steps.total(book.deviates), count)
        )
    )
    if (
        _STANDS_OUT * highest <= rate <= _SCATTERED
        and table.surprises()[0] > needed(len(book.rules))
        and count <= _MINOR * steps.total(does)
        and not any(steps.total(happens & pocket.inside) > count / 2 for pocket in survey.pockets)
        and not is_at_edge(steps, rule.literals, happens)
    ):
        yield _suspect(steps, rule, TRUE, instead, happens)


def _suspect(steps: Steps, rule: FirmRule, pocket: Formula, instead: int | None, happens: Array) -> Suspect:
    names, does = steps.action.names, steps.action.codes == rule.action
    usual, other = names[rule.action], None if instead is None else names[instead]
    subject = Not(Do.one(usual)) if other is None else Do.one(other)
    there = rule.inside & holds(steps, pocket)
    elsewhere = rule.inside if pocket == TRUE else rule.inside & ~there
    kept = Ratio(steps.total(elsewhere & does), steps.total(elsewhere))
    broken = Ratio(steps.total(there & holds(steps, subject)), steps.total(there))
    pattern = Exceptions(rule.formula, usual, kept, pocket, other, broken)
    return Suspect("exception", pattern, subject, conjoin(rule.formula, pocket), happens)
