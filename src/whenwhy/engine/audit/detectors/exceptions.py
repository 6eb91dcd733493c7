"""Rare exceptions to a firm rule, told apart from random moves, a blurred boundary and a rule of their own."""

from collections.abc import Iterator

from ....bits import Array
from ....log.evaluation import holds
from ....log.steps import Steps
from ....logic.formulas import TRUE, Do, Flag, Formula, Not, all_of, conjoin, unsigned
from ...statistics.chance import needed
from ..findings import Exceptions, Suspect
from ..firm_rules import FirmRule
from ..pockets import LEAST_STEPS, Pocket, spill
from ..rates import Ratio, commonest, surprise_of
from ..survey import Survey

_MOST_POCKETS = 3  # an agent with more is simply more intricate than short rules
_WHOLE = 0.96  # of the steps, those that the rules of a simple agent cover
_MOSTLY, _SETTLED = 0.8, 0.9

# As shares of a rule's steps.
_RARE, _SMALL = 0.15, 0.04  # the largest pocket: in a sharp rule, and in a rough one
_SHARP, _ROUGH = 0.02, 0.08  # the most errors that each may have, beyond random moves
_SCATTERED, _STRAY = 0.08, 0.025  # the most scattered exceptions: with an action that has other uses, or none

_CRISP = 0.25  # of the rate of deviations inside a pocket, at most so much just outside
_ISLAND = 0.12  # of the steps round an island, those that may have its action
_ISLAND_STEPS = 12
_MINOR = 0.25  # of the steps with the other action: more, and this is just where that action is taken
_STANDS_OUT = 2.5  # times the rate of the other deviations


def find(survey: Survey) -> Iterator[Suspect]:
    for pocket in survey.pockets:
        if _stands_apart(survey, pocket):
            yield from _in_pocket(survey, pocket)
    if survey.rulebook.coverage >= _WHOLE and len(survey.pockets) <= 1 and not survey.rulebook.traces_a_curve:
        yield from _scattered(survey)


def _stands_apart(survey: Survey, pocket: Pocket) -> bool:
    """Whether a pocket is small and crisp, and so no piece of a boundary or of a tail."""
    steps, book, rule, outside = survey.steps, survey.rulebook, pocket.rule, survey.outside_pockets
    size, rate = Ratio.of(steps, pocket.inside, rule.inside).share, book.broken(pocket.inside).share
    just_outside = spill(steps, pocket, book.deviates, book.covered & outside) - book.broken(outside).share
    if size > _RARE or just_outside > _CRISP * rate:
        return False
    near, broken = rule.margin, pocket.inside & rule.inside & book.deviates
    is_settled, is_inside = rate >= _MOSTLY, Ratio.of(steps, near, broken).share < 1 / 2
    coverage = Ratio.of(steps, book.covered, book.among & outside).share
    is_simple = len(survey.pockets) <= _MOST_POCKETS and coverage >= _WHOLE and not book.traces_a_curve
    is_kept = book.broken(rule.inside & outside).share - book.randomness <= _SHARP
    if is_simple and is_kept and not book.is_blurred(rule, ~pocket.inside):
        return is_settled or is_inside
    # Where rules only roughly follow the agent, it must be an island, away from wherever else its action is taken.
    does = steps.action.codes == commonest(steps.action.codes[broken])
    is_island = bool(near.any()) and is_inside and spill(steps, pocket, does, book.among) <= _ISLAND
    errors = Ratio.of(steps, steps.action.codes != rule.action, rule.inside & ~pocket.inside).share - book.randomness
    is_solid = rate >= _SETTLED and steps.total(broken) >= _ISLAND_STEPS
    return is_island and is_solid and size <= _SMALL and errors <= _ROUGH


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
    """One action that breaks one rule far more often than the rest, which are as even as random moves would be."""
    steps, book = survey.steps, survey.rulebook
    breaches = book.breaches(survey.outside_pockets)
    broken, chances = sum(one.steps.part for one in breaches), sum(one.steps.whole for one in breaches)

    def stands_out(own: Ratio) -> bool:
        others = Ratio(broken - own.part, chances - own.whole)
        is_far_more = own.part >= LEAST_STEPS - 1 and own.share >= _STANDS_OUT * others.share
        return is_far_more and surprise_of(own, others) > needed(len(breaches))

    standing = [breach for breach in breaches if stands_out(breach.steps)]
    # Rules for one action may overlap, and then share their exceptions.
    if len({(breach.rule.action, breach.action) for breach in standing}) != 1:
        return
    rule, instead, own = max(standing, key=lambda breach: breach.steps.share)
    does = steps.action.codes == instead
    happens = rule.inside & book.deviates & survey.outside_pockets & does
    is_left_over = any(pocket.rule is rule for pocket in survey.pockets)
    # Beyond a few steps, an action that has no other use is a branch that the agent means to take at times.
    is_rare = own.share <= (_SCATTERED if Ratio.of(steps, happens, does).share <= _MINOR else _STRAY)
    if is_rare and not is_left_over and not book.is_blurred(rule, rule.inside):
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
