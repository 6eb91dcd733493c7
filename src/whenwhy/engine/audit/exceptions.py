"""Rare exceptions to a firm rule, told apart from random moves, a blurred boundary and a rule of their own."""

from collections.abc import Iterator

import numpy as np

from ...bits import Array
from ...log.evaluation import holds
from ...log.steps import Steps
from ...logic.formulas import TRUE, Do, Flag, Formula, Not, all_of, conjoin, unsigned
from ..statistics.chance import needed
from .findings import Exceptions, Suspect
from .firm_rules import FirmRule
from .pockets import LEAST_STEPS, Pocket, is_blurred, is_crisp, margin
from .rates import Ratio, by_action, commonest, surprise_of
from .survey import Survey

_MOST_POCKETS = 3  # an agent with more is simply more intricate than short rules
_RARE = 0.15  # of the rule's steps
_SMALL = 0.04  # and where the rule is only rough
_SHARP, _ROUGH = 0.02, 0.08  # of its other steps, those that may break a rule beyond random moves
_MINOR = 0.3  # of the steps with the other action: more, and this is just where that action is taken
_SETTLED = 0.9
_SCATTERED = 0.05
_STANDS_OUT = 5
_MOSTLY = 0.8
_WHOLE = 0.97


def find(survey: Survey) -> Iterator[Suspect]:
    apart = [pocket for pocket in survey.pockets if _stands_apart(survey, pocket)]
    if len(apart) <= _MOST_POCKETS:
        for pocket in apart:
            yield from _in_pocket(survey, pocket)
    if survey.rulebook.coverage >= _MOSTLY:
        yield from _scattered(survey)


def _stands_apart(survey: Survey, pocket: Pocket) -> bool:
    """A pocket must be small and crisp, and can less easily be a piece of an intricate boundary."""
    steps, book, rule, outside = survey.steps, survey.rulebook, pocket.rule, survey.outside_pockets
    if Ratio.of(steps, pocket.inside, rule.inside).share > _RARE or not is_crisp(steps, book, pocket, outside):
        return False
    near = margin(steps, rule)
    is_settled = book.broken(pocket.inside).share >= _MOSTLY
    is_inside = Ratio.of(steps, near, pocket.inside & rule.inside & book.deviates).share < 1 / 2
    is_whole = Ratio.of(steps, book.covered, book.among & outside).share >= _WHOLE
    is_sharp = is_whole and len(survey.pockets) <= _MOST_POCKETS and not is_blurred(book, rule, near, ~pocket.inside)
    elsewhere = book.broken(rule.inside & ~pocket.inside).share - book.noise * len(steps.action.names)
    if is_sharp and elsewhere <= _SHARP:
        return is_settled or is_inside
    is_small = elsewhere <= _ROUGH and Ratio.of(steps, pocket.inside, rule.inside).share <= _SMALL
    return is_settled and is_inside and is_small and bool(near.any())


def _in_pocket(survey: Survey, pocket: Pocket) -> Iterator[Suspect]:
    steps, book, rule = survey.steps, survey.rulebook, pocket.rule
    there = pocket.inside & rule.inside
    broken = there & book.deviates
    instead = commonest(steps.action.codes[broken])
    does = steps.action.codes == instead
    own = [literal for literal in pocket.literals if not holds(steps, literal)[rule.inside].all()]
    flags = [holds(steps, literal) for literal in own if isinstance(unsigned(literal), Flag)]
    is_signalled = any(Ratio.of(steps, does, flag).share >= _SETTLED for flag in flags)
    is_its_place = Ratio.of(steps, broken, does).share > _MINOR and Ratio.of(steps, does, there).share >= _SETTLED
    if not is_signalled and not is_its_place:
        is_one_action = Ratio.of(steps, does, broken).share >= _MOSTLY
        yield _suspect(steps, rule, all_of(own), instead if is_one_action else None, pocket.inside & book.deviates)


def _scattered(survey: Survey) -> Iterator[Suspect]:
    """One action that breaks one rule far more often than any other action breaks any rule."""
    steps, book, outside = survey.steps, survey.rulebook, survey.outside_pockets
    counts = np.array([by_action(steps, rule.inside & book.deviates & outside) for rule in book.rules])
    sizes = np.array([steps.total(rule.inside) for rule in book.rules])
    rates = np.where(counts >= LEAST_STEPS - 1, counts / sizes[:, None], 0)
    index, instead = divmod(int(rates.argmax()), counts.shape[1])
    rule, does = book.rules[index], steps.action.codes == instead
    happens = rule.inside & book.deviates & does & outside
    if any(pocket.rule is rule for pocket in survey.pockets):  # then they are what it left over
        return
    if not 0 < rates[index, instead] <= _SCATTERED or Ratio.of(steps, happens, does).share > _MINOR:
        return
    if any(
        _STANDS_OUT
        * Ratio.of(
            steps, book.deviates & ~happens & (steps.action.codes == action), book.rules[other].inside & outside
        ).share
        > rates[index, instead]
        for other, action in zip(*np.nonzero(rates), strict=True)
    ):
        return
    # Each step is a chance for each of the other actions.
    own = Ratio(int(counts[index, instead]), int(sizes[index]))
    others = Ratio(
        steps.total(book.deviates & outside & ~happens), (counts.shape[1] - 1) * steps.total(book.covered) - own.whole
    )
    is_at_edge = Ratio.of(steps, margin(steps, rule), happens).share >= _MOSTLY
    if surprise_of(own, others) > needed(len(book.rules)) and not is_at_edge:
        yield _suspect(steps, rule, TRUE, instead, happens)


def _suspect(steps: Steps, rule: FirmRule, pocket: Formula, instead: int | None, happens: Array) -> Suspect:
    names = steps.action.names
    usual, other = names[rule.action], None if instead is None else names[instead]
    subject = Not(Do.one(usual)) if other is None else Do.one(other)
    inside, in_pocket = holds(steps, rule.formula), holds(steps, pocket)
    kept = Ratio.of(steps, steps.action.codes == rule.action, inside if pocket == TRUE else inside & ~in_pocket)
    broken = Ratio.of(steps, holds(steps, subject), inside & in_pocket)
    pattern = Exceptions(rule.formula, usual, kept, pocket, other, broken)
    return Suspect("exception", pattern, subject, conjoin(rule.formula, pocket), happens)
